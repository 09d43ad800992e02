import { CommanderError } from 'commander';
import { EXIT_CODES, messageOf, SwarmError } from '../model/errors.ts';
import { printError, printJson } from './print.ts';
import { createProgram } from './program.ts';

// `swarmtop task list | head` is not an error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

const args = process.argv.slice(2);
try {
  await createProgram().parseAsync(args, { from: 'user' });
} catch (error) {
  if (!(error instanceof CommanderError && error.exitCode === 0)) {
    const code = error instanceof SwarmError ? error.code : error instanceof CommanderError ? 'usage' : 'failed';
    const isHelp = error instanceof CommanderError && error.code === 'commander.help';
    const message = isHelp ? 'A subcommand is needed.' : messageOf(error).replace(/^error: /, '');
    const end = args.indexOf('--');
    if ((end === -1 ? args : args.slice(0, end)).includes('--json')) printJson({ error: { code, message } });
    else printError(`swarmtop: ${message}`);
    if (process.env.SWARMTOP_DEBUG) console.error(error);
    process.exitCode = EXIT_CODES[code];
  }
}
