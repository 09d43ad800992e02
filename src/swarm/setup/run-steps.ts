/** Shows each step of `swarmtop init`, asks, and makes it. One that fails does not stop the others. */

import { realPath } from '../../files/real-path.ts';
import { type ErrorCode, messageOf, SwarmError } from '../../model/errors.ts';
import { isWithin } from '../../model/text.ts';
import type { PlannedStep, SetupStep } from './step.ts';
import type { SetupSession } from './system-step.ts';

type StepOutcome =
  | { result: 'done' | 'already there' | 'would be done' }
  | { result: 'declined' }
  | { result: 'not done'; code: ErrorCode; reason: string };

export type StepReport = StepOutcome &
  Pick<SetupStep, 'part' | 'name'> &
  Pick<PlannedStep, 'diff' | 'paths' | 'warnings' | 'next'>;

export interface SetupConsent {
  dryRun: boolean;
  /** Set by `--yes`. */
  yes: boolean;
  /** The words after `init`. */
  named: readonly string[];
  /** Called with each change before it is made. */
  show(step: SetupStep, planned: PlannedStep, outside: readonly string[]): void;
  /** Asks a person about the change just shown. It is absent where there is none to ask. */
  confirm?(planned: PlannedStep): Promise<boolean>;
}

export async function runSteps(
  steps: readonly SetupStep[],
  session: SetupSession,
  consent: SetupConsent,
): Promise<StepReport[]> {
  const reports: StepReport[] = [];
  for (const step of steps) {
    const { part, name } = step;
    const details = { part, name, diff: '', paths: [] as string[], warnings: [] as string[] };
    try {
      checkNotInterrupted(session);
      const planned = await step.plan();
      Object.assign(details, { diff: planned.diff, paths: planned.paths, warnings: [...planned.warnings] });
      const result = await decide(step, planned, session, consent);
      if (result === 'done') details.warnings.push(...(await planned.apply()));
      reports.push({ ...details, result, next: planned.next });
    } catch (error) {
      const code = error instanceof SwarmError ? error.code : 'failed';
      reports.push({ ...details, result: 'not done', code, reason: messageOf(error) });
    }
  }
  return reports;
}

async function decide(step: SetupStep, planned: PlannedStep, session: SetupSession, consent: SetupConsent) {
  if (planned.diff === '') return 'already there';
  const outside = planned.paths.filter((path) => isOutside(path, session));
  consent.show(step, planned, outside);
  if (consent.dryRun) return 'would be done';
  if (session.context.readOnly) throw new SwarmError('refused', 'swarmtop was started with --read-only.');
  // A --yes covers a file outside the project only for a part that the command names.
  const isCovered = outside.length === 0 || consent.named.includes(step.part);
  if (consent.confirm && !(consent.yes && isCovered)) {
    const isWanted = await consent.confirm(planned);
    checkNotInterrupted(session);
    return isWanted ? 'done' : 'declined';
  }
  if (outside.length === 0 || (consent.yes && isCovered)) return 'done';
  const remedy = `To allow that, run: swarmtop init ${step.part} --yes`;
  throw new SwarmError('usage', `It would write ${outside.join(', ')}, outside the project. ${remedy}`);
}

/** Links are followed. The home folder is no project: what is in it applies to all of them. */
const isOutside = (path: string, { project, context }: SetupSession) =>
  project === realPath(context.home) || !isWithin(realPath(path), project);

function checkNotInterrupted({ channel }: SetupSession): void {
  if (channel.signal.aborted) throw new SwarmError('failed', 'init was interrupted.');
}
