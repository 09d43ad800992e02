/** The actions that ship merged work: release, promote and deploy. */

import type { Offer, Selection } from '../../../model/action.ts';
import { refuse } from '../../../model/plan.ts';
import { flag, offeredChoice, optional, text } from '../../inputs.ts';
import { CONFIG_FILE } from '../paths.ts';
import { formatNumbers, openWith } from '../rules/board.ts';
import { reroute } from '../rules/moves.ts';
import { describeDirect } from '../rules/releases.ts';
import { routeOf } from '../rules/states.ts';
import { label, unlabel } from '../rules/writes.ts';
import { type LoopDetails, routedTeams } from '../view/details.ts';
import {
  ACTING_TEAM,
  loopCommand,
  loopHandler,
  moveHandler,
  stopRefusal,
  teamChoices,
  withEvidence,
} from './define.ts';

/** For a hold whose run died in another clone, where swarmtop cannot tell that it did. */
export const release = loopHandler(
  {
    ...loopCommand('release', 'Remove the hold of a train that died on another machine', '--yes'),
    label: 'release hold',
    target: 'source',
    inputs: {},
    confirm: true,
    who: 'owner',
  },
  {
    offer({ held }, { inputs }) {
      if (held.length === 0 && !inputs) return refuse('No train holds anything.');
      return {
        effect: `Take the train's label off ${formatNumbers(held) || 'every pull request'}. Do this only if that train has died.`,
        basis: held,
      };
    },
    run: async (session) =>
      (await import('../commands/clone-lock.ts')).withCloneLock(session, async () => {
        const loop = await session.readBoard({ kind: 'verify', pulls: [] });
        await session.requireOwner(loop);
        const held = openWith(loop.board, loop.config.labels.train);
        if (held.length === 0) return { summary: 'No train holds anything now' };
        const writes = held.flatMap((item) => unlabel(item, loop.config.labels.train));
        return session.apply({ summary: `Released the hold on ${formatNumbers(held)}`, writes });
      }),
  },
);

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

export const deploy = loopHandler(
  {
    ...loopCommand('deploy', 'Deploy the protected branch and post one report', '--team a --yes'),
    key: 'E',
    target: 'source',
    inputs: {
      team: ACTING_TEAM,
      exception: optional(text('the owner only: why it may go out with no certificate')),
      again: flag('deploy a commit that already has a report'),
    },
    confirm: true,
  },
  {
    offer: (details, selection) => stopRefusal(details, selection) ?? offerDeploy(details, selection),
    run: async (session, inputs) => (await import('../commands/deploy.ts')).deploy(session, inputs),
  },
);

function offerDeploy(details: LoopDetails, { view }: Selection): Offer {
  const { branch, tip, deployCommand, undeployed } = details;
  const { pulls, checks, direct } = undeployed;
  if (!deployCommand) return refuse(`${CONFIG_FILE} has no deploy_command.`);
  const commit = view.source.stale ? null : tip;
  const what = commit ? `${branch} @ ${commit.slice(0, 7)}` : branch;
  const extra = direct.length > 0 ? `, with ${describeDirect(direct)},` : '';
  const effect = `Deploy ${what}${extra} by running: ${deployCommand}`;
  const basis = [what, direct, deployCommand];
  if (!commit || pulls.length === 0) return { effect, basis };
  return withEvidence(details, pulls, `${effect}\nChecks of ${branch}: ${checks}.`, basis);
}
