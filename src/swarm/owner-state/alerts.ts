/** Telling the owner of each new inbox item once, however many swarmtops are open. */
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import { errnoOf } from '../../model/errors.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import type { InboxItem, Problem, Snapshot, SourceInfo } from '../../model/snapshot.ts';
import { oneLine, printableJson, shorten } from '../../model/text.ts';
import { DAY, MINUTE } from '../../model/time.ts';
import { configProblem } from '../config/config.ts';
import { publishItem } from '../read/publish.ts';
import type { Swarm } from '../swarm.ts';
import { watchForSettledItems } from './forget-settled.ts';
import { itemKey } from './hidden-items.ts';

/** Each is claimed apart, so that a `watch`, which has no bell, does not take the dashboard's. */
const WAYS = ['shown', 'command'] as const;

const sourceMark = ({ host, kind, path }: SourceInfo) => fingerprint([host, kind, path]);

/**
 * Feed what it returns with each snapshot. An item is claimed by creating an empty file, which only one process
 * can do. The file goes when the item is settled, so the same failure a second time is news again.
 */
export function watchForNewItems(swarm: Swarm, onNew?: (items: InboxItem[]) => void): (snapshot: Snapshot) => void {
  const folder = join(swarm.context.stateFolder, 'alerts');
  const known = new Set<string>();
  const runCommand = commandQueue(swarm, folder);
  let sweepAt = swarm.context.now() + MINUTE;
  let forgetSettled = () => {};

  return ({ sources, inbox, problems }) => {
    const markOf = (item: InboxItem) => {
      const source = sources.find(({ id }) => id === item.source);
      return source && item.tier < 3 ? `${sourceMark(source)}-${itemKey(item, source)}` : undefined;
    };
    const shown = new Set(inbox);
    const present = new Set<string>();
    const news: InboxItem[] = [];
    for (const item of new Set([...inbox, ...swarm.wholeInbox])) {
      const mark = markOf(item);
      if (mark) present.add(mark);
      if (!mark || known.has(mark) || !shown.has(item)) continue;
      known.add(mark);
      if (onNew && claim(folder, `${mark}.shown`)) news.push(item);
      runCommand(item, mark);
    }

    // An item that is missing from a source which cannot be read has not been settled.
    const isBlind = ({ id, stale }: SourceInfo) =>
      stale || (!swarm.view(id)?.tasks.length && problems.some((at) => at.source === id && at.severity === 'error'));
    const current = new Set(sources.filter((source) => !isBlind(source)).map(sourceMark));
    const isSettled = (mark: string) => !present.has(mark) && current.has(mark.split('-')[0] ?? '');
    for (const mark of [...known].filter(isSettled)) {
      known.delete(mark);
      for (const way of WAYS) release(folder, `${mark}.${way}`);
    }
    if (swarm.context.now() >= sweepAt) {
      sweepAt = swarm.context.now() + 10 * MINUTE;
      sweep(folder, swarm.context.now(), (mark) =>
        isSettled(mark) ? MINUTE : present.has(mark) ? Infinity : 90 * DAY,
      );
    }
    if (news.length > 0) onNew?.(news);
    forgetSettled();
    forgetSettled = watchForSettledItems(swarm);
  };
}

/** Where nothing can be written, a second alert is better than none. */
function claim(folder: string, name: string): boolean {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch {}
  try {
    writeFileSync(join(folder, name), '', { flag: 'wx', mode: 0o600 });
    return true;
  } catch (error) {
    return errnoOf(error) !== 'EEXIST';
  }
}

function release(folder: string, name: string): void {
  try {
    rmSync(join(folder, name));
  } catch {}
}

/** Removes the claims of items that were settled while nobody watched. */
function sweep(folder: string, now: number, lifeOf: (mark: string) => number): void {
  try {
    for (const name of readdirSync(folder)) {
      const age = now - (tryStat(join(folder, name))?.mtimeMs ?? now);
      if (age > lifeOf(name.replace(/\..*/, ''))) release(folder, name);
    }
  } catch {}
}

/** One at a time, each claimed only as it starts: what a closing popup leaves is run by the next swarmtop. */
function commandQueue(swarm: Swarm, folder: string): (item: InboxItem, mark: string) => void {
  const { env, settings, run } = swarm.context;
  const { command } = settings.alerts;
  let queue = Promise.resolve();
  let failure: Problem | undefined;
  return (item, mark) => {
    if (!command) return;
    const input = `${printableJson(publishItem(swarm, item))}\n`;
    queue = queue.then(async () => {
      if (!claim(folder, `${mark}.command`)) return;
      const { code, ending, stderr } = await run('/bin/sh', ['-c', command], { input, timeoutMs: MINUTE });
      if (code === 0 && !failure) return;
      if (failure) swarm.problems.splice(swarm.problems.indexOf(failure), 1);
      const how = ending === 'timeout' ? 'ran for over a minute' : `exited with ${code ?? 'a signal'}`;
      const cause = [`it ${how} on ${item.ref}`, shorten(oneLine(stderr), 200)].filter(Boolean).join(': ');
      const remedy = 'It runs again for the next new item.';
      failure =
        code === 0 ? undefined : { ...configProblem(env, ['alerts', 'command'], cause), severity: 'warning', remedy };
      if (failure) swarm.problems.push(failure);
      swarm.changed();
    });
  };
}
