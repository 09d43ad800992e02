/** The ways in which bytes reach the disk. */

import { randomBytes } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  fsync,
  fsyncSync,
  ftruncateSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { errnoOf } from '../model/errors.ts';
import { canGiveOwner, createFolder, type FileAccess, inheritedAccess, mayHaveAcl, setAccess } from './access.ts';
import { encode, encodingOf } from './encoding.ts';
import { tryStat } from './try-stat.ts';

/** A file's new bytes, which are ready and not yet visible. */
export interface StagedFile {
  /** Publishing renames another file over the old one. */
  isReplacement: boolean;
  /** Throws `EEXIST` if the file was missing when staged and is there now. */
  publish(): void;
  /** Says whether the temporary file is gone. */
  discard(): boolean;
}

/** The file that a link points to is the one that is replaced, so the link stays a link. */
const targetOf = (path: string) =>
  tryStat(path, lstatSync)?.isSymbolicLink() && tryStat(path) ? realpathSync(path) : path;

/** Where a file's new bytes are staged. The name is fixed, so that the next writer can remove what a crash left. */
export function temporaryPathOf(path: string): string {
  const target = targetOf(path);
  return join(dirname(target), `.${basename(target).slice(-60)}.swarmtop-tmp`);
}

/** Whether a new file in the place of this one could not have the same access, so that it has to be rewritten in place. */
export function mustKeepInode(path: string, hasAcl?: boolean): boolean {
  const old = tryStat(path);
  return old !== null && (!canGiveOwner(old) || (hasAcl ?? mayHaveAcl([path, dirname(targetOf(path))])));
}

interface Staging {
  temporary?: string;
  /** For a file that does not exist yet, in place of its folder's. */
  access?: FileAccess;
  /** What `mayHaveAcl` has said of the file and its folder, if it has been asked. */
  hasAcl?: boolean;
}

/** Writes a file beside its place and syncs it. */
export function stageFile(path: string, bytes: Buffer, staging: Staging = {}): StagedFile {
  const { fd, ...staged } = stageUnsynced(path, bytes, staging);
  if (fd === undefined) return staged;
  try {
    fsyncSync(fd);
  } catch (error) {
    staged.discard();
    throw error;
  } finally {
    closeSync(fd);
  }
  return staged;
}

const fsyncAsync = promisify(fsync);

/** Stages many files and syncs them side by side, which takes a tenth of the time of syncing one after another. */
export async function stageTogether(
  files: readonly { path: string; bytes: Buffer }[],
  hasAcl: boolean,
  onStaged: (staged: StagedFile, index: number) => void,
): Promise<void> {
  const fds: number[] = [];
  try {
    for (const [index, { path, bytes }] of files.entries()) {
      const { fd, ...staged } = stageUnsynced(path, bytes, { hasAcl });
      if (fd !== undefined) fds.push(fd);
      onStaged(staged, index);
    }
    // All must have ended before any descriptor is closed.
    const results = await Promise.allSettled(fds.map((fd) => fsyncAsync(fd)));
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  } finally {
    for (const fd of fds) closeSync(fd);
  }
}

function stageUnsynced(
  path: string,
  bytes: Buffer,
  { temporary = temporaryPathOf(path), access, hasAcl }: Staging,
): StagedFile & { fd?: number } {
  const target = targetOf(path);
  const old = tryStat(target);
  const discard = () => tryRemove(temporary);
  if (!old && tryStat(target, lstatSync)?.isSymbolicLink())
    throw new Error('it is a link to a file that does not exist');
  // A rename would succeed on a file that its owner made read-only.
  if (old) accessSync(target, constants.W_OK);
  else createFolder(dirname(target));
  if (mustKeepInode(target, hasAcl)) return { isReplacement: false, discard, publish: () => overwrite(target, bytes) };
  const kept = old ?? access ?? inheritedAccess(target, 'file');
  discard();
  const fd = openSync(temporary, 'wx', kept?.mode === undefined ? 0o666 : 0o600);
  try {
    writeFileSync(fd, bytes);
    setAccess(fd, kept);
  } catch (error) {
    closeSync(fd);
    discard();
    throw error;
  }
  const publish = () => (old ? renameSync(temporary, target) : create(temporary, target));
  return { fd, isReplacement: old !== null, discard, publish };
}

function overwrite(path: string, bytes: Buffer): void {
  const fd = openSync(path, 'r+');
  try {
    rewriteInPlace(fd, readFileSync(fd), bytes);
  } finally {
    closeSync(fd);
  }
}

/** Creates a file that need not survive a crash, such as a lock. Throws `EEXIST` if it is there. */
export function createFile(path: string, text = ''): void {
  const fd = openSync(path, 'wx');
  try {
    setAccess(fd, inheritedAccess(path, 'file'));
    if (text !== '') writeFileSync(fd, text);
  } catch (error) {
    tryRemove(path);
    throw error;
  } finally {
    closeSync(fd);
  }
}

function create(temporary: string, target: string): void {
  try {
    linkSync(temporary, target);
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') throw error;
    // Some shared mounts have no hard links.
    renameSync(temporary, target);
  }
  tryRemove(temporary);
}

/** For tidying up, where a failure must not hide the outcome. Says whether the path is free now. */
export function tryRemove(path: string): boolean {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) rmdirSync(path);
    else if (stats) rmSync(path, { force: true });
    return true;
  } catch {
    return false;
  }
}

/** Text followed by spaces, `length` bytes in all. */
function padded(bytes: Buffer, length: number): Buffer {
  const space = encode(' ', { ...encodingOf(bytes), mark: false });
  return Buffer.concat([bytes, Buffer.alloc(Math.max(0, length - bytes.length), space)]);
}

/** Keeps the inode, and keeps the file whole between any two system calls, but for spaces at its end. */
export function rewriteInPlace(fd: number, before: Buffer, after: Buffer): void {
  const length = Math.max(before.length, after.length);
  try {
    writeAt(fd, padded(before, length).subarray(before.length), before.length);
  } catch (error) {
    ftruncateSync(fd, before.length);
    throw error;
  }
  writeAt(fd, padded(after, length), 0);
  // Only to shrink: if a writer that takes no lock has just saved a shorter copy, this would add zeros to it.
  if (after.length < length) ftruncateSync(fd, after.length);
  fsyncSync(fd);
}

/** Whether `now` is a state that `rewriteInPlace` passes through: the new bytes up to some point, then the old ones. */
export function isMidRewrite(now: Buffer, before: Buffer, after: Buffer): boolean {
  if (now.length < before.length || now.length > Math.max(before.length, after.length)) return false;
  const fresh = padded(after, now.length);
  let at = 0;
  while (at < now.length && now[at] === fresh[at]) at++;
  return now.subarray(at).equals(padded(before, now.length).subarray(at));
}

function writeAt(fd: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(fd, bytes, done, bytes.length - done, position + done);
}

export function appendOnce(path: string, bytes: Buffer): void {
  createFolder(dirname(path));
  const isNew = !tryStat(path, lstatSync);
  const fd = openSync(path, constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK);
  try {
    if (!fstatSync(fd).isFile()) throw new Error('it is not a regular file');
    if (isNew) setAccess(fd, inheritedAccess(path, 'file'));
    writeFileSync(fd, bytes);
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Makes the renames and new names in a folder survive a power cut, where the file system can. */
export function syncFolder(folder: string): void {
  try {
    const fd = openSync(folder, 'r');
    try {
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
  } catch {}
}

/** Writes a file of swarmtop's own state, which only its user can read. It appears whole, so it needs no lock. */
export function writePrivately(path: string, bytes: Buffer | string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Not by process id: containers that share a home folder repeat those.
  const temporary = join(dirname(path), `.${randomBytes(6).toString('hex')}.tmp`);
  try {
    writeFileSync(temporary, bytes, { mode: 0o600 });
    renameSync(temporary, path);
  } catch (error) {
    tryRemove(temporary);
    throw error;
  }
}
