import { basename, dirname } from 'node:path';
import { findRepository, mainRootOf } from './git-repository.ts';

interface Project {
  /** The name of its repository's folder. */
  name: string;
  /** The top folder of its main working tree; for a bare repository, the folder that it is named after. */
  root: string;
}

/** The project that a folder belongs to. A linked worktree belongs to its main one. It is `null` outside git. */
export function projectAt(folder: string): Project | null {
  const repository = findRepository(folder);
  if (!repository) return null;
  const { commonFolder } = repository;
  const main = mainRootOf(repository);
  if (main) return { name: basename(main), root: main };
  // A bare clone is `shop.git`, or a hidden folder such as `shop/.bare`.
  const root = basename(commonFolder).startsWith('.') ? dirname(commonFolder) : commonFolder;
  return { name: basename(root, '.git'), root };
}
