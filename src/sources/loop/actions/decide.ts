import { refuse } from '../../../model/plan.ts';
import { newTask } from '../../../model/records.ts';
import { longText, optional, text } from '../../inputs.ts';
import { COORDINATION_TITLE } from '../rules/board.ts';
import { asOwner, lastReport } from '../rules/comments.ts';
import { comment, unlabel } from '../rules/writes.ts';
import { detailsOf } from '../view/details.ts';
import { loopCommand, moveHandler } from './define.ts';

export const decide = moveHandler(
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
    plan({ loop, item }, { text, asked }) {
      const question = lastReport(loop, item, 'needs-owner');
      if (asked && asked !== String(question?.id))
        return refuse(
          `The question on #${item.number} changed while you were deciding. Nothing was posted; look again.`,
        );
      return {
        summary: `Decided #${item.number}`,
        writes: [comment(item, asOwner(text)), ...unlabel(item, 'needs-owner')],
      };
    },
  },
);
