import { oneLine } from '../../../model/text.ts';
import { checkoutOf, isCertified } from '../commands/checkout.ts';
import { releaseContentsOf } from '../commands/release-report.ts';
import type { LoopSession } from '../commands/session.ts';
import type { TeamKey } from '../config.ts';
import { abandonedPullsIn } from '../formats/run-note.ts';
import { permissionsOf } from '../rules/authority/permissions.ts';
import type { Loop } from '../rules/board.ts';
import { type CloneFacts, suggestionsFor } from '../rules/next.ts';
import { undeployedPulls } from '../rules/releases.ts';
import { itemsInTrain } from '../rules/stops.ts';
import { detailsOf } from '../view/details.ts';
import { ACTING_TEAM, loopCommand, loopHandler } from './define.ts';

export const next = loopHandler(
  {
    ...loopCommand('next', 'Say what a team should do next', '--team a'),
    target: 'source',
    inputs: { team: ACTING_TEAM },
    reads: true,
    who: 'agent',
  },
  {
    async run(session) {
      const team = session.requireTeam();
      const loop = await session.readBoard({ kind: 'show', lookUp: itemsAhead(session, team) });
      const trains = detailsOf(session.job.view())?.trains ?? [];
      const checkout = itemsInTrain(loop).length > 0 ? await checkoutOf(session).catch(() => null) : null;
      const suggestions = suggestionsFor(loop, team, {
        trains,
        abandoned: checkout ? abandonedPullsIn(checkout.stateFolder) : [],
        tip: await tipOf(session, loop).catch(() => undefined),
      });
      const lines = suggestions.map(({ text, command }) => `${oneLine(text)}${command ? `\n  ${command}` : ''}`);
      return {
        summary: oneLine(suggestions[0]?.text ?? ''),
        text: lines.join('\n'),
        data: { team, next: suggestions[0], suggestions },
      };
    },
  },
);

/** The items of the first few steps, as the last reading has them. A deleted one would stay first until a full reading. */
function itemsAhead({ boardCache, config, context }: LoopSession, team: TeamKey): number[] {
  const board = boardCache.lastBoard(config);
  const steps = board ? suggestionsFor({ config, board, now: context.now() }, team, { trains: [], abandoned: [] }) : [];
  return [...new Set(steps.flatMap(({ kind, items }) => (kind === 'backlog' ? [] : items)))].slice(0, 6);
}

/** What only git knows about the undeployed branch. That takes a fetch, so it is skipped until a deploy is allowed. */
async function tipOf(session: LoopSession, loop: Loop): Promise<CloneFacts['tip']> {
  const commit = loop.board.tip;
  const mayDeploy = permissionsOf(loop).some((given) => given.kind === 'release' || given.steps.includes('deploy'));
  if (!commit || !mayDeploy || !undeployedPulls(loop)) return undefined;
  const { git } = await checkoutOf(session);
  const { direct } = await releaseContentsOf(session, git, loop, commit);
  return { commit, direct, isCertified: isCertified(session, await git.treeOf(commit)) };
}
