import { refuse } from '../../../model/plan.ts';
import { newTask } from '../../../model/records.ts';
import { longText } from '../../inputs.ts';
import { answerTo } from '../rules/authority/statements.ts';
import { COORDINATION_TITLE } from '../rules/board.ts';
import { asOwner } from '../rules/comments.ts';
import { comment, unlabel } from '../rules/writes.ts';
import { detailsOf } from '../view/details.ts';
import { loopCommand, moveHandler } from './define.ts';

export const decide = moveHandler(
  {
    ...loopCommand('decide', 'Post an Owner: decision and clear needs-owner', '12 "Round half up" --as owner'),
    key: 'R',
    target: 'task',
    inputs: { text: longText('your decision', { positional: true }) },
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
    offer: (_details, { task }) => ({
      effect: `Post your decision on #${task.id} as "Owner:", and clear needs-owner.`,
    }),
    plan: ({ item }, { text }) => ({
      summary: `Decided #${item.number}`,
      writes: [comment(item, asOwner(text)), ...unlabel(item, 'needs-owner')],
    }),
  },
);

export const answered = moveHandler(
  {
    ...loopCommand('answered', "Clear needs-owner after you have answered on the forge's page", '12 --as owner'),
    target: 'task',
    inputs: {},
    who: 'owner',
  },
  {
    move: 'answered',
    offer: (_details, { task }) => ({
      effect: `Clear needs-owner on #${task.id}, so that its team goes on with your answer.`,
    }),
    plan: ({ loop, item }) =>
      answerTo(loop, item)
        ? { summary: `Cleared needs-owner on #${item.number}`, writes: unlabel(item, 'needs-owner') }
        : refuse(`No owner has written on #${item.number} since it asked. Answer with "loop decide".`),
  },
);
