import { SWAP } from '../../shared/task-actions.ts';
import { routedTeams } from '../view/details.ts';
import { loopHandler, moveItem, teamChoices } from './define.ts';

export const swap = loopHandler(SWAP, {
  move: 'swap',
  offer(details, selection) {
    const { task } = selection;
    const holder = task.agent ?? routedTeams(task, details).join();
    const agent = teamChoices(selection, details).filter(({ value }) => value !== holder);
    return { effect: `Route #${task.id} to the other team. Claimed work goes back to ready.`, choices: { agent } };
  },
  run: (session, { agent, note }) =>
    moveItem(session, 'swap', (plans, loop, item) => plans.swap(loop, item, session.teamCalled(agent), note)),
});
