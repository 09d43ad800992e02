import { FreshFiles } from '../../../files/fresh.ts';
import type { Outcome } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { DAY, parseTime, SECOND, toIso } from '../../../model/time.ts';
import { number, optional, text } from '../../inputs.ts';
import { gateLog } from '../commands/certify.ts';
import { branchAt, type Checkout, checkoutOf, fetchCommits } from '../commands/checkout.ts';
import { localCertificates, localTrains } from '../commands/local-records.ts';
import type { LoopSession } from '../commands/session.ts';
import { isAmong } from '../config.ts';
import type { Item } from '../forge/forge.ts';
import { inBatches } from '../forge/http/in-batches.ts';
import type { Certificate } from '../formats/certificate.ts';
import { utcSeconds } from '../rules/authority/decisions.ts';
import { coordinationIssue } from '../rules/board.ts';
import { reportsIn } from '../rules/comments.ts';
import { gateEvidence, scorecardText, scoreOf, type TimeRange } from '../rules/scorecard.ts';
import { loopCommand, loopHandler } from './define.ts';

export const scorecard = loopHandler(
  {
    ...loopCommand('scorecard', "Show the loop's figures beside the previous window's", '--days 7'),
    key: 'C',
    target: 'source',
    inputs: {
      days: optional(number('the length of the window (default: 7)')),
      since: optional(text('its first day, in UTC')),
      until: optional(text('its last day, in UTC (default: now)')),
    },
    reads: true,
  },
  {
    offer: () => ({ effect: 'Show the last seven days beside the seven before.', basis: [] }),
    run: showScorecard,
  },
);

interface WindowInputs {
  days?: number;
  since?: string;
  until?: string;
}

function windowOf({ context }: LoopSession, inputs: WindowInputs): TimeRange {
  const edge = (name: 'since' | 'until', wholeDay: number) => {
    const text = inputs[name]?.trim();
    if (text === undefined) return undefined;
    const isDay = /^\d{4}-\d\d-\d\d$/.test(text);
    const time = /^\d{4}\D/.test(text) ? parseTime(isDay ? `${text}T00:00Z` : text) : null;
    if (time === null) throw new SwarmError('usage', `--${name} is a date such as 2026-05-01, not "${text}".`);
    return time + (isDay ? wholeDay : 0);
  };
  const until = edge('until', DAY) ?? context.now() + SECOND;
  const since = edge('since', 0) ?? Math.max(0, until - (inputs.days ?? 7) * DAY);
  if (since >= until) throw new SwarmError('usage', 'The window must end after it starts.');
  return { since, until };
}

async function showScorecard(session: LoopSession, inputs: WindowInputs): Promise<Outcome> {
  const window = windowOf(session, inputs);
  const before = { since: Math.max(0, 2 * window.since - window.until), until: window.since };
  const since = utcSeconds(before.since);
  const forge = await session.forge();
  const [all, recent, members] = await Promise.all([
    forge.items({ state: 'all', since }),
    forge.commentsSince(since),
    forge.members(),
  ]);
  const coordination = coordinationIssue({ items: all });
  const items = all.filter((item) => item !== coordination);
  // An older issue's first claim may lie before both windows.
  const claimed = new Set(reportsIn(recent, 'claimed').map(({ item }) => item));
  const older = await inBatches(
    items.filter(({ number, createdAt }) => claimed.has(number) && createdAt < since),
    ({ number }) => forge.comments(number),
  );
  const unique = new Map([...recent, ...older.flat()].map((comment) => [comment.id, comment]));
  const comments = [...unique.values()]
    .filter(({ author }) => isAmong(members, author))
    .sort((one, other) => one.id - other.id);

  const checkout = await checkoutOf(session).catch(() => null);
  const certificates = localCertificates(session);
  const own = {
    passed: certificates.map(({ tree }) => tree),
    trains: localTrains(session),
    gateRuns: gateRunsOf(checkout, certificates),
  };
  const merged = items.filter(({ mergedAt }) => mergedAt);
  const trees = checkout ? await treesAfter(session, checkout, merged) : new Map<number, string>();
  const evidence = { branch: session.config.branch, items, comments, ...gateEvidence(comments, trees, own) };
  const [current, previous] = [scoreOf(evidence, window), scoreOf(evidence, before)];
  return {
    summary: `Scorecard of ${session.config.repository}`,
    text: scorecardText(window, current, previous),
    markdown: true,
    data: { since: toIso(window.since), until: toIso(window.until), current, previous },
  };
}

/** When the gate ran here. The original script keeps no log, so its certificates stand for its runs. */
function gateRunsOf(checkout: Checkout | null, certificates: readonly Certificate[]): number[] {
  const log = (checkout && new FreshFiles().text(gateLog(checkout))) ?? '';
  const logged = log.split('\n').flatMap((line) => parseTime(line.split(' ')[0]) ?? []);
  const others = certificates.flatMap(({ tree, testedAt }) =>
    testedAt === null || log.includes(`${utcSeconds(testedAt)} ${tree}`) ? [] : testedAt,
  );
  return [...logged, ...others];
}

/** The branch's tree after each merge, where this clone has it or can fetch it. */
async function treesAfter(session: LoopSession, checkout: Checkout, merged: readonly Item[]) {
  const forge = await session.forge();
  const tip = await forge.branchTip(session.config.branch);
  if (tip && merged.length > 0 && !session.context.readOnly)
    await fetchCommits(session, checkout.git, [branchAt(session, tip)]).catch(() => {});
  const trees = new Map<number, string>();
  await inBatches(merged, async ({ number }) => {
    const { mergeCommit } = await forge.pull(number);
    if (mergeCommit && (await checkout.git.hasCommit(mergeCommit)))
      trees.set(number, await checkout.git.treeOf(mergeCommit));
  });
  return trees;
}
