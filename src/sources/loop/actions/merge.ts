import type { Offer, Selection } from '../../../model/action.ts';
import { refuse } from '../../../model/plan.ts';
import { offeredChoice } from '../../inputs.ts';
import { formatNumbers } from '../rules/board.ts';
import type { LoopDetails } from '../view/details.ts';
import { ACTING_TEAM, loopCommand, loopHandler, stopRefusal, withEvidence } from './define.ts';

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
