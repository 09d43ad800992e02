/** Claiming a task, completing it, and tidying up afterwards. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { shownOf } from '../../../model/fingerprint.ts';
import { refuse, throwIfRefused } from '../../../model/plan.ts';
import { text } from '../../inputs.ts';
import { CLAIM, COMPLETE } from '../../shared/actions/task-actions.ts';
import type { LoopSession } from '../commands/session.ts';
import { isAmong, type TeamKey } from '../config.ts';
import type { Item } from '../forge/forge.ts';
import { formatNumbers, hasLabel, type Loop } from '../rules/board.ts';
import { type Claim, checkClaim, checkRoomAfterClaim, claimsIn } from '../rules/claims.ts';
import { contextOf, ENTERED_BY_OWNER, formatStatus } from '../rules/comments.ts';
import { checkOwnWork } from '../rules/moves.ts';
import { closedWithStateLabels, otherTeam, routeOf, stateLabels, stateOf, teamLabel } from '../rules/states.ts';
import { comment, label, unlabel } from '../rules/writes.ts';
import { routedTeams } from '../view/details.ts';
import { ACTING_TEAM, loopCommand, loopHandler, moveHandler, PAUSED_REFUSAL, teamChoices } from './define.ts';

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
  { run: (session, { plan }) => claimIssue(session, session.requireTeam(), plan) },
);

/** The shared action, by which the owner can also claim in a team's name. */
export const claim = loopHandler(CLAIM, {
  move: 'claim',
  offer(details, selection) {
    const { task } = selection;
    if (details.resumed && !details.resumed.includes(Number(task.id))) return PAUSED_REFUSAL;
    const agent = teamChoices(selection, details).filter(({ value }) =>
      routedTeams(details, task).some((team) => team === value),
    );
    return {
      effect: `Claim #${task.id} for a team, with a comment in its name.`,
      basis: shownOf(task),
      choices: { agent },
    };
  },
  run(session, { agent }) {
    const acting = session.actingTeam();
    const team = agent === undefined ? acting : session.teamCalled(agent);
    if (!team) throw new SwarmError('usage', '--agent is needed: the team that takes it.');
    if (acting && acting !== team)
      throw new SwarmError('refused', `${session.nameOf(acting)} cannot claim for ${session.nameOf(team)}.`);
    return claimIssue(session, team);
  },
});

/** GitHub's timeline can trail its comments by a moment. */
const WAITS_MS = [0, 300, 1000, 3000];

export async function claimIssue(session: LoopSession, team: TeamKey, plan?: string): Promise<Outcome> {
  const { job, config } = session;
  const { loop, item } = await session.readTarget();
  throwIfRefused(checkClaim(loop, item, team));

  const isForTeam = job.action === 'claim' && job.actor.isOwner;
  const lines = [
    `Plan: ${plan ?? 'implement it, test it and open a pull request'}`,
    ...(isForTeam ? [ENTERED_BY_OWNER] : []),
  ];
  const body = formatStatus({ status: 'claimed', team: config.teams[team], context: contextOf(item), lines });
  const labels = label(item, 'in-progress', teamLabel(team));
  const summary = `${config.teams[team]} claimed #${item.number}`;
  if (job.dryRun) return session.apply({ summary, writes: [...labels, comment(item, body)], subject: item.number });

  await session.write(labels);
  const [posted] = await session.write([comment(item, body)]).catch(async (error) => {
    await withdraw(session, loop, item, team).catch(() => {});
    throw error;
  });
  const winner = await winnerOf(session, loop, item, posted?.id);
  const after = await session.readBoard();
  const now = await session.item(item.number);
  if (!posted || winner?.id !== posted.id) {
    if (winner?.team !== team) await session.write(unlabel(now, teamLabel(team)));
    throw new SwarmError(
      'refused',
      `${winner ? config.teams[winner.team] : 'Another'} claimed #${item.number} first. Do not work on it.`,
    );
  }
  if (stateOf(config, now) !== 'in-progress') {
    throw new SwarmError(
      'refused',
      `#${item.number} became ${stateOf(config, now)} during the claim. Do not work on it.`,
    );
  }
  const overLimit = checkRoomAfterClaim(loop, after, team, posted);
  if (overLimit) {
    const added = [teamLabel(team), teamLabel(otherTeam(team))].filter((name) => !hasLabel(item, name));
    await session.write(unlabel(now, ...added, 'in-progress'));
    throwIfRefused(overLimit);
  }
  // A loser on the original script does not take its label off.
  await session.write([...label(now, teamLabel(team)), ...unlabel(now, teamLabel(otherTeam(team)))]);
  job.record(summary, String(item.number));
  return { summary, data: { id: String(item.number), team, comment: posted?.url } };
}

async function claimsOn(
  session: LoopSession,
  { board }: Loop,
  item: Item,
): Promise<{ claims: Claim[]; seen: number[] }> {
  const forge = await session.forge();
  const timeline = await forge.timeline(item.number);
  const known = board.sync?.members ?? [];
  const hasStranger = timeline.some((event) => event.kind === 'comment' && !isAmong(known, event.author));
  const members = hasStranger ? await forge.members() : known;
  const events = timeline.filter((event) => event.kind !== 'comment' || isAmong(members, event.author));
  return {
    claims: claimsIn(session.config, events, routeOf(session.config, item)),
    seen: timeline.flatMap((event) => (event.kind === 'comment' ? event.id : [])),
  };
}

/** The winning claim. It is judged only once the timeline shows our own claim, and so everything before it. */
async function winnerOf(
  session: LoopSession,
  loop: Loop,
  item: Item,
  own: number | undefined,
): Promise<Claim | undefined> {
  for (const wait of WAITS_MS) {
    await sleep(wait);
    const { claims, seen } = await claimsOn(session, loop, item);
    if (seen.some((id) => id === own)) return claims.find(({ isValid }) => isValid);
  }
  throw new SwarmError(
    'failed',
    `The claim on #${item.number} was posted, but the forge does not show it yet, so who won is unknown. Look at the issue before working on it.`,
  );
}

/** Takes the labels off again when the comment could not be posted, since nobody would hold the issue. */
async function withdraw(session: LoopSession, loop: Loop, before: Item, team: TeamKey): Promise<void> {
  const winner = (await claimsOn(session, loop, before)).claims.find(({ isValid }) => isValid);
  if (winner?.team === team) return;
  const added = [...(hasLabel(before, teamLabel(team)) ? [] : [teamLabel(team)]), ...(winner ? [] : ['in-progress'])];
  await session.write(unlabel(await session.item(before.number), ...added));
}

export const complete = moveHandler(COMPLETE, {
  move: 'complete',
  offer: (_details, { task }) => ({ effect: `Close #${task.id} and drop its state labels.` }),
  plan({ loop, item }, _inputs, session) {
    const team = session.actingTeam();
    const writes = [{ op: 'close', number: item.number } as const, ...unlabel(item, ...stateLabels(loop.config))];
    return checkOwnWork(loop, item, team) ?? { summary: `Closed #${item.number}`, writes };
  },
});

const NOTHING_TO_TIDY = refuse('No closed item has a state label.');

export const tidy = loopHandler(
  {
    ...loopCommand('tidy', "Take the state labels off what was merged or closed on the forge's page", ''),
    target: 'source',
    inputs: {},
  },
  {
    offer: ({ untidy }) =>
      untidy.length > 0
        ? { effect: `Take the state labels off ${formatNumbers(untidy)}.`, basis: untidy }
        : NOTHING_TO_TIDY,
    async run(session) {
      const loop = await session.readBoard();
      const items = closedWithStateLabels(loop);
      const writes = items.flatMap((item) => unlabel(item, ...stateLabels(loop.config)));
      return session.apply(
        items.length > 0 ? { summary: `Took the state labels off ${formatNumbers(items)}`, writes } : NOTHING_TO_TIDY,
      );
    },
  },
);
