import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import type { Ui } from '../ui.ts';
import { warn } from './notices.ts';
import { waitFor } from './wait.ts';

interface UserProgram {
  /** The command as the user set it, which may have arguments. */
  command: string;
  /** The environment variable that chooses it. */
  variable?: string;
  /** A shell script that runs it on the file `$1`. The path is never part of the script. */
  script: string;
  path?: string;
}

/** A shell reports a program that a signal ended as this number plus the signal's. */
const SIGNALLED = 128;
const COULD_NOT_START = [126, 127];

/** Gives the terminal to the user's own editor or pager, and says afterwards if it did not end well. */
export function runInTerminal(
  ui: Ui,
  program: UserProgram,
  report = (failure: string | null): unknown => failure && warn(ui, failure),
): Promise<void> {
  const run = () =>
    new Promise<number>((resolve, reject) => {
      // The trap keeps the shell waiting when the program handles Ctrl-c and goes on.
      const args = ['-c', `trap : INT QUIT; ${program.script}`, 'sh', program.path ?? ''];
      spawn('/bin/sh', args, { stdio: 'inherit', env: ui.swarm.context.env })
        .on('error', reject)
        .on('exit', (code, signal) => resolve(signal ? SIGNALLED + constants.signals[signal] : (code ?? 0)));
    });
  const onEnd = (code: number) => report(code === 0 ? null : describeEnding(program, code));
  return waitFor(ui, `Running ${program.command}`, () => ui.shell.lend(run), onEnd);
}

function describeEnding({ command, variable }: UserProgram, code: number): string {
  if (variable && COULD_NOT_START.includes(code))
    return `${command} could not be started. Set ${variable} to the one that you use.`;
  if (code === SIGNALLED + constants.signals.SIGINT) return `${command} was interrupted with Ctrl-c.`;
  const signal = Object.entries(constants.signals).find(([, number]) => SIGNALLED + number === code);
  return signal ? `${command} was ended by ${signal[0]}.` : `${command} ended with exit code ${code}.`;
}
