import type { Choice, Offer, Selection } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { refuseAsUsageError } from '../../../model/plan.ts';
import { DAY, HOUR, MINUTE, parseTime, SECOND } from '../../../model/time.ts';
import { list, offeredChoice, optional, text } from '../../inputs.ts';
import type { TeamKey } from '../config.ts';
import type { Item } from '../forge/forge.ts';
import { refused, throwIfRefused } from '../refusals.ts';
import { decisionSentence, namePulls, type ReleaseStep } from '../rules/authority/decisions.ts';
import { type Loop, pullNumbered } from '../rules/board.ts';
import { ownerChangeRequest } from '../rules/reviews.ts';
import type { ForgePlan } from '../rules/writes.ts';
import { isPullTask, type LoopDetails } from '../view/details.ts';
import {
  announce,
  announcement,
  chosenTasks,
  loopCommand,
  loopHandler,
  recordBranchRule,
  teamChoices,
  withEvidence,
} from './define.ts';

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
      announce(session, async (loop, issue) => {
        const items = await session.unfinishedItems(prs);
        const stray = items.find(({ isPull }) => !isPull);
        if (stray || items.length === 0)
          throw new SwarmError(
            'usage',
            `A grant names pull requests${stray ? `, and #${stray.number} is an issue` : ''}.`,
          );
        const pulls = items.map(({ number }) => number);
        const plan = throwIfRefused(planGrant(loop, issue, { team: session.teamCalled(team), pulls, actions, until }));
        const now = await session.readBoard({ kind: 'act', pulls });
        requireHeadsAsShown(now, heads);
        const rule = await recordBranchRule(session, loop, issue);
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
    run: (session, { prs }) =>
      announce(session, (_loop, issue) => {
        const pulls = session.numbers(prs);
        const what =
          pulls.length > 0
            ? `the grants and decisions for ${namePulls(pulls)}`
            : 'every grant and decision to merge or deploy';
        return { summary: `Revoked ${what}`, writes: [announcement(issue, `revoke ${what}.`)] };
      }),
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

const SPANS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY };

/** A time with no zone is not taken: the teams read the end as UTC, and the owner may have meant local time. */
function endOf(text: string, now: number): number | null {
  const [, count, unit = ''] = /^(\d{1,4}) ?([mhd])$/.exec(text) ?? [];
  if (count) return now + Number(count) * (SPANS[unit] ?? 0);
  return /:\d\d(\.\d+)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$/i.test(text) ? parseTime(text) : null;
}

interface GrantInputs {
  team: TeamKey;
  pulls: number[];
  actions: string;
  until: string;
}

export function planGrant({ config, now }: Loop, issue: Item, { team, pulls, actions, until }: GrantInputs): ForgePlan {
  const words = actions
    .toLowerCase()
    .split(/[\s,+]+/)
    .filter((word) => word && word !== 'and');
  const steps = (['merge', 'deploy'] satisfies ReleaseStep[]).filter((step) => words.includes(step));
  if (steps.length === 0 || steps.length < new Set(words).size)
    return refuseAsUsageError('--actions is merge, deploy, or merge,deploy.');
  const end = endOf(until.trim(), now);
  if (end === null)
    return refuseAsUsageError(
      `--until is a time with its zone, such as 2026-05-01T18:00:00Z, or a span such as 4h; not "${until}".`,
    );
  if (end < now + SECOND) return refuseAsUsageError(`--until ${until} has already passed.`);
  const sentence = decisionSentence(config, { kind: 'grant', team, steps, pulls, until: end });
  return { summary: `Granted: ${sentence}`, writes: [announcement(issue, sentence)] };
}
