import { isInterruptedChange } from '../files/interrupted-changes.ts';
import { describeProblem } from '../model/records.ts';
import type { Problem } from '../model/snapshot.ts';
import { plural } from '../model/text.ts';
import type { Swarm } from '../swarm/index.ts';
import { printError } from './print.ts';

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
