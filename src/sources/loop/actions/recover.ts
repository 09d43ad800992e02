/** The actions on a task that went wrong: retry, swap, skip, fail and unblock. */

import { isRefusal, refuse } from '../../../model/plan.ts';
import { FAIL, RETRY, SKIP, SWAP } from '../../shared/actions/task-actions.ts';
import { hasLabel } from '../rules/board.ts';
import { checkRoom } from '../rules/claims.ts';
import { asOwner, contextOf, draftLines, ENTERED_BY_OWNER, formatStatus, OWNER_AS_TEAM } from '../rules/comments.ts';
import { checkOwnWork, makeReady, reroute, WAITING_STATES } from '../rules/moves.ts';
import { otherTeam, routeOf, teamOf } from '../rules/states.ts';
import { comment, label, unlabel } from '../rules/writes.ts';
import { isPullTask, routedTeams } from '../view/details.ts';
import { ACTING_TEAM, loopCommand, moveHandler, teamChoices } from './define.ts';

export const retry = moveHandler(RETRY, {
  move: 'retry',
  offer: (details, { task }) => ({
    effect: `Make #${task.id} ${isPullTask(details, task) ? 'open for review' : 'ready'} again, with an "Owner:" comment.`,
  }),
  plan({ loop, item }, { note }) {
    const claimed = hasLabel(item, 'team:any') ? unlabel(item, 'team:a', 'team:b') : [];
    return {
      summary: `#${item.number} is ${item.isPull ? 'open for review' : 'ready'} again`,
      writes: [comment(item, asOwner(`try again.${note ? ` ${note}` : ''}`)), ...claimed, ...makeReady(loop, item)],
    };
  },
});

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

export const skip = moveHandler(SKIP, {
  move: 'skip',
  offer: (_details, { task }) => ({ effect: `Move #${task.id} to the backlog.` }),
  plan({ loop: { config }, item }, { note }) {
    return {
      summary: `Moved #${item.number} to the backlog`,
      writes: [
        ...(note ? [comment(item, asOwner(`moved to the backlog. ${note}`))] : []),
        ...label(item, config.labels.backlog),
        ...unlabel(item, config.labels.ready, ...WAITING_STATES, 'in-progress'),
      ],
    };
  },
});

export const fail = moveHandler(FAIL, {
  move: 'fail',
  offer: (_details, { task }) => ({ effect: `Label #${task.id} blocked, with your reason as a comment.` }),
  plan({ loop, item }, { reason }, session) {
    const team = session.actingTeam();
    const lines = draftLines({ status: 'blocked', text: reason.replace(/\s+/g, ' ') });
    if (isRefusal(lines)) return lines;
    const speaker = team ?? teamOf(loop, item);
    const body = formatStatus({
      status: 'blocked',
      team: speaker ? loop.config.teams[speaker] : OWNER_AS_TEAM,
      context: contextOf(item),
      lines: speaker && !team ? [...lines, ENTERED_BY_OWNER] : lines,
    });
    const writes = [comment(item, body), ...label(item, 'blocked'), ...unlabel(item, 'needs-owner', 'ready-for-owner')];
    return checkOwnWork(loop, item, team) ?? { summary: `Marked #${item.number} blocked`, writes };
  },
});

export const unblock = moveHandler(
  {
    ...loopCommand('unblock', 'Take the blocked label off, so that the team goes on where it stopped', '12 --team a'),
    target: 'task',
    inputs: { team: ACTING_TEAM },
  },
  {
    move: 'unblock',
    offer: (_details, { task }) => ({ effect: `Take the blocked label off #${task.id}; whoever had it goes on.` }),
    plan({ loop, item }, _inputs, session) {
      const team = session.actingTeam();
      const noRoom = team && hasLabel(item, 'in-progress') ? checkRoom(loop, team) : null;
      return (
        checkOwnWork(loop, item, team) ??
        noRoom ?? { summary: `Unblocked #${item.number}`, writes: unlabel(item, 'blocked') }
      );
    },
  },
);
