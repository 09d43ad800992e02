import { isStalled, stalledItem } from '../../../model/inbox.ts';
import { newInboxItem } from '../../../model/records.ts';
import type { InboxItem, Task } from '../../../model/snapshot.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import { ageOf, MINUTE } from '../../../model/time.ts';
import type { Item } from '../forge/forge.ts';
import { closedBy, has, hashes, isOpen, type Loop } from '../rules/board.ts';
import { fieldOf } from '../rules/comments.ts';
import { heldByTrain } from '../rules/stops.ts';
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

function finished(loop: Loop, item: Item, task: Task, trains: readonly WaitingTrain[]): InboxItem {
  if (!item.isPull) {
    const advice = { complete: 'close it', decide: 'say what is still to do' };
    return decision(task, { kind: 'review', why: 'The team has handed this issue to you.', advice });
  }
  const train = trains.find(({ pulls }) => pulls.includes(item.number));
  const review = lastReport(loop, item, 'review-approved');
  const reviewed = review ? `${review.team} reviewed it (${review.context}).` : 'It is labelled ready-for-owner.';
  const others = { grant: 'let a team merge it', decide: 'comment as the owner', fail: 'block it, with a reason' };
  return decision(task, {
    kind: train ? 'merge' : 'review',
    why: `${reviewed} ${train ? `${train.name} (${hashes(train.pulls)}) passed the gate.` : 'No train has gated it yet.'}`,
    advice: {
      ...(train ? { merge: `${train.name} passed the gate` } : { train: 'gate it before it merges' }),
      ...others,
    },
    stops: closedBy(item).map(String),
    since: review?.createdAt ?? task.updatedAt,
  });
}

export function inboxOf(
  loop: Loop,
  tasks: readonly Task[],
  trains: readonly WaitingTrain[],
  stalledMinutes: number,
): InboxItem[] {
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
