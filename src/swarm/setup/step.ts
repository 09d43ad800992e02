import { dirname } from 'node:path';
import { FreshFiles } from '../../files/fresh.ts';
import { diffOf } from '../../files/step-diff.ts';
import { sameBytes, stepsOf } from '../../files/steps.ts';
import { tryStat } from '../../files/try-stat.ts';
import { stageFile } from '../../files/write-file.ts';
import { causeOf, SwarmError } from '../../model/errors.ts';

/** One thing that `init` can set up, and that the user can say yes or no to. */
export interface SetupStep {
  /** The word that names it after `init`. */
  part: string;
  /** Such as `the tmux status line and popup`. */
  name: string;
  /** Works out the change and writes nothing. */
  plan(): Promise<PlannedStep> | PlannedStep;
}

export interface PlannedStep {
  /** What would change. It is empty if nothing would. */
  diff: string;
  /** The files that would be written, where they are known. */
  paths: string[];
  warnings: string[];
  /** What to do afterwards. */
  next?: readonly string[];
  /** Makes the change, and returns any further warnings. */
  apply(): Promise<string[]> | string[];
}

/**
 * Plans to write files. `textsFor` is given the files as they are now, and returns the new text of those to change.
 * Each keeps its encoding, and none is written if it has changed since it was shown.
 */
export function planFiles(
  textsFor: (files: FreshFiles) => Record<string, string>,
  warnings: string[] = [],
): PlannedStep {
  const files = new FreshFiles();
  const edits = Object.entries(textsFor(files)).map(([path, text]) => ({ op: 'write' as const, path, text }));
  const steps = stepsOf(edits, files).filter((step) => step.op === 'replace');
  const apply = () => {
    for (const [index, { path, before, after }] of steps.entries()) {
      try {
        if (!sameBytes(before, new FreshFiles().original(path).bytes)) throw new Error('it changed after it was shown');
        if (after) stageFile(path, after).publish();
      } catch (error) {
        const written = steps.slice(0, index).map((step) => step.path);
        const state = index === 0 ? 'Nothing was written' : `Only ${written.join(', ')} could be written`;
        throw new SwarmError('failed', `${describeFailure(path, error)}. ${state}.`);
      }
    }
    return [];
  };
  return { diff: diffOf(steps), paths: steps.map(({ path }) => path), warnings, apply };
}

/** A file that does not exist yet is not to blame for a folder that cannot be written. */
function describeFailure(path: string, error: unknown): string {
  let place = path;
  while (!tryStat(place) && dirname(place) !== place) place = dirname(place);
  return `${place} cannot be written: ${causeOf(error)}`;
}

/** Of these files, the ones that do not exist yet. */
export const onlyMissingFiles = (texts: Record<string, string>, files: FreshFiles): Record<string, string> =>
  Object.fromEntries(Object.entries(texts).filter(([path]) => files.text(path) === null));
