import { readPage } from '../../files/tail.ts';
import { numberInput, type Outcome } from '../../model/action.ts';
import { causeOf, SwarmError } from '../../model/errors.ts';
import type { Context, Job } from '../system.ts';
import { findWorkspaces } from './abort/workspaces.ts';
import { abort } from './plans/abort.ts';
import { addTask } from './plans/add-task.ts';
import { changeTask } from './plans/change-task.ts';
import { switchMode } from './plans/switch-mode.ts';
import type { Team } from './team.ts';
import { isTransition } from './transitions.ts';
import { askOwner, type Commit, hearBack } from './waiting.ts';

/** `team` gives the files as the latest reading found them; a commit reads just before it plans. */
export async function perform(job: Job, context: Context, team: () => Team): Promise<Outcome> {
  const { action, target, inputs, actor } = job;
  const commit: Commit = (plan) =>
    job.commit(
      (files, view) => plan({ files, view, team: team(), now: context.now(), actor }),
      (change) => hearBack(change, team(), job.signal),
    );

  if (action === 'takeover' && target === null) return commit((scene) => switchMode(scene, 'commander'));
  if (isTransition(action) && target !== null) {
    if (action === 'escalate') return askOwner(job, target, commit, team, context);
    return commit((scene) => changeTask(scene, action, target, inputs));
  }
  switch (action) {
    case 'add':
      return commit((scene) => addTask(scene, inputs));
    case 'abort': {
      const workspaces = await findWorkspaces(team(), context.run, job.signal);
      if (job.signal.aborted) throw new SwarmError('failed', 'The abort was interrupted. Nothing was written.');
      return commit((scene) => abort(scene, workspaces));
    }
    case 'commander':
    case 'observer':
      return commit((scene) => switchMode(scene, action));
    case 'mode': {
      if (inputs.mode) throw new SwarmError('usage', `To switch, use the action "${inputs.mode}".`);
      const { mode } = team();
      const text = mode ?? 'No mode is set, in state.md or as mode_default.';
      return { summary: mode ? `The mode is ${mode}` : text, text, data: { mode } };
    }
    case 'team-log':
      return logPage(team().layout.log, numberInput(inputs, 'before'));
    case 'candidate': {
      const { candidate } = team();
      if (!candidate) throw new SwarmError('refused', 'No result waits.');
      return { summary: 'The result that waits for review', text: candidate.value.markdown, markdown: true };
    }
    default:
      throw new SwarmError('usage', `An agent team has no action "${action}" for this target.`);
  }
}

function logPage(path: string, before: number | undefined): Outcome {
  try {
    const page = readPage(path, before === undefined ? undefined : Math.floor(before));
    const earlier = page && page.start > 0 ? { before: page.start } : null;
    const text = page?.text.replaceAll('\r\n', '\n') ?? `There is no ${path} yet.`;
    return { summary: "The agent team's log", text, log: { earlier }, data: { before: earlier?.before ?? null } };
  } catch (error) {
    throw new SwarmError('failed', `${path}: ${causeOf(error)}.`);
  }
}
