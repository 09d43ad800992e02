import { offeredChoice, optional } from '../../inputs.ts';
import { factOf } from '../view/details.ts';
import { loopCommand, loopHandler, moveItem, teamChoices } from './define.ts';

export const promote = loopHandler(
  {
    ...loopCommand('promote', 'Make a backlog issue ready', '12 --team any'),
    key: 'P',
    target: 'task',
    inputs: { team: optional(offeredChoice('route it to a, b or any', { ask: true })) },
    who: 'owner',
  },
  {
    move: 'promote',
    offer(details, selection) {
      const asRouted = { value: '', note: `as routed: ${factOf(selection.task, 'Routed') ?? ''}` };
      const team = [asRouted, { value: 'any', note: 'whoever claims first' }, ...teamChoices(selection, details)];
      return { effect: `Make #${selection.task.id} ready. That allows work on it, not a merge.`, choices: { team } };
    },
    run(session, { team }) {
      const routeOf = (name: string) => (/^(team:)?any$/i.test(name.trim()) ? 'any' : session.teamCalled(name));
      return moveItem(session, 'promote', (plans, loop, item) =>
        plans.promote(loop, item, team ? routeOf(team) : null),
      );
    },
  },
);
