import type { Offer, Selection } from '../../../model/action.ts';
import { optional, text } from '../../inputs.ts';
import type { LoopDetails } from '../view/details.ts';
import { loopCommand, loopHandler, SHOWN, withEvidence } from './define.ts';

export const confirm = loopHandler(
  {
    ...loopCommand(
      'confirm',
      'Confirm a suspended decision, or post an unclear approval in exact words',
      '41 --yes --as owner',
    ),
    key: 'K',
    target: 'source',
    inputs: {
      item: optional(text('a pull request, or the inbox item (default: the only one)', { positional: true })),
      id: optional(text('the inbox item that was shown', { hidden: true })),
      shown: SHOWN,
    },
    confirm: true,
    who: 'owner',
  },
  {
    offer: offerConfirm,
    run: async (session, { id, shown }) => (await import('../commands/confirm.ts')).confirm(session, id, shown),
  },
);

function offerConfirm(details: LoopDetails, { item, task }: Selection, inputs: { id?: string; item?: string }): Offer {
  const wanted = (inputs.id ?? inputs.item ?? task?.id ?? item?.subject)?.replace(/^.*[:#]/, '');
  const [found, another] = (details.confirmations ?? []).filter(
    ({ id, pulls }) => wanted === undefined || id === wanted || pulls.includes(Number(wanted)),
  );
  if (!found) return { refusal: `No suspended or unclear decision waits${wanted ? ` for ${wanted}` : ''}.` };
  if (another)
    return { refusal: `Several decisions wait. Pick one in the inbox, such as ${found.id} or ${another.id}.` };
  const effect = [
    `Post ${found.sentences.map((sentence) => `"${sentence}"`).join(' and ')}.`,
    ...found.words.map((words) => `It comes after, and overrides, the words ${words}`),
  ];
  return {
    effect: withEvidence(effect.join('\n'), details, found.pulls),
    preset: { id: found.id, shown: found.revision },
  };
}
