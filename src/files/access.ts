/**
 * The owner, group and mode of what swarmtop creates among the agents' files. A new file or folder follows the folder
 * that it is in, whatever the umask, so that one user's swarmtop never locks out another who shares the project.
 */
import { closeSync, constants, fchmodSync, fchownSync, fstatSync, mkdirSync, openSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { errnoOf } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import { tryStat } from './try-stat.ts';

/** Without a mode, the umask or the folder's default ACL decides. */
export type FileAccess = Pick<Stats, 'uid' | 'gid'> & { mode?: number };

const STICKY = 0o1000;
const GROUP_WRITE = 0o020;
const MOST_PATHS_LISTED = 500;
const MODE_BITS = { file: 0o666, folder: 0o2777 };

/**
 * Whether any of these files or folders has an access control list. Node cannot read one, so `ls` is asked, which marks it
 * with `+`. On macOS the `@` of an extended attribute hides that mark. Where `ls` cannot be run, there may be one.
 */
export function mayHaveAcl(paths: readonly string[]): boolean {
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  for (let from = 0; from < paths.length; from += MOST_PATHS_LISTED) {
    const args = ['-ldnL', '--', ...paths.slice(from, from + MOST_PATHS_LISTED)];
    const { error, stdout } = spawnSync('ls', args, { env, encoding: 'latin1', maxBuffer: Infinity });
    if (error || /^\S{10}[+@]/m.test(stdout)) return true;
  }
  return false;
}

/** The last folder asked about. A change makes many files in one. */
let asked: { folder: string; at: number; hasAcl: boolean } | undefined;

function folderHasAcl(folder: string): boolean {
  if (asked?.folder !== folder || performance.now() - asked.at > SECOND)
    asked = { folder, at: performance.now(), hasAcl: mayHaveAcl([folder]) };
  return asked.hasAcl;
}

/** Undefined in a sticky folder such as /tmp: anyone may write there, but not to the files of others. */
export function inheritedAccess(path: string, type: keyof typeof MODE_BITS): FileAccess | undefined {
  const parent = tryStat(dirname(path));
  if (!parent || parent.mode & STICKY) return undefined;
  // With an ACL, the group's bits are the most that any named user may do, and not what the group may.
  const isMask = parent.mode & GROUP_WRITE && folderHasAcl(dirname(path));
  return { uid: parent.uid, gid: parent.gid, mode: isMask ? undefined : parent.mode & MODE_BITS[type] };
}

export function setAccess(fd: number, access: FileAccess | undefined): void {
  if (!access) return;
  setOwner(fd, access);
  const { mode, gid } = access;
  if (mode === undefined) return;
  try {
    // What was meant for one group is not given to another.
    fchmodSync(fd, fstatSync(fd).gid === gid ? mode : mode & (~0o070 | ((mode & 0o007) << 3)));
  } catch (error) {
    // Some shared mounts fix the mode of every file.
    if (!['EPERM', 'ENOTSUP', 'ENOSYS'].includes(errnoOf(error) ?? '')) throw error;
  }
}

/** Whether this process could give a new file the owner and group of `stats`. */
export function canGiveOwner({ uid, gid }: Stats): boolean {
  const me = process.geteuid?.() ?? 0;
  return me === 0 || (uid === me && (process.getgroups?.() ?? []).includes(gid));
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
