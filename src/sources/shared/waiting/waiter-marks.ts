/** A hidden file by which a waiter shows itself to every account and machine that can see the source's folder. */
import { randomUUID } from 'node:crypto';
import { closeSync, constants, openSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { FreshFiles, UnreadableFile } from '../../../files/fresh.ts';
import { excludeOwnFiles } from '../../../files/git-repository.ts';
import { readRange } from '../../../files/read-bytes.ts';
import type { Parser } from '../../../files/reader.ts';
import { StateStore } from '../../../files/state-store.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { createFile, tryRemove } from '../../../files/write-file.ts';
import { SECOND } from '../../../model/time.ts';
import { isRunning } from '../../../programs/recorded-process.ts';

const PREFIX = '.swarmtop-wait-';
const MOST_BYTES = 256 * 1024;
const BEAT_MS = 5 * SECOND;
/** A waiter on another machine counts as dead once it has not touched its mark for this long. */
const DEAD_MS = 6 * BEAT_MS;
/** A waiter looks every few seconds, and may then have to wait for the lock. */
export const DELIVERY_PATIENCE_MS = 10 * SECOND;

const markSchema = z.lazy(() =>
  z.object({
    pid: z.int().check(z.positive()),
    host: z.optional(z.string()),
    /** A fingerprint of the question. */
    key: z.string(),
    /** The question's id; `null` until it is in the files. */
    id: z.nullable(z.string()),
    /** Set while the question is missing from the files: a copy of it, in its source's own form. */
    missing: z.optional(z.unknown()),
    /** Set just before the mark is removed, if the waiter has printed its answer. */
    told: z.optional(z.literal(true)),
  }),
);

export type MarkFields = Omit<z.infer<typeof markSchema>, 'pid' | 'host'>;
export type LiveMark = MarkFields & { path: string };

/** It writes its own file, because the store's are private and are replaced whole, which a listener would not see. */
export class WaiterMark {
  private path: string | undefined;
  private text = '';
  private beat: NodeJS.Timeout | undefined;

  constructor(private readonly folder: string) {}

  /** Creates the mark, or changes it. Throws if it cannot be written. */
  write(fields: MarkFields): void {
    // The text only grows, so writing over it never leaves the mark empty.
    this.text = JSON.stringify({ version: 1, pid: process.pid, host: hostname(), ...fields }).padEnd(this.text.length);
    this.beat ??= setInterval(() => this.renew(), BEAT_MS).unref();
    if (this.path && tryStat(this.path)) writeFileSync(this.path, this.text, { flag: 'r+' });
    else this.create();
  }

  remove(): void {
    clearInterval(this.beat);
    this.beat = undefined;
    if (this.path) tryRemove(this.path);
  }

  /** The name is new each time, so that it can never collide with a copy that a stash brings back. */
  private create(): void {
    excludeOwnFiles(this.folder);
    this.path = join(this.folder, PREFIX + randomUUID().slice(0, 13));
    createFile(this.path, this.text);
  }

  private renew(): void {
    try {
      if (this.path && tryStat(this.path)) utimesSync(this.path, new Date(), new Date());
      else this.create();
    } catch {
      // Git may have removed the folder for now. The next beat tries again.
    }
  }
}

function readMark(path: string): LiveMark | 'dead' | 'unreadable' {
  if (Math.abs(Date.now() - (tryStat(path)?.mtimeMs ?? 0)) > DEAD_MS) return 'dead';
  const mark = new StateStore(dirname(path), markSchema, MOST_BYTES, '').read(basename(path));
  if (!mark) return 'unreadable';
  return mark.host === hostname() && !isRunning(mark.pid) ? 'dead' : { ...mark, path };
}

const namesIn = (folder: string) => (tryStat(folder) ? readdirSync(folder) : []);

const markPaths = (folder: string, names: readonly string[]) =>
  names.filter((name) => name.startsWith(PREFIX)).map((name) => join(folder, name));

export const liveMarks = (folder: string, names: readonly string[] = namesIn(folder)): LiveMark[] =>
  markPaths(folder, names)
    .map(readMark)
    .filter((mark) => typeof mark !== 'string');

/** Removes the marks of waiters that were killed. One that cannot be removed does no harm. */
export function removeDeadMarks(folder: string): void {
  try {
    for (const path of markPaths(folder, namesIn(folder))) if (readMark(path) === 'dead') tryRemove(path);
  } catch {}
}

/**
 * Lets whoever gives an answer learn whether a waiter printed it. It holds the marks open, so that it can still read
 * `told` after the waiter has removed its mark. Create it before the answer is written.
 */
export class DeliveryListener {
  private readonly open = new Map<string, number>();

  listenTo(marks: readonly LiveMark[]): void {
    for (const { path } of marks) {
      try {
        if (!this.open.has(path)) this.open.set(path, openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
      } catch {
        // That waiter has just ended.
      }
    }
  }

  get hasWaiters(): boolean {
    return this.open.size > 0;
  }

  async wasTold(signal: AbortSignal): Promise<boolean> {
    for (const deadline = performance.now() + DELIVERY_PATIENCE_MS; ; await sleep(25)) {
      const isAnyWaiting = [...this.open.keys()].some((path) => readMark(path) !== 'dead');
      const isTold = [...this.open.values()].some((fd) => readRange(fd, 0, MOST_BYTES).includes('"told":true'));
      // A waiter that has printed its answer ends at once. Waiting for that leaves the folder tidy.
      if (!isAnyWaiting || signal.aborted || performance.now() > deadline) return isTold;
    }
  }

  close(): void {
    for (const fd of this.open.values()) closeSync(fd);
    this.open.clear();
  }
}

/** A file's value: `null` if it is missing, and undefined if it cannot be read now, as with half a save or a conflict. */
export function peek<Value>(path: string, parse: Parser<Value>): Value | null | undefined {
  try {
    return new FreshFiles().parse(path, parse);
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}
