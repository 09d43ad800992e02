import type { Choice, Offer, Selection } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { list, offeredChoice, optional, text } from '../../inputs.ts';
import { refused, throwIfRefused } from '../refusals.ts';
import { type Loop, pullNumbered } from '../rules/board.ts';
import { isPullTask, type LoopDetails } from '../view/details.ts';
import { announce, chosenTasks, loopCommand, loopHandler, teamChoices, withEvidence } from './define.ts';

export const grant = loopHandler(
  {
    ...loopCommand(
      'grant',
      'Let a team merge or deploy named pull requests until a set time',
      '--team a --prs 41 42 --actions merge,deploy --until 4h --as owner',
    ),
    key: 'O',
    target: 'source',
    inputs: {
      team: offeredChoice('the team that may act'),
      prs: list('the pull requests that it covers'),
      actions: optional(offeredChoice('what it may do (default: merge)', { ask: true })),
      until: text('the end: a time with its zone, or a span such as 4h'),
      heads: optional(text('the heads that were shown', { hidden: true })),
    },
    together: true,
    who: 'owner',
  },
  {
    offer: offerGrant,
    run: (session, { team, prs, actions = 'merge', until, heads = '' }) =>
      announce(session, async (plans, loop, issue) => {
        const items = await session.unfinishedItems(prs);
        const stray = items.find(({ isPull }) => !isPull);
        if (stray || items.length === 0)
          throw new SwarmError(
            'usage',
            `A grant names pull requests${stray ? `, and #${stray.number} is an issue` : ''}.`,
          );
        const pulls = items.map(({ number }) => number);
        const plan = throwIfRefused(
          plans.grant(loop, issue, { team: session.teamCalled(team), pulls, actions, until }),
        );
        const now = await session.readBoard({ kind: 'act', pulls });
        requireHeadsAsShown(now, heads);
        const { ownerChangeRequest } = await import('../rules/reviews.ts');
        const rule = await (await import('../commands/branch-protection.ts')).recordBranchRule(session, loop, issue);
        const warnings = pulls.flatMap((pull) => ownerChangeRequest(now, pull) ?? []);
        return { ...plan, writes: [...rule, ...plan.writes], warnings };
      }),
  },
);

export const revoke = loopHandler(
  {
    ...loopCommand('revoke', 'Take back earlier grants and decisions to merge or deploy', '41 --as owner'),
    target: 'source',
    inputs: { prs: optional(list('the pull requests (default: all)', { positional: true, ask: true })) },
    who: 'owner',
  },
  {
    offer: () => ({
      effect: 'Take back the grants and decisions for these pull requests; with none named, all of them.',
    }),
    run: (session, { prs }) => announce(session, (plans, _loop, issue) => plans.revoke(issue, session.numbers(prs))),
  },
);

/** A train merges whole, so the grant for one of its pull requests is offered for them all. */
function offerGrant(details: LoopDetails, selection: Selection): Offer {
  const { task, marked, item } = selection;
  const train = marked?.length ? undefined : details.elsewhere.find(({ pulls }) => pulls.includes(Number(task?.id)));
  const toDeploy = item?.kind === 'deploy' && !marked?.length ? details.undeployed?.pulls : undefined;
  const pulls =
    toDeploy ??
    train?.pulls ??
    chosenTasks(selection)
      .filter(isPullTask)
      .map(({ id }) => Number(id));
  const heads = pulls.flatMap((number) =>
    [details.evidence?.[number]?.head ?? []].flat().map((head) => `${number}@${head}`),
  );
  const isLikely = ({ value }: Choice) => Number(value === (train?.team ?? task?.agent));
  const actions = toDeploy ? ['deploy'] : ['merge', 'merge,deploy', 'deploy'];
  const effect = 'Post an "Owner:" grant that lets a team act on these pull requests without asking again.';
  return {
    effect: withEvidence(effect, details, pulls),
    preset: { prs: pulls.map(String), until: '4h', heads: heads.join(' ') },
    choices: {
      team: teamChoices(selection, details).sort((one, other) => isLikely(other) - isLikely(one)),
      actions: actions.map((value) => ({ value, note: value.replace(',', ' and ') })),
    },
  };
}

/** A grant covers the heads as they are when it is posted, so they must be the ones that its prompt showed. */
function requireHeadsAsShown({ board }: Loop, heads: string): void {
  for (const [, number, head = ''] of heads.matchAll(/(\d+)@(\w+)/g)) {
    if (pullNumbered(board, Number(number))?.head.startsWith(head) === false)
      throw refused(`The head of #${number} moved while you were deciding. Nothing was posted; look again.`);
  }
}
