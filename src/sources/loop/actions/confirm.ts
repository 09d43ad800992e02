import type { Offer, Selection } from '../../../model/action.ts';
import { optional, text } from '../../inputs.ts';
import { refused } from '../refusals.ts';
import { clarificationsOf } from '../rules/authority/clarifications.ts';
import { decisionSentence } from '../rules/authority/decisions.ts';
import { coordinationIssue } from '../rules/board.ts';
import { asOwner } from '../rules/comments.ts';
import { comment } from '../rules/writes.ts';
import type { LoopDetails } from '../view/details.ts';
import { loopCommand, loopHandler, recordBranchRule, SHOWN, withEvidence } from './define.ts';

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
    async run(session, { id, shown }) {
      // The evidence needs a glob library, which no other command should have to load.
      const { confirmationOf } = await import('../view/evidence.ts');
      session.requireExplicitOwner();
      const loop = await session.readBoard({ kind: 'show' });
      await session.requireOwner(loop);
      const found = clarificationsOf(loop).find((each) => each.id === id);
      if (!found || confirmationOf(loop, found).revision !== shown)
        throw refused('That changed while you were deciding. Nothing was posted; look again.');
      const issue = coordinationIssue(loop.board);
      const place = issue ?? { number: found.statements[0]?.comment.item ?? 0 };
      const sentences = found.decisions.map((decision) => decisionSentence(loop.config, decision));
      const rule = issue ? await recordBranchRule(session, loop, issue) : [];
      return session.apply({
        summary: `Confirmed: ${sentences.join('; ')}`,
        writes: [...rule, ...sentences.map((sentence) => comment(place, asOwner(sentence)))],
      });
    },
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
