import { randomUUID } from 'node:crypto';
import { Overtaken } from '../../files/commit.ts';
import type { FreshFiles } from '../../files/fresh.ts';
import { tryStat } from '../../files/try-stat.ts';
import { tryRemove, writePrivately } from '../../files/write-file.ts';
import type { Outcome } from '../../model/action.ts';
import { causeOf } from '../../model/errors.ts';
import { textOf } from '../../model/json-value.ts';
import { type Plan, refuse } from '../../model/plan.ts';
import type { View } from '../../model/snapshot.ts';
import { oneLine } from '../../model/text.ts';
import type { Instance } from '../../programs/openclaw.ts';
import type { Context, Job } from '../system.ts';
import type { Board } from './board.ts';
import type { Hint, Hints } from './hints.ts';
import { sendNotices } from './notices.ts';
import { planAbort, planAdd, planMove } from './plans.ts';
import { isMove } from './transitions.ts';

export async function perform(
  job: Job,
  board: Board,
  hints: Hints,
  instance: Instance,
  context: Context,
): Promise<Outcome> {
  const { action, target, inputs, actor } = job;
  const newId = randomUUID();
  // The lock's scope is fixed before the plan runs, so a file that appears later is not part of this change.
  const { paths } = board;
  let isAbsent = !job.dryRun && !tryStat(paths[0]);
  let at = 0;
  let before: string | null = null;
  const plan = (files: FreshFiles, view: View): Plan => {
    if (isAbsent && files.text(paths[0]) !== null) {
      // It may have been made after we looked for a file to lock: start again, and hold its flock.
      isAbsent = false;
      throw new Overtaken(paths[0]);
    }
    at = context.now();
    before = view.tasks.find(({ id }) => id === target)?.updatedAt ?? null;
    const planning = { files, view, inputs, actor, board: { paths, idInFile: board.idInFile }, now: at };
    if (action === 'add') return planAdd(newId, planning);
    if (action === 'abort') return planAbort(planning);
    return isMove(action) ? planMove(action, target, planning) : refuse(`Pond has no ${action}.`);
  };
  const outcome = await job.commit(plan, (change) => sendNotices(change, instance, context));
  if (job.dryRun || target === null) return outcome;
  const hint = textOf(outcome.data?.hint);
  // A claim or a swap passes the hint on. Any other move ends the try that it was for.
  if (action === 'claim' || action === 'swap')
    return hint ? { ...outcome, summary: `${outcome.summary}. Hint: ${oneLine(hint)}` } : outcome;
  const warnings = keepHint(hints.pathOf(target), hint === null ? null : { task: target, text: hint, at, before });
  return { ...outcome, warnings: [...(outcome.warnings ?? []), ...warnings] };
}

/** The task has been changed by now, so a failure is only a warning. */
function keepHint(path: string, hint: Hint | null): string[] {
  try {
    if (hint) writePrivately(path, JSON.stringify({ version: 1, ...hint }));
    else tryRemove(path);
    return [];
  } catch (error) {
    return [`${path}: ${causeOf(error)}. The hint is only in the notice.`];
  }
}
