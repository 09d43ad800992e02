/** The loop in which every command that blocks for an answer waits. */
import { type FSWatcher, watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { SwarmError } from '../../../model/errors.ts';
import { SECOND } from '../../../model/time.ts';

export interface WaitOptions<Answer> {
  signal: AbortSignal;
  /** In seconds. Without it, the wait has no end but its answer. */
  timeout?: number;
  /** The files whose change may be the answer. Their folders are not watched, so other agents' writes cost nothing. */
  paths(): readonly string[];
  /** A file that is missing, or on a network mount, gives no events. So a look with no answer says when the next is due. */
  look(): Promise<{ answer: Answer } | { againInMs: number }>;
}

/** Long enough for a truncation and its write to be seen as one change. */
const GATHER_MS = 5;

/** Looks at once, and whenever one of the files changes, until there is an answer. Throws on a time-out or a signal. */
export async function waitUntil<Answer>({
  signal,
  timeout = Infinity,
  paths,
  look,
}: WaitOptions<Answer>): Promise<Answer> {
  const deadline = performance.now() + timeout * SECOND;
  const watchers = new Map<string, FSWatcher>();
  let alarm = new AbortController();
  const wake = () => alarm.abort();
  signal.addEventListener('abort', wake);
  try {
    while (!signal.aborted) {
      alarm = new AbortController();
      for (const path of paths()) watchOnce(watchers, path, wake);
      const found = await look();
      if ('answer' in found) return found.answer;
      const leftMs = deadline - performance.now();
      if (leftMs <= 0) throw new SwarmError('timeout', `No answer within ${timeout} s.`);
      await sleep(Math.min(found.againInMs, leftMs), null, { signal: alarm.signal }).catch(() => sleep(GATHER_MS));
    }
    throw new SwarmError('failed', 'The wait was interrupted.');
  } finally {
    signal.removeEventListener('abort', wake);
    for (const watcher of watchers.values()) watcher.close();
  }
}

/** A watch ends with its first event, because the file may have been replaced. */
function watchOnce(watchers: Map<string, FSWatcher>, path: string, wake: () => void): void {
  const onEvent = () => {
    watchers.get(path)?.close();
    watchers.delete(path);
    wake();
  };
  try {
    if (!watchers.has(path)) watchers.set(path, watch(path, onEvent).on('error', onEvent));
  } catch {
    // The file is missing, or the system has no watches left. The timed looks must do.
  }
}
