/** The ways in which bytes reach the disk. */
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  linkSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errnoOf } from '../model/errors.ts';
import { detectEncoding, encode } from './encoding.ts';
import { tryStat } from './reader.ts';

/** A file written in full beside its place, and not yet visible. */
export interface Staged {
  /** Throws `EEXIST` if the file was missing when staged and is there now. */
  publish(): void;
  discard(): void;
}

/** A link stays a link: the file that it points to is the one replaced. */
const targetOf = (path: string) => (tryStat(path) ? realpathSync(path) : path);

/** One name for each file, so that the next writer finds what a crash left. */
export function temporaryOf(path: string): string {
  const target = targetOf(path);
  return join(dirname(target), `.${basename(target).slice(-60)}.swarmtop-tmp`);
}

export function stage(path: string, bytes: Buffer, temporary = temporaryOf(path), newMode = 0o666): Staged {
  const target = targetOf(path);
  const old = tryStat(target);
  const discard = () => rmSync(temporary, { force: true });
  // A rename would succeed on a file that its owner made read-only.
  if (old) accessSync(target, constants.W_OK);
  else mkdirSync(dirname(target), { recursive: true });
  discard();
  const fd = openSync(temporary, 'wx', old ? 0o600 : newMode);
  try {
    writeFileSync(fd, bytes);
    if (old) {
      keepOwner(fd, old.uid, old.gid);
      fchmodSync(fd, old.mode);
    }
    fsyncSync(fd);
  } catch (error) {
    discard();
    throw error;
  } finally {
    closeSync(fd);
  }
  return { discard, publish: () => (old ? renameSync(temporary, target) : create(temporary, target)) };
}

/** Only root can give a file away; anyone else can still keep its group. */
function keepOwner(fd: number, uid: number, gid: number): void {
  for (const owner of [uid, -1]) {
    try {
      fchownSync(fd, owner, gid);
      return;
    } catch (error) {
      if (errnoOf(error) === 'ENOSPC' || errnoOf(error) === 'EDQUOT') throw error;
    }
  }
}

function create(temporary: string, target: string): void {
  try {
    linkSync(temporary, target);
    rmSync(temporary);
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') throw error;
    // Some shared mounts have no hard links.
    renameSync(temporary, target);
  }
}

/** JSON followed by spaces, `length` bytes in all. */
export function padded(bytes: Buffer, length: number): Buffer {
  const space = encode(' ', { ...detectEncoding(bytes), mark: false });
  return Buffer.concat([bytes, Buffer.alloc(Math.max(0, length - bytes.length), space)]);
}

/** Keeps the inode, and keeps the file valid JSON between any two system calls. */
export function rewriteInPlace(fd: number, before: Buffer, after: Buffer): void {
  const length = Math.max(before.length, after.length);
  try {
    writeAt(fd, padded(before, length).subarray(before.length), before.length);
  } catch (error) {
    ftruncateSync(fd, before.length);
    throw error;
  }
  writeAt(fd, padded(after, length), 0);
  ftruncateSync(fd, after.length);
  fsyncSync(fd);
}

function writeAt(fd: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(fd, bytes, done, bytes.length - done, position + done);
}

export function appendOnce(path: string, bytes: Buffer): void {
  mkdirSync(dirname(path), { recursive: true });
  const fd = openSync(path, constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK);
  try {
    if (!fstatSync(fd).isFile()) throw new Error('it is not a regular file');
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

/** For swarmtop's own state: readable by its user alone, and whole or absent. Needs no lock. */
export function writePrivately(path: string, bytes: Buffer | string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const temporary = join(dirname(path), `.${process.pid}.tmp`);
  try {
    writeFileSync(temporary, bytes, { mode: 0o600 });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
