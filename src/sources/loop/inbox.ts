import { isStalled, stalledItem } from '../../model/inbox.ts';
import { newInboxItem } from '../../model/records.ts';
import type { InboxItem, Task } from '../../model/snapshot.ts';
import { oneLine, shorten } from '../../model/text.ts';
import { ageOf, MINUTE } from '../../model/time.ts';
import { TEAM_KEYS, teamNamed } from './config.ts';
import type { Item } from './forge/forge.ts';
import { objectionsTo, permissionsOf, unfinishedPulls } from './rules/authority/permissions.ts';
import { answerTo } from './rules/authority/statements.ts';
import { type Denial, judgeRelease, quote } from './rules/authority/verdict.ts';
import { closedBy, formatNumbers, hasLabel, isOpen, type Loop, pullNumbered } from './rules/board.ts';
import { checksOfPull, describeChecks } from './rules/checks.ts';
import { fieldOf, lastReport } from './rules/comments.ts';
import { describeRequestedChanges, ownerChangeRequest, reviewGap, unreadableReview } from './rules/reviews.ts';
import { severityOf } from './rules/states.ts';
import { itemsInTrain } from './rules/stops.ts';
import { blockedMergeOf, type PostedReport, pullsOf, reportOn } from './rules/train-reports.ts';
import { unreadableItems } from './rules/unreadable.ts';
import type { WaitingTrain } from './view/details.ts';
import { asMarkdownText, evidenceFacts, lastWordSinceOpened } from './view/evidence.ts';

type ItemFields = Pick<InboxItem, 'kind' | 'why' | 'advice'> & Partial<InboxItem>;

function itemAbout(task: Task, fields: ItemFields): InboxItem {
  const { id: subject, title, agent, path, body, updatedAt: since } = task;
  const options = Object.keys(fields.advice);
  return newInboxItem(task.source, {
    tier: 1,
    subject,
    subjectType: 'task',
    title: `#${subject} ${title}`,
    agent,
    path,
    body,
    since,
    options,
    ...fields,
  });
}

function questionItem(loop: Loop, item: Item, task: Task): InboxItem {
  const report = lastReport(loop, item, 'needs-owner');
  const field = (name: string) => report && fieldOf(report, name);
  const recommendation = field('Recommendation');
  const parts = ['Options', 'Recommendation', 'Deadline'].flatMap((name) =>
    field(name) ? `${name}: ${field(name)}` : [],
  );
  const observed =
    task.reason ?? (shorten(oneLine(item.body), 300) || 'It has the needs-owner label, and nobody has said why.');
  const answer = answerTo(loop, item);
  if (answer) parts.push(`${answer.comment.author} then wrote ${quote(answer)}, but the label is still on`);
  return itemAbout(task, {
    kind: 'asks',
    why: [observed, ...parts].map((part) => (/[.?!。？！]$/.test(part) ? part : `${part}.`)).join(' '),
    advice: {
      ...(answer && { answered: 'if that is your answer, let the team go on' }),
      decide: recommendation
        ? `answer it; ${report?.team} favours: ${recommendation}`
        : 'answer it, and the team goes on',
      retry: item.isPull ? 'send it back for review, with a hint' : 'make it ready again, with a hint',
      ...(!item.isPull && { swap: 'hand it to the other team', skip: 'move it to the backlog' }),
    },
    since: report?.createdAt ?? task.createdAt,
  });
}

interface Trains {
  /** Built in this clone. */
  own: readonly WaitingTrain[];
  reported: readonly PostedReport[];
}

function readyForOwnerItem(loop: Loop, item: Item, task: Task, trains: Trains): InboxItem | [] {
  if (!item.isPull) {
    const advice = { complete: 'close it', decide: 'say what is still to do' };
    return itemAbout(task, { kind: 'review', why: 'The team has handed this issue to you.', advice });
  }
  const review = lastReport(loop, item, 'review-approved');
  const common = { stops: closedBy(item).map(String), since: review?.createdAt ?? task.updatedAt };
  const always = { decide: 'comment as the owner', fail: 'block it, with a reason' };
  const gap = reviewGap(loop, item);
  if (gap) {
    const isOwnRequest = ownerChangeRequest(loop, item.number) !== null;
    const advice = {
      review: isOwnRequest ? 'approve its head, which ends your request' : 'or leave that to the other team',
      ...always,
    };
    return itemAbout(task, {
      ...common,
      kind: 'review',
      why: `${gap} No train will take it as it is. ${lastWordOn(loop, item.number)}`.trim(),
      advice,
    });
  }
  const reviewed = review ? `${review.team} reviewed it (${review.context}).` : 'It is labelled ready-for-owner.';
  const checks = checksOfPull(loop, item.number);
  const next = nextStep(loop, item, trains);
  if (!next) return [];
  const denial = denialOfDecision(loop, item.number);
  const warning = checks.state === 'failed' && denial?.cause !== 'checks' && `Its checks ${describeChecks(checks)}.`;
  const why = [
    reviewed,
    next.why,
    denial?.reason,
    warning,
    denial?.cause !== 'suspended' && lastWordOn(loop, item.number),
  ]
    .filter(Boolean)
    .join(' ');
  return itemAbout(task, { ...common, kind: next.kind, why, advice: { ...next.advice, ...always, ...next.advice } });
}

/** The owner's last comment on the pull request or its issue, if no team may merge it after that comment. */
function lastWordOn(loop: Loop, pull: number): string {
  const last = lastWordSinceOpened(loop, pull);
  if (!last || last.source === 'act' || (last.scope === 'all' && last.comment.item !== pull)) return '';
  const said = `${last.comment.author} last wrote ${quote(last)}`;
  if (last.meaning.kind !== 'order' && last.meaning.kind !== 'grant') return `${said}, which allows no merge.`;
  return ownerChangeRequest(loop, pull) ? `${said}, but a comment does not end a request for changes.` : '';
}

/** What speaks against merging this train, whichever of its pull requests is selected. */
function doubtsAbout(loop: Loop, pulls: readonly number[]): string[] {
  return pulls.flatMap((number) => {
    const last = lastWordSinceOpened(loop, number);
    const isObjected = last?.meaning.kind === 'other' && (last.scope !== 'all' || last.comment.item === number);
    const hasFailed = checksOfPull(loop, number).state === 'failed';
    if (isObjected || last?.meaning.kind === 'revocation') return `the owner's last word on #${number} is no approval`;
    return hasFailed ? `the checks of #${number} failed` : [];
  });
}

/** A train that passed is not recommended for merging while something speaks against it. */
function withDoubts(loop: Loop, pulls: readonly number[], step: ItemFields): ItemFields {
  const doubts = doubtsAbout(loop, pulls).join(', and ');
  if (!doubts) return step;
  return { ...step, why: `${step.why} But ${doubts}.`, advice: { decide: 'say what is still to do', ...step.advice } };
}

/** Why no team may merge it though the owner has decided on it; `undefined` if one may, or if nothing was decided. */
function denialOfDecision(loop: Loop, pull: number): Denial | undefined {
  const verdicts = TEAM_KEYS.map((team) => judgeRelease(loop, { step: 'merge', team, pulls: [pull] }));
  const denials = verdicts.flatMap((verdict) => (verdict.allowed ? [] : verdict));
  if (denials.length < verdicts.length) return undefined;
  const denial = denials.find(({ cause }) => cause !== 'undecided' && cause !== 'other-scope');
  return denial && { ...denial, reason: denial.detail ?? denial.reason };
}

/** What became of its last train, and what the owner can do. `null` while it waits for a team. */
function nextStep(loop: Loop, { number }: Item, trains: Trains): ItemFields | null {
  const grant = 'let a team merge it';
  const own = trains.own.find(({ pulls }) => pulls.includes(number));
  if (own) {
    const why = `${own.name} (${formatNumbers(own.pulls)}) passed the gate.`;
    return withDoubts(loop, own.pulls, { kind: 'merge', why, advice: { merge: `${own.name} passed the gate`, grant } });
  }
  const report = reportOn(trains.reported, number);
  if (!report)
    return { kind: 'review', why: 'No train has gated it yet.', advice: { train: 'gate it before it merges', grant } };
  const { name, result, cause, trainPulls } = report;
  const train = `${report.team}'s ${name} (${formatNumbers(trainPulls)})`;
  if (result !== 'passed') {
    const advice = { fail: 'send it back to its team', train: 'gate it again' };
    return { kind: 'review', why: `${train} is void: ${cause ?? 'it did not pass.'}`, advice };
  }
  const team = teamNamed(loop.config.teams, report.team) ?? null;
  const verdict = judgeRelease(loop, { step: 'merge', team, pulls: pullsOf(report) });
  const blocked = blockedMergeOf(loop, name);
  if (team && verdict.allowed && !blocked) return null;
  const why = `${train} passed the gate.${blocked ? ` Its merge was stopped: ${blocked}` : ''}`;
  const merge = { merge: `merge ${name} yourself; it is built again here, and its tree checked` };
  const isGrantEnough = team && !verdict.allowed && verdict.cause !== 'checks';
  const toTeam = { grant: `let ${report.team} merge ${name}` };
  const advice = isGrantEnough ? { ...toTeam, ...merge } : { ...merge, ...toTeam };
  return withDoubts(loop, pullsOf(report), { kind: 'merge', why, advice });
}

/** The item for a pull request that is not ready-for-owner, but where the owner's decision or review needs them. */
function stuckPull(loop: Loop, item: Item, task: Task): InboxItem | null {
  const unread = unreadableReview(loop, item);
  if (unread) {
    const advice = {
      snooze: '"loop next" asks that team to review again',
      review: 'approve its head yourself',
      fail: 'block it, with a reason',
    };
    return itemAbout(task, { kind: 'review', why: unread.why, advice });
  }
  const request = ownerChangeRequest(loop, item.number);
  const denial = denialOfDecision(loop, item.number);
  const isDecided = permissionsOf(loop).some(
    (permission) =>
      unfinishedPulls(loop, permission).includes(item.number) &&
      objectionsTo(loop, permission, item.number).length === 0,
  );
  if (request && (isDecided || !describeRequestedChanges(loop, item))) {
    const advice = { review: 'approve its head, which ends your request', decide: 'say what is still to do' };
    return itemAbout(task, { kind: 'review', why: `${request} ${lastWordOn(loop, item.number)}`.trim(), advice });
  }
  if (!isDecided || !denial || denial.cause === 'stopped') return null;
  const advice = { grant: 'let a team merge its present head', decide: 'comment as the owner' };
  return itemAbout(task, { kind: 'review', why: denial.reason, advice });
}

function criticalIssue(task: Task): InboxItem {
  const isWaiting = task.status === 'backlog';
  const advice = {
    ...(isWaiting && { promote: 'make it ready, so that a team takes it first' }),
    decide: 'tell the teams what to do',
    freeze: 'stop merges and deploys meanwhile',
    dismiss: 'you have seen it',
  };
  const why = `It is labelled severity:critical, and ${task.nativeStatus === 'unlabelled' ? 'has no state label' : `is ${task.nativeStatus}`}.`;
  return itemAbout(task, { kind: 'critical', why, advice, since: task.createdAt });
}

function stalledIssue({ config }: Loop, task: Task, stalledMinutes: number): InboxItem {
  const team = config.teams[task.agent === 'b' ? 'b' : 'a'];
  const advice = {
    snooze: 'the team may still be working',
    swap: 'hand it to the other team',
    fail: 'mark it blocked',
  };
  return { ...stalledItem({ ...task, agent: task.agent && team }, stalledMinutes, advice), agent: task.agent };
}

/** One item speaks for all the pull requests that a train holds. */
function longHold(loop: Loop, item: Item, task: Task, stalledMinutes: number): InboxItem | null {
  if (item !== itemsInTrain(loop)[0] || ageOf(item.updatedAt, loop.now) < stalledMinutes * MINUTE) return null;
  const why = `A train has held it for over ${stalledMinutes} minutes, and nothing else can merge.`;
  return itemAbout(task, { tier: 2, kind: 'held', why, advice: { release: 'if that train has died' } });
}

function withEvidence(loop: Loop, { number, author }: Item, found: InboxItem): InboxItem {
  const facts = Object.entries({ Author: author, ...evidenceFacts(loop, number) }).flatMap(([label, value]) =>
    value ? `**${label}** ${asMarkdownText(value)}` : [],
  );
  return { ...found, body: `${facts.join('  \n')}\n\n${found.body}`.trim() };
}

export function inboxOf(loop: Loop, tasks: readonly Task[], trains: Trains, stalledMinutes: number): InboxItem[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const open = loop.board.items.filter(isOpen);
  const inPulls = new Set(open.filter(({ isPull }) => isPull).flatMap(closedBy));
  const itemFor = (item: Item, task: Task) => {
    if (hasLabel(item, 'needs-owner')) return questionItem(loop, item, task);
    if (task.nativeStatus === 'ready-for-owner') return readyForOwnerItem(loop, item, task, trains);
    if (hasLabel(item, loop.config.labels.train)) return longHold(loop, item, task, stalledMinutes);
    if (item.isPull) return pullNumbered(loop.board, item.number) && stuckPull(loop, item, task);
    if (severityOf(item) === 'critical') return criticalIssue(task);
    // An issue is quiet while its work goes on in a pull request.
    const isQuiet = inPulls.has(item.number) || !isStalled(task, loop.now, stalledMinutes);
    return isQuiet ? null : stalledIssue(loop, task, stalledMinutes);
  };
  return open.flatMap((item) => {
    // What cannot be read has an item of its own. A question on it can still be answered.
    if (unreadableItems(loop.board).has(item.number) && !hasLabel(item, 'needs-owner')) return [];
    const task = byId.get(String(item.number));
    const found = [(task && itemFor(item, task)) ?? []].flat();
    return item.isPull ? found.map((each) => withEvidence(loop, item, each)) : found;
  });
}
