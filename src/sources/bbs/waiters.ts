/** Who is in `bbs add --wait` now. Each keeps a hidden mark beside the board, where any account can see it. */

import { randomUUID } from 'node:crypto';
import { readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { readBytes } from '../../files/read-bytes.ts';
import { tryStat } from '../../files/try-stat.ts';
import { causeOf, SwarmError } from '../../model/errors.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { isRecord } from '../../model/json-value.ts';
import { SECOND } from '../../model/time.ts';
import { isRunning } from '../../programs/is-running.ts';
import type { Content } from './board.ts';

const PREFIX = '.swarmtop-wait-';
const BEAT_MS = 5 * SECOND;
/** A process on another machine can only be judged by its beat. */
const DEAD_MS = 6 * BEAT_MS;

export interface Waiter {
  /** The `contentKey` of its message. */
  key: string;
  /** `null` until the message is on the board. */
  id: string | null;
}

export const contentKey = ({ from, to, type, summary }: Content): string => fingerprint([from, to, type, summary]);

/** The mark exists before the message does, so that no reply can come between the two. */
export function markWaiter(folder: string, key: string): { posted(id: string): void; remove(): void } {
  const path = join(folder, `${PREFIX}${key}-${randomUUID().slice(0, 8)}`);
  const mark = { version: 1, pid: process.pid, host: hostname(), key };
  let text = JSON.stringify({ ...mark, id: null });
  try {
    writeFileSync(path, text, { flag: 'wx' });
  } catch (error) {
    throw new SwarmError('failed', `${folder}: ${causeOf(error)}. Nothing was written.`);
  }
  // The text only grows, so writing over it never leaves the mark empty.
  const renew = (act: () => void) => {
    try {
      if (tryStat(path)) act();
      else writeFileSync(path, text, { flag: 'wx' });
    } catch {}
  };
  const beat = setInterval(() => renew(() => utimesSync(path, new Date(), new Date())), BEAT_MS).unref();
  return {
    posted(id) {
      text = JSON.stringify({ ...mark, id }).padEnd(text.length);
      renew(() => writeFileSync(path, text, { flag: 'r+' }));
    },
    remove() {
      clearInterval(beat);
      rmSync(path, { force: true });
    },
  };
}

const marksIn = (folder: string, names: readonly string[] = readdirSync(folder)) =>
  names.filter((name) => name.startsWith(PREFIX)).map((name) => join(folder, name));

export const liveWaiters = (folder: string, names?: readonly string[]): Waiter[] =>
  marksIn(folder, names).flatMap((path) => {
    const waiter = waiterAt(path);
    return typeof waiter === 'string' ? [] : waiter;
  });

export const waitsFor = (waiters: readonly Waiter[], message: Content & { id: string }): boolean =>
  waiters.some(({ key, id }) => key === contentKey(message) && (id === null || id === message.id));

/** Removes the marks of waiters that were killed. One that cannot be removed does no harm. */
export function sweepWaiters(folder: string): void {
  try {
    for (const path of marksIn(folder)) if (waiterAt(path) === 'dead') rmSync(path, { force: true });
  } catch {}
}

function waiterAt(path: string): Waiter | 'dead' | 'unreadable' {
  if (Date.now() - (tryStat(path)?.mtimeMs ?? 0) > DEAD_MS) return 'dead';
  try {
    const mark: unknown = JSON.parse(readBytes(path, 4096)?.toString() ?? '');
    if (!isRecord(mark) || typeof mark.pid !== 'number' || mark.pid < 1) return 'unreadable';
    if (mark.host === hostname() && !isRunning(mark.pid)) return 'dead';
    return { key: String(mark.key), id: typeof mark.id === 'string' ? mark.id : null };
  } catch {
    return 'unreadable';
  }
}
