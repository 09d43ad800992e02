import { newTask } from '../../../model/records.ts';
import { longText, optional, text } from '../../inputs.ts';
import { refused } from '../refusals.ts';
import { COORDINATION_TITLE, commentsOn } from '../rules/board.ts';
import { reportsIn } from '../rules/comments.ts';
import { detailsOf } from '../view/details.ts';
import { loopCommand, loopHandler, moveItem } from './define.ts';

export const decide = loopHandler(
  {
    ...loopCommand('decide', 'Post an Owner: decision and clear needs-owner', '12 "Round half up" --as owner'),
    key: 'R',
    target: 'task',
    inputs: {
      text: longText('your decision', { positional: true }),
      asked: optional(text('the question shown', { hidden: true })),
    },
    who: 'owner',
  },
  {
    move: 'decide',
    // The coordination issue is no task, but it is where the owner speaks to both teams.
    unlistedTasks(view) {
      const number = detailsOf(view)?.coordination;
      const issue = { title: COORDINATION_TITLE, status: 'backlog', nativeStatus: 'unlabelled' } as const;
      return number ? [newTask(view.source.id, { ...issue, id: String(number) })] : [];
    },
    offer: ({ asked }, { task: { id } }) => ({
      effect: `Post your decision on #${id} as "Owner:", and clear needs-owner.`,
      preset: { asked: asked[id] },
    }),
    run: (session, inputs) =>
      moveItem(session, 'decide', (plans, loop, item) => {
        const question = reportsIn(commentsOn(loop.board, item.number), 'needs-owner').at(-1);
        if (!inputs.asked || inputs.asked === String(question?.id)) return plans.decide(item, inputs.text);
        throw refused(
          `The question on #${item.number} changed while you were deciding. Nothing was posted; look again.`,
        );
      }),
  },
);
