import { EmptyBatchError, EXIT_CODES, messageOf, SwarmError } from '../model/errors.ts';
import { checkCurrentFolder } from './current-folder.ts';
import { printError, printJson } from './print.ts';
import { sourceLineOf, withSourceLines } from './source-lines.ts';

/** tmux runs `status --line [--dir DIR]...` every few seconds, so that form skips the command-line parser. */
function statusLineFolders(args: readonly string[]): string[] | null {
  const folders: string[] = [];
  const words = [...args];
  for (let at = words.indexOf('--dir'); at !== -1 && at + 1 < words.length; at = words.indexOf('--dir')) {
    folders.push(...words.splice(at, 2).slice(1));
  }
  return words.length === 2 && words[0] === 'status' && words[1] === '--line' ? folders : null;
}

process.on('uncaughtExceptionMonitor', (error) => {
  if (error instanceof Error && error.stack) error.stack = withSourceLines(error.stack);
});

/** An error that the user cannot act on is a bug, and its message says where it happened. */
function describeError(error: unknown): string {
  const line = error instanceof Error && !(error instanceof SwarmError) && sourceLineOf(error);
  return line ? `${messageOf(error)} (at ${line})` : messageOf(error);
}

const args = process.argv.slice(2);
try {
  checkCurrentFolder(args);
  const dir = statusLineFolders(args);
  if (dir) await (await import('./status-line.ts')).showStatusLine({ dir });
  else await (await import('./run-program.ts')).runProgram(args);
} catch (error) {
  const code = error instanceof SwarmError ? error.code : 'failed';
  const message = describeError(error);
  const end = args.indexOf('--');
  const leftOut = error instanceof EmptyBatchError ? error.leftOut : undefined;
  if ((end === -1 ? args : args.slice(0, end)).includes('--json')) printJson({ error: { code, message }, leftOut });
  else printError(`swarmtop: ${message}`);
  if (process.env.SWARMTOP_DEBUG) console.error(error instanceof Error ? withSourceLines(error.stack ?? '') : error);
  process.exitCode = EXIT_CODES[code];
}
