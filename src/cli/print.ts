/** Everything that a command prints passes through here, which escapes any control characters. */

import { isInterruptedChange } from '../files/interrupted-changes.ts';
import { describeProblem } from '../model/records.ts';
import type { Problem } from '../model/snapshot.ts';
import { escapeControls, plural, printableJson } from '../model/text.ts';
import type { Swarm } from '../swarm/index.ts';

export function print(text: string): void {
  if (text !== '') process.stdout.write(`${escapeControls(text).replace(/\n$/, '')}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${escapeControls(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${printableJson(value, process.stdout.isTTY ? 2 : undefined)}\n`);
}

/** A list that leaves out an unreadable file, or shows half of a change, must say so. */
export function warnOfProblems({ snapshot: { problems } }: Swarm): void {
  const errors = problems.filter(({ severity }) => severity === 'error');
  for (const problem of errors.slice(0, 5)) printError(`warning: ${describeProblem(problem)}`);
  if (errors.length > 5) printError(`warning: ${plural(errors.length - 5, 'more error')}; see swarmtop doctor`);
  warnOfInterruptedChanges(problems);
}

export function warnOfInterruptedChanges(problems: readonly Problem[]): void {
  for (const problem of problems.filter(isInterruptedChange))
    printError(`warning: ${describeProblem(problem)}. ${problem.remedy}`);
}
