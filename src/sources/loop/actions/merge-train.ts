/** The actions that get a pull request merged: gate, train and merge. */

import type { Offer, Selection } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { refuse } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { listSome } from '../../../model/text.ts';
import { isFinished } from '../../../model/vocabulary.ts';
import { flag, list, offeredChoice, optional, text } from '../../inputs.ts';
import { certify, dirtyFiles, requireGateCommand } from '../commands/certify.ts';
import { checkoutOf, isCertified } from '../commands/checkout.ts';
import { formatNumbers } from '../rules/board.ts';
import { isPullTask, type LoopDetails } from '../view/details.ts';
import {
  ACTING_TEAM,
  chosenTasks,
  isFullyPaused,
  loopCommand,
  loopHandler,
  NO_GATE_REFUSAL,
  PAUSED_REFUSAL,
  stopRefusal,
  withEvidence,
} from './define.ts';

export const gate = loopHandler(
  {
    ...loopCommand('gate', 'Run the gate on the checked-out tree, once, and certify it', ''),
    target: 'source',
    inputs: { force: flag('run it even if the tree has a certificate') },
  },
  {
    offer: ({ gateCommand }) =>
      gateCommand
        ? { effect: `Unless the checked-out tree has a certificate, run: ${gateCommand}`, basis: [gateCommand] }
        : NO_GATE_REFUSAL,
    async run(session, { force = false }) {
      const { job, config } = session;
      requireGateCommand(session);
      const checkout = await checkoutOf(session);
      const dirty = await dirtyFiles(session, checkout.git, checkout.prefix);
      if (dirty.length > 0) {
        throw new SwarmError(
          'refused',
          `The work tree is dirty (${listSome(dirty.map(({ path }) => path))}), so it is not the tree of HEAD. Commit or stash first.`,
        );
      }
      if (job.dryRun) {
        const tree = await checkout.git.treeOf('HEAD');
        const stands = !force && isCertified(session, tree);
        return {
          summary: `Tree ${tree.slice(0, 7)} ${stands ? 'is already certified' : 'would be gated'}`,
          diff: stands ? '' : `run: ${config.gateCommand}`,
        };
      }
      session.checkBasis();
      const result = await certify(session, checkout, checkout.git, force);
      const summary = `Tree ${result.tree.slice(0, 7)} ${result.ran ? 'passed the gate' : 'is already certified'}`;
      if (result.ran) job.record(summary);
      return { summary, data: result };
    },
  },
);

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

export const merge = loopHandler(
  {
    ...loopCommand(
      'merge',
      'Merge a train that passed, under a decision or a live grant',
      'train-20260501-1 --team a --yes',
    ),
    key: 'M',
    target: 'source',
    inputs: { train: offeredChoice("the train's name", { positional: true }), team: ACTING_TEAM },
    confirm: true,
  },
  {
    offer: (details, selection, { train }) => stopRefusal(details, selection) ?? offerMerge(details, selection, train),
    run: async (session, { train }) => (await import('../commands/merge.ts')).merge(session, train),
  },
);

function offerMerge(details: LoopDetails, { task, view }: Selection, named: string | undefined): Offer {
  const { branch } = details;
  const trains = [...details.trains, ...details.elsewhere];
  const train = named
    ? trains.find(({ name }) => name === named)
    : (trains.find(({ pulls }) => pulls.includes(Number(task?.id))) ?? trains[0]);
  if (!train)
    return named
      ? { effect: `Merge ${named} into ${branch}.`, basis: [named, branch] }
      : refuse('No train that passed is waiting. Build one first.');
  const effect = `Merge ${train.name} (${formatNumbers(train.pulls)}) into ${branch}. This cannot be undone.`;
  // One choice only: the sentence that the owner confirms must name what merges.
  return {
    ...withEvidence(details, train.pulls, view.source.stale ? `${effect} What follows is not current.` : effect, [
      effect,
    ]),
    preset: { train: train.name },
    choices: { train: [{ value: train.name, note: formatNumbers(train.pulls) }] },
  };
}
