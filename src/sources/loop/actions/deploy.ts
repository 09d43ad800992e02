import type { Offer, Selection } from '../../../model/action.ts';
import { refuse } from '../../../model/plan.ts';
import { flag, optional, text } from '../../inputs.ts';
import { CONFIG_FILE } from '../paths.ts';
import { describeDirect } from '../rules/releases.ts';
import type { LoopDetails } from '../view/details.ts';
import { ACTING_TEAM, loopCommand, loopHandler, stopRefusal, withEvidence } from './define.ts';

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
