import type { Choice, Offer, Outcome, Selection } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { isRefusal, type Refusal, refuse, refuseAsUsageError, throwIfRefused } from '../../../model/plan.ts';
import { DAY, HOUR, MINUTE, parseTime, SECOND } from '../../../model/time.ts';
import { list, offeredChoice, optional, text } from '../../inputs.ts';
import type { LoopSession } from '../commands/session.ts';
import { type TeamKey, teamNamed } from '../config.ts';
import type { Item } from '../forge/forge.ts';
import { grantSentence, namePulls, type ReleaseStep } from '../rules/authority/decisions.ts';
import { branchRuleSentence, numbersIn, recordedUpToDateRule } from '../rules/authority/statements.ts';
import { formatNumbers, type Loop, numbersOf } from '../rules/board.ts';
import { ownerChangeRequest } from '../rules/reviews.ts';
import type { ForgePlan, ForgeWrite } from '../rules/writes.ts';
import { isPullTask, type LoopDetails } from '../view/details.ts';
import { announce, announcement, chosenTasks, loopCommand, loopHandler, teamChoices, withEvidence } from './define.ts';

const END = text('the end: a time with its zone, or a span such as 4h');

interface GrantInputs {
  team: string;
  prs: string[];
  actions?: string;
  until: string;
}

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
      until: END,
    },
    together: true,
    who: 'person',
  },
  { offer: offerGrant, run: postGrant },
);

/** It answers words that allow nothing, or that suspend a decision. No choice has a default, since that would be a guess. */
export const confirm = loopHandler(
  {
    ...loopCommand(
      'confirm',
      'Answer your own unclear or suspending words with a grant that you spell out',
      '41 --team a --prs 41 --actions merge --until 4h --yes --as owner',
    ),
    key: 'K',
    target: 'source',
    inputs: {
      item: optional(text('a pull request, or the inbox item (default: the only one)', { positional: true })),
      team: text('the team that may act: a or b'),
      prs: list('the pull requests that it covers'),
      actions: text('what it may do: merge, deploy, or merge,deploy'),
      until: END,
    },
    confirm: true,
    who: 'person',
  },
  { offer: offerConfirm, run: postGrant },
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
      basis: [],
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
function offerGrant(details: LoopDetails, selection: Selection, inputs: Partial<GrantInputs>): Offer {
  const { task, marked, item } = selection;
  const train = marked?.length ? undefined : details.elsewhere.find(({ pulls }) => pulls.includes(Number(task?.id)));
  const toDeploy = item?.kind === 'deploy' && !marked?.length ? details.undeployed.pulls : undefined;
  const pulls =
    toDeploy ??
    train?.pulls ??
    chosenTasks(selection)
      .filter((each) => isPullTask(details, each))
      .map(({ id }) => Number(id));
  const isLikely = ({ value }: Choice) => Number(value === (train?.team ?? task?.agent));
  const actions = toDeploy ? ['deploy'] : ['merge', 'merge,deploy', 'deploy'];
  const effect = 'Post an "Owner:" grant that lets a team act on these pull requests without asking again.';
  return {
    ...withEvidence(details, inputs.prs ? numbersIn(inputs.prs.join()) : pulls, effect),
    preset: { prs: pulls.map(String), until: '4h' },
    choices: {
      team: teamChoices(selection, details).sort((one, other) => isLikely(other) - isLikely(one)),
      actions: actions.map((value) => ({ value, note: value.replace(',', ' and ') })),
    },
  };
}

function offerConfirm(
  details: LoopDetails,
  { item, task }: Selection,
  inputs: Partial<GrantInputs & { item: string }>,
): Offer {
  const { teams, confirmable } = details;
  const wanted = (inputs.item ?? task?.id ?? item?.subject)?.replace(/^.*[:#]/, '');
  const [found, another] = confirmable.filter(
    ({ id, pulls }) => wanted === undefined || id === wanted || pulls.includes(Number(wanted)),
  );
  if (!found) return refuse(`No suspended or unclear decision waits${wanted ? ` for ${wanted}` : ''}.`);
  if (another) return refuse(`Several decisions wait. Pick one in the inbox, such as ${found.id} or ${another.id}.`);
  const { team, prs, actions, until } = inputs;
  if (!team || !prs || !actions || !until) {
    const choose = `Choose what you allow. The teams are a (${teams.a}) and b (${teams.b}).`;
    return withEvidence(details, found.pulls, [...found.words, choose].join('\n'), found.words);
  }
  const [key, steps, pulls] = [teamNamed(teams, team), stepsIn(actions), numbersIn(prs.join())];
  if (!key) return refuseAsUsageError(`There is no team "${team}". There are a (${teams.a}) and b (${teams.b}).`);
  if (isRefusal(steps)) return steps;
  const end = SPAN.test(until.trim()) ? `for ${until}` : `until ${until}`;
  const effect = `Let ${teams[key]} ${steps.join(' and ')} ${formatNumbers(pulls)} ${end}. That comes after these words:`;
  return withEvidence(details, pulls, [effect, ...found.words].join('\n'), found.words);
}

function postGrant(session: LoopSession, { team, prs, actions = 'merge', until }: GrantInputs): Promise<Outcome> {
  return announce(session, async (loop, issue) => {
    const items = await session.unfinishedItems(prs);
    const stray = items.find(({ isPull }) => !isPull);
    if (stray || items.length === 0)
      throw new SwarmError('usage', `A grant names pull requests${stray ? `, and #${stray.number} is an issue` : ''}.`);
    const pulls = numbersOf(items);
    const plan = throwIfRefused(planGrant(loop, issue, { team: session.teamCalled(team), pulls, actions, until }));
    const rule = await recordBranchRule(session, loop, issue);
    // A grant covers the heads as they are when it is posted, so they are read last, for the check of the basis.
    const now = await session.readBoard({ kind: 'act', pulls });
    const warnings = pulls.flatMap((pull) => ownerChangeRequest(now, pull) ?? []);
    return { ...plan, writes: [...rule, ...plan.writes], warnings };
  });
}

/** Only an admin can read whether the branch needs up-to-date heads, so a grant also posts that for the teams. */
async function recordBranchRule(session: LoopSession, loop: Loop, issue: Item): Promise<ForgeWrite[]> {
  const { branch } = loop.config;
  const rules = await (await session.forge()).branchRules(branch).catch(() => null);
  const recorded = recordedUpToDateRule(loop);
  if (!rules?.isHiddenFromTeams || rules.needsUpToDate === null || rules.needsUpToDate === recorded) return [];
  return [announcement(issue, branchRuleSentence(branch, rules.needsUpToDate))];
}

function stepsIn(actions: string): ReleaseStep[] | Refusal {
  const words = actions
    .toLowerCase()
    .split(/[\s,+]+/)
    .filter((word) => word && word !== 'and');
  const steps = (['merge', 'deploy'] satisfies ReleaseStep[]).filter((step) => words.includes(step));
  const isExact = steps.length > 0 && steps.length === new Set(words).size;
  return isExact ? steps : refuseAsUsageError('--actions is merge, deploy, or merge,deploy.');
}

const SPAN = /^(\d{1,4}) ?([mhd])$/;
const SPANS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY };

/** A time with no zone is not taken: the teams read the end as UTC, and the owner may have meant local time. */
function endOf(text: string, now: number): number | null {
  const [, count, unit = ''] = SPAN.exec(text) ?? [];
  if (count) return now + Number(count) * (SPANS[unit] ?? 0);
  return /:\d\d(\.\d+)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$/i.test(text) ? parseTime(text) : null;
}

interface GrantTerms {
  team: TeamKey;
  pulls: number[];
  actions: string;
  until: string;
}

export function planGrant({ config, now }: Loop, issue: Item, { team, pulls, actions, until }: GrantTerms): ForgePlan {
  const steps = stepsIn(actions);
  if (isRefusal(steps)) return steps;
  const end = endOf(until.trim(), now);
  if (end === null)
    return refuseAsUsageError(
      `--until is a time with its zone, such as 2026-05-01T18:00:00Z, or a span such as 4h; not "${until}".`,
    );
  if (end < now + SECOND) return refuseAsUsageError(`--until ${until} has already passed.`);
  const sentence = grantSentence(config, { kind: 'grant', team, steps, pulls, until: end });
  return { summary: `Granted: ${sentence}`, writes: [announcement(issue, sentence)] };
}
