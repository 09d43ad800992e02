import { SwarmError } from '../../../model/errors.ts';
import { text } from '../../inputs.ts';
import { CLAIM } from '../../shared/task-actions.ts';
import type { Session } from '../commands/session.ts';
import type { TeamKey } from '../config.ts';
import { refused } from '../refusals.ts';
import { routedTeams } from '../view/details.ts';
import { ACTING_TEAM, loopCommand, loopHandler, PAUSED_REFUSAL, teamChoices } from './define.ts';

const claimFor = async (session: Session, team: TeamKey, plan?: string) =>
  (await import('../commands/claim.ts')).claim(session, team, plan);

/** A team's own claim, with its plan. */
export const loopClaim = loopHandler(
  {
    ...loopCommand(
      'claim',
      'Claim a ready issue for a team; the earliest claim wins',
      '12 --team a --plan "Fix the rounding, add a test"',
    ),
    name: 'loop-claim',
    target: 'task',
    inputs: { team: ACTING_TEAM, plan: text('one or two concrete steps') },
    who: 'agent',
  },
  { run: (session, { plan }) => claimFor(session, session.requireTeam(), plan) },
);

/** The shared action, by which the owner can also claim in a team's name. */
export const claim = loopHandler(CLAIM, {
  move: 'claim',
  offer(details, selection) {
    const { task } = selection;
    if (details.resumed && !details.resumed.includes(Number(task.id))) return PAUSED_REFUSAL;
    const agent = teamChoices(selection, details).filter(({ value }) => routedTeams(task, details).includes(value));
    return { effect: `Claim #${task.id} for a team, with a comment in its name.`, choices: { agent } };
  },
  run(session, { agent }) {
    const acting = session.actingTeam();
    const team = agent === undefined ? acting : session.teamCalled(agent);
    if (!team) throw new SwarmError('usage', '--agent is needed: the team that takes it.');
    if (acting && acting !== team) throw refused(`${session.nameOf(acting)} cannot claim for ${session.nameOf(team)}.`);
    return claimFor(session, team);
  },
});
