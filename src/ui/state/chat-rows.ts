import type { Queue } from '../../model/snapshot.ts';
import type { ListedRow } from './origins.ts';

export type ChatRow = ListedRow & { is: 'chat'; agent: string | null; queue: Queue } & (
    | { kind: 'turn' }
    | { kind: 'lock'; lock: Queue['locks'][number] }
    | { kind: 'entry'; entry: Queue['entries'][number] }
  );

/** Every queue's turn and locks, then the entries of them all, newest first. */
export function chatRows(queues: readonly Queue[]): ChatRow[] {
  const entries = queues.flatMap(entryRows).reverse();
  if (queues.length > 1) entries.sort((a, b) => Date.parse(b.entry.at ?? '0') - Date.parse(a.entry.at ?? '0'));
  return [...queues.flatMap(turnAndLocks), ...entries];
}

function turnAndLocks(queue: Queue): ChatRow[] {
  const { source } = queue;
  const locks = queue.locks.map(
    (lock): ChatRow => ({
      is: 'chat',
      kind: 'lock',
      ref: `${source}:${lock.agent}.lock`,
      source,
      agent: lock.agent,
      queue,
      lock,
    }),
  );
  return [{ is: 'chat', kind: 'turn', ref: `${source}:turn`, source, agent: queue.turn, queue }, ...locks];
}

/** An entry has no id, so it is named by its author, its time, and its place among those that share both. */
function entryRows(queue: Queue) {
  const { source } = queue;
  const counts = new Map<string, number>();
  return queue.entries.map((entry) => {
    const name = `${source}:${entry.author} ${entry.at}`;
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return {
      is: 'chat' as const,
      kind: 'entry' as const,
      ref: `${name} ${count}`,
      source,
      agent: entry.author,
      queue,
      entry,
    };
  });
}
