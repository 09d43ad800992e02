import { refuse } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { isFinished } from '../../../model/vocabulary.ts';
import { list, optional, text } from '../../inputs.ts';
import { isPullTask } from '../view/details.ts';
import {
  ACTING_TEAM,
  chosenTasks,
  isFullyPaused,
  loopCommand,
  loopHandler,
  NO_GATE_REFUSAL,
  PAUSED_REFUSAL,
} from './define.ts';

export const train = loopHandler(
  {
    ...loopCommand(
      'train',
      'Merge reviewed pull requests in a temporary worktree and gate the result once',
      '41 42 --team a',
    ),
    key: 'B',
    label: 'build train',
    target: 'source',
    inputs: {
      prs: list('the pull requests, in order', { positional: true }),
      name: optional(text('default: train-YYYYMMDD-N')),
      team: ACTING_TEAM,
    },
    together: true,
  },
  {
    offer(details, selection, inputs) {
      const isOpenPull = (task: Task) => isPullTask(details, task) && !isFinished(task.status);
      const chosen = chosenTasks(selection).filter(isOpenPull);
      const waiting = selection.view.tasks.filter(
        (task) => isOpenPull(task) && task.nativeStatus === 'ready-for-owner',
      );
      const prs = inputs.prs ?? (chosen.length > 0 ? chosen : waiting).map(({ id }) => id);
      const stray = selection.marked?.find((task) => !isOpenPull(task));
      if (stray) return refuse(`#${stray.id} is marked, but is not an open pull request.`);
      if (isFullyPaused(details)) return PAUSED_REFUSAL;
      if (prs.length === 0) return refuse('Mark the reviewed pull requests first.');
      if (!details.gateCommand) return NO_GATE_REFUSAL;
      return {
        effect: `Merge these onto ${details.branch} in a temporary worktree and run: ${details.gateCommand}`,
        basis: [details.branch, details.gateCommand],
        preset: { prs },
      };
    },
    run: async (session, inputs) => (await import('../commands/train.ts')).train(session, inputs),
  },
);
