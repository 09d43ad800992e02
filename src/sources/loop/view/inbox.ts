import { isStalled, stalledItem } from '../../../model/inbox.ts';
import { isRefusal } from '../../../model/plan.ts';
import { newInboxItem } from '../../../model/records.ts';
import type { InboxItem, Task } from '../../../model/snapshot.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import { ageOf, MINUTE } from '../../../model/time.ts';
import { teamNamed } from '../config/config.ts';
import type { Item } from '../forge/forge.ts';
import { authorise } from '../rules/authority.ts';
import { closedBy, has, hashes, isOpen, type Loop } from '../rules/board.ts';
import { fieldOf } from '../rules/comments.ts';
import { reviewGap } from '../rules/reviews.ts';
import { heldByTrain } from '../rules/stops.ts';
import { type PostedReport, pullsOf, reportOn } from '../rules/train-reports.ts';
import type { WaitingTrain } from './details.ts';
import { lastReport } from './tasks.ts';

type Particulars = Pick<InboxItem, 'kind' | 'why' | 'advice'> & Partial<InboxItem>;

function decision(task: Task, particulars: Particulars): InboxItem {
  const { id: subject, title, agent, path, body, updatedAt: since } = task;
  const options = Object.keys(particulars.advice);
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
    ...particulars,
  });
}

function question(loop: Loop, item: Item, task: Task): InboxItem {
  const report = lastReport(loop, item, 'needs-owner');
  const field = (name: string) => report && fieldOf(report, name);
  const recommendation = field('Recommendation');
  const parts = ['Options', 'Recommendation', 'Deadline'].flatMap((name) =>
    field(name) ? `${name}: ${field(name)}` : [],
  );
  const observed =
    task.reason ?? (shorten(oneLine(item.body), 300) || 'It has the needs-owner label, and nobody has said why.');
  return decision(task, {
    kind: 'asks',
    why: [observed, ...parts].map((part) => (/[.?!。？！]$/.test(part) ? part : `${part}.`)).join(' '),
    advice: {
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

function finished(loop: Loop, item: Item, task: Task, trains: Trains): InboxItem | [] {
  if (!item.isPull) {
    const advice = { complete: 'close it', decide: 'say what is still to do' };
    return decision(task, { kind: 'review', why: 'The team has handed this issue to you.', advice });
  }
  const review = lastReport(loop, item, 'review-approved');
  const common = { stops: closedBy(item).map(String), since: review?.createdAt ?? task.updatedAt };
  const always = { decide: 'comment as the owner', fail: 'block it, with a reason' };
  const gap = reviewGap(loop, item);
  if (gap) {
    const advice = { review: 'or leave that to the other team', ...always };
    return decision(task, { ...common, kind: 'review', why: `${gap} No train will take it as it is.`, advice });
  }
  const reviewed = review ? `${review.team} reviewed it (${review.context}).` : 'It is labelled ready-for-owner.';
  const entry = (kind: 'merge' | 'review', gate: string, advice: Record<string, string>) =>
    decision(task, { ...common, kind, why: `${reviewed} ${gate}`, advice: { ...advice, ...always, ...advice } });
  const grant = 'let a team merge it';
  const own = trains.own.find(({ pulls }) => pulls.includes(item.number));
  if (own) {
    const advice = { merge: `${own.name} passed the gate`, grant };
    return entry('merge', `${own.name} (${hashes(own.pulls)}) passed the gate.`, advice);
  }
  const report = reportOn(trains.reported, item.number);
  if (!report) return entry('review', 'No train has gated it yet.', { train: 'gate it before it merges', grant });
  const { name, result, cause, cars } = report;
  const train = `${report.team}'s ${name}`;
  if (result !== 'passed') {
    const advice = { fail: 'send it back to its team', train: 'gate it again' };
    return entry('review', `${train} (${hashes(cars)}) is void: ${cause ?? 'it did not pass.'}`, advice);
  }
  const [passed, again] = [`${train} (${hashes(cars)}) passed the gate.`, 'build it again here, to merge it yourself'];
  const team = teamNamed(loop.config.teams, report.team);
  if (!team) return entry('review', passed, { train: again, grant });
  // Once it is allowed, it waits for the team.
  const theirs = { name, pulls: pullsOf(report), builtAt: Date.parse(report.createdAt) };
  if (!isRefusal(authorise(loop, { step: 'merge', team, pulls: theirs.pulls, trains: [theirs] }))) return [];
  return entry('merge', passed, { grant: `let ${report.team} merge ${name}, which is in its clone`, train: again });
}

export function inboxOf(loop: Loop, tasks: readonly Task[], trains: Trains, stalledMinutes: number): InboxItem[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const open = loop.board.items.filter(isOpen);
  const inPulls = new Set(open.filter(({ isPull }) => isPull).flatMap(closedBy));
  const [firstHeld] = heldByTrain(loop);
  return open.flatMap((item) => {
    const task = byId.get(String(item.number));
    if (!task) return [];
    if (has(item, 'needs-owner')) return question(loop, item, task);
    if (task.nativeStatus === 'ready-for-owner') return finished(loop, item, task, trains);
    if (item === firstHeld && ageOf(item.updatedAt, loop.now) >= stalledMinutes * MINUTE) {
      const why = `A train has held it for over ${stalledMinutes} minutes, and nothing else can merge.`;
      return decision(task, { tier: 2, kind: 'held', why, advice: { release: 'if that train has died' } });
    }
    // An issue is quiet while its work goes on in a pull request.
    if (item.isPull || inPulls.has(item.number) || !isStalled(task, loop.now, stalledMinutes)) return [];
    const team = loop.config.teams[task.agent === 'b' ? 'b' : 'a'];
    const advice = {
      snooze: 'the team may still be working',
      swap: 'hand it to the other team',
      fail: 'mark it blocked',
    };
    return { ...stalledItem({ ...task, agent: task.agent && team }, stalledMinutes, advice), agent: task.agent };
  });
}
