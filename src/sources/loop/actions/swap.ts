import { refuse } from '../../../model/plan.ts';
import { SWAP } from '../../shared/task-actions.ts';
import { hasLabel } from '../rules/board.ts';
import { asOwner } from '../rules/comments.ts';
import { makeReady, reroute } from '../rules/moves.ts';
import { otherTeam, routeOf, teamOf } from '../rules/states.ts';
import { comment } from '../rules/writes.ts';
import { routedTeams } from '../view/details.ts';
import { moveHandler, teamChoices } from './define.ts';

export const swap = moveHandler(SWAP, {
  move: 'swap',
  offer(details, selection) {
    const { task } = selection;
    const holder = task.agent ?? routedTeams(details, task).join();
    const agent = teamChoices(selection, details).filter(({ value }) => value !== holder);
    return { effect: `Route #${task.id} to the other team. Claimed work goes back to ready.`, choices: { agent } };
  },
  plan({ loop, item }, { agent, note }, session) {
    const team = session.teamCalled(agent);
    const name = loop.config.teams[team];
    const holder = teamOf(loop, item);
    const isTheirs = holder ? holder === team : !item.isPull && !routeOf(loop.config, item).includes(otherTeam(team));
    if (isTheirs) return refuse(`#${item.number} already belongs to ${name}.`);
    const isClaimed = !item.isPull && ['in-progress', 'blocked', 'needs-owner'].some((state) => hasLabel(item, state));
    return {
      summary: `Routed #${item.number} to ${name}${isClaimed ? '; it is ready again' : ''}`,
      writes: [
        ...(note ? [comment(item, asOwner(`handed to ${name}. ${note}`))] : []),
        ...reroute(item, team),
        ...(isClaimed ? makeReady(loop, item) : []),
      ],
    };
  },
});
