/**
 * The owner, group and mode of what swarmtop creates among the agents' files. A new file or folder follows the folder
 * that it is in, whatever the umask, so that one user's swarmtop never locks out another who shares the project.
 */
import { closeSync, constants, fchmodSync, fchownSync, mkdirSync, openSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { errnoOf } from '../model/errors.ts';
import { tryStat } from './try-stat.ts';

export type FileAccess = Pick<Stats, 'mode' | 'uid' | 'gid'>;

const STICKY = 0o1000;
const MODE_BITS = { file: 0o666, folder: 0o2777 };

/** Undefined in a sticky folder such as /tmp: anyone may write there, but not to the files of others. */
export function inheritedAccess(path: string, type: keyof typeof MODE_BITS): FileAccess | undefined {
  const parent = tryStat(dirname(path));
  if (!parent || parent.mode & STICKY) return undefined;
  return { uid: parent.uid, gid: parent.gid, mode: parent.mode & MODE_BITS[type] };
}

export function setAccess(fd: number, access: FileAccess | undefined): void {
  if (!access) return;
  setOwner(fd, access);
  try {
    fchmodSync(fd, access.mode);
  } catch (error) {
    // Some shared mounts fix the mode of every file.
    if (!['EPERM', 'ENOTSUP', 'ENOSYS'].includes(errnoOf(error) ?? '')) throw error;
  }
}

/** Only root can give a file away; anyone else can still set its group. */
function setOwner(fd: number, { uid, gid }: FileAccess): void {
  for (const owner of [uid, -1]) {
    try {
      fchownSync(fd, owner, gid);
      return;
    } catch (error) {
      if (errnoOf(error) === 'ENOSPC' || errnoOf(error) === 'EDQUOT') throw error;
    }
  }
}

/** Creates a folder and any that are missing above it. */
export function createFolder(path: string): void {
  if (tryStat(path)?.isDirectory()) return;
  createFolder(dirname(path));
  // Nothing is returned if another process has just made it.
  if (mkdirSync(path, { recursive: true }) === undefined) return;
  const fd = openSync(path, constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW);
  try {
    setAccess(fd, inheritedAccess(path, 'folder'));
  } finally {
    closeSync(fd);
  }
}
