import { basename, dirname } from 'node:path';
import { findRepository } from './git-repository.ts';

interface Project {
  /** The name of its repository's folder. */
  name: string;
  /** The top folder of its main working tree. */
  root: string;
}

/** The project that a folder belongs to. A linked worktree belongs to its main one. It is `null` outside git. */
export function projectAt(folder: string): Project | null {
  const repository = findRepository(folder);
  if (!repository) return null;
  const { commonFolder } = repository;
  // A submodule's or a bare repository's own folder is not called `.git`, and has no working tree around it.
  const root = basename(commonFolder) === '.git' ? dirname(commonFolder) : repository.root;
  return { name: basename(root), root };
}

/** Whether `inner` is the folder `outer`, or anywhere below it. */
export const isWithin = (inner: string, outer: string): boolean =>
  outer !== '' && `${inner}/`.startsWith(outer.endsWith('/') ? outer : `${outer}/`);
