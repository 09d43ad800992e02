/** The scripted agents. Each looks at the snapshot once a beat, and makes one move at most. */
import type { Message, Snapshot, Task } from '../model/snapshot.ts';
import { OWNER } from '../model/vocabulary.ts';

/** Runs a command as an agent. Gives its JSON, or `null` if it was refused. */
export type RunAs = (as: string, ...args: string[]) => Promise<unknown>;

type Script = (snapshot: Snapshot, beat: number) => Promise<unknown> | undefined;

/** Counts the beats for which a task has been active in the same hands. */
function stopwatch(): (task: Task, beat: number) => number {
  const starts = new Map<string, { start: number; last: number }>();
  return (task, beat) => {
    const key = `${task.ref} ${task.agent}`;
    const known = starts.get(key);
    const start = known && beat - known.last <= 3 ? known.start : beat;
    starts.set(key, { start, last: beat });
    return beat - start;
  };
}

export function pondWorkersScript(runAs: RunAs): Script {
  const worked = stopwatch();
  return ({ tasks }, beat) => {
    const own = tasks.filter(({ source }) => source === 'pond');
    // The ranker has stalled, and stays so: its task moves only when the owner hands it on.
    const active = own.filter(({ status, agent }) => status === 'active' && agent !== 'ranker');
    const finished = active.filter((task) => worked(task, beat) >= 7)[0];
    if (finished?.agent) return runAs(finished.agent, 'task', 'complete', finished.ref);
    const free = ['indexer', 'prober'].find((name) => !active.some(({ agent }) => agent === name));
    const open = own.find(({ status }) => status === 'open');
    return free && open && beat % 4 === 3 ? runAs(free, 'task', 'claim', open.ref) : undefined;
  };
}

const QUESTIONS = ['Do refunds over $100 need your approval?', '优惠券可以和满减同时使用吗？'];

export function boardRolesScript(runAs: RunAs): Script {
  const questions = [...QUESTIONS];
  let nextAt = 0;
  const post = (from: string, to: string, type: string, summary: string, ...more: string[]) =>
    runAs(from, 'bbs', 'add', '--from', from, '--to', to, '--type', type, '--summary', summary, ...more);
  const ask = async (question: string) => {
    const reply = (await post('product', OWNER, 'question', question, '--wait')) as Message | null;
    if (reply) await post('product', 'dev', 'decision', `The owner says: ${reply.summary}`.slice(0, 200));
  };
  return ({ messages }, beat) => {
    const question = beat >= nextAt && !messages.some(({ to }) => to === OWNER) ? questions.shift() : undefined;
    if (question) {
      nextAt = beat + 20;
      return void ask(question);
    }
    const read = beat % 12 === 11 ? messages.find(({ to }) => to !== OWNER) : undefined;
    return read && runAs(read.to, 'bbs', 'done', read.ref);
  };
}

const REMARKS = [
  'Backups verified, and one restored to be sure.',
  'Disk use is at 61%. Nothing to do yet.',
  '索引已重建，所有分片正常。',
  'The slow query is the cart total. Adding an index.',
  'Certificates are good for another 70 days.',
];

/** They take turns once the owner has cleared nova's stale lock. */
export function chatMembersScript(runAs: RunAs): Script {
  let said = 0;
  return ({ queues: [queue] }, beat) =>
    queue?.turn && queue.locks.length === 0 && beat % 3 === 0
      ? runAs(queue.turn, 'chat', 'say', REMARKS[said++ % REMARKS.length] ?? '')
      : undefined;
}
