import { offeredChoice, optional } from '../../inputs.ts';
import { reroute } from '../rules/moves.ts';
import { routeOf } from '../rules/states.ts';
import { label, unlabel } from '../rules/writes.ts';
import { routedTeams } from '../view/details.ts';
import { loopCommand, moveHandler, teamChoices } from './define.ts';

export const promote = moveHandler(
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
      const routed = routedTeams(details, selection.task).map((key) => details.teams[key]);
      const asRouted = { value: '', note: `as routed: ${routed.join(' or ')}` };
      const team = [asRouted, { value: 'any', note: 'whoever claims first' }, ...teamChoices(selection, details)];
      return { effect: `Make #${selection.task.id} ready. That allows work on it, not a merge.`, choices: { team } };
    },
    plan({ loop: { config }, item }, { team }, session) {
      const routeNamed = (name: string) => (/^(team:)?any$/i.test(name.trim()) ? 'any' : session.teamCalled(name));
      const route = team ? routeNamed(team) : null;
      const who =
        route === 'any'
          ? 'either team'
          : (route ? [route] : routeOf(config, item)).map((key) => config.teams[key]).join(' or ');
      return {
        summary: `Promoted #${item.number}: it is ready for ${who}`,
        writes: [
          ...(route ? reroute(item, route) : []),
          ...label(item, config.labels.ready),
          ...unlabel(item, config.labels.backlog),
        ],
      };
    },
  },
);
