import { isAbsolute } from 'node:path';
import { causeOf, errnoOf, SwarmError } from '../model/errors.ts';

/**
 * A shell can be left in a folder that has been deleted, such as an agent's worktree. Node and several libraries then
 * throw wherever they ask for it. A command that does not need that folder moves to the root and goes on.
 */
export function checkCurrentFolder(args: readonly string[]): void {
  try {
    process.cwd();
  } catch (error) {
    if (!needsCurrentFolder(args)) return process.chdir('/');
    const cause = errnoOf(error) === 'ENOENT' ? 'has been deleted' : `cannot be used: ${causeOf(error)}`;
    throw new SwarmError('failed', `The current folder ${cause}. Change to another, or give --dir with a full path.`);
  }
}

function needsCurrentFolder(args: readonly string[]): boolean {
  if (args.some((arg) => ['--help', '-h', '--version', '-V'].includes(arg))) return false;
  const folders = args.flatMap((arg, at) => (args[at - 1] === '--dir' ? arg : (/^--dir=(.*)/s.exec(arg)?.[1] ?? [])));
  return folders.length === 0 || folders.some((folder) => !isAbsolute(folder) && !/^~(\/|$)/.test(folder));
}
