/** Alerts the owner to each new inbox item once, however many swarmtops are open. */

import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import { errnoOf } from '../../model/errors.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { maskSecrets, maskSecretsIn } from '../../model/secrets.ts';
import type { InboxItem, Problem, Snapshot, SourceInfo, View } from '../../model/snapshot.ts';
import { oneLine, printableJson, shorten } from '../../model/text.ts';
import { DAY, MINUTE, SECOND } from '../../model/time.ts';
import type { RunResult } from '../../programs/child-process.ts';
import type { Environment } from '../../programs/run.ts';
import { configProblem } from '../config/config.ts';
import { publishItem } from '../read/publish.ts';
import type { Swarm } from '../swarm.ts';
import { watchForSettledItems } from './forget-settled.ts';
import { itemKey } from './hidden-items.ts';

/**
 * The bell and the alert command are claimed separately, so that `watch`, which has no bell, leaves that to a
 * dashboard.
 */
const ALERT_KINDS = ['shown', 'command'] as const;
const SWEEP_EVERY_MS = 10 * MINUTE;
/** A running agent's item can be missing for a moment, while its pane is drawn again or to a slower swarmtop. */
const FLICKER_MS = 10 * SECOND;
/** A request is first known from a record, then from its screen, then from its program, and has a new id each time. */
const SETTLE_MS = 1.5 * SECOND;
/** An answer that was this old when swarmtop started is no news. */
const OLD_ANSWER_MS = 10 * MINUTE;

const sourceMark = ({ host, kind, path }: SourceInfo) => fingerprint([host, kind, path]);

/** The name of each item's claim file. A follow-up raises no alert, and so has none. */
function marksOf(items: readonly InboxItem[], sources: readonly SourceInfo[]): Map<InboxItem, string> {
  const marked = items.flatMap((item): [InboxItem, string][] => {
    const source = item.tier < 3 && sources.find(({ id }) => id === item.source);
    return source ? [[item, `${sourceMark(source)}-${alertKey(item, source)}`]] : [];
  });
  return new Map(marked);
}

const alertKey = (item: InboxItem, source: SourceInfo) =>
  item.occurrence ? fingerprint([item.kind, item.occurrence]) : itemKey(item, source);

/** An item in one plain line, which says where it is. */
function alertText({ kind, title, project, source }: InboxItem, sources: readonly SourceInfo[]): string {
  const host = sources.find(({ id }) => id === source)?.host;
  const where = [project && !title.includes(project) && `in ${project}`, host && `on ${host}`]
    .filter(Boolean)
    .join(' ');
  return `${kind}: ${shorten(oneLine(maskSecrets(title)), 240)}${where && `, ${oneLine(where)}`}`;
}

/**
 * Gives a function to call with each snapshot. An item's alert is claimed by creating an empty file, which only one
 * process can do. The file is removed when the item is settled, so the same failure a second time alerts again.
 */
export function watchForNewItems(swarm: Swarm, onNew?: (items: InboxItem[]) => void): (snapshot: Snapshot) => void {
  const folder = join(swarm.context.stateFolder, 'alerts');
  const { now, settings } = swarm.context;
  const waitMs = settings.alerts.afterMinutes * MINUTE;
  const startedAt = now();
  /** The items that this swarmtop has seen, by their marks. */
  const known = new Map<string, { dueAt: number; isHandled: boolean; graceMs: number; missingSince?: number }>();
  const runCommand = commandQueue(swarm, folder, (mark) => known.has(mark));
  let sweepAt = startedAt + MINUTE;
  let forgetSettled = () => {};
  let timer: NodeJS.Timeout | undefined;

  const releaseAll = (mark: string) => {
    for (const kind of ALERT_KINDS) release(folder, `${mark}.${kind}`);
  };
  const releaseSettled = (snapshot: Snapshot, present: ReadonlySet<string>) => {
    const readable = readableSourceMarks(swarm, snapshot);
    const isSettled = (mark: string) => !present.has(mark) && readable.has(mark.split('-')[0] ?? '');
    for (const [mark, entry] of known) {
      const missingMs = now() - (entry.missingSince ?? now());
      entry.missingSince = isSettled(mark) ? now() - missingMs : undefined;
      if (missingMs < entry.graceMs || (entry.graceMs === 0 && !isSettled(mark))) continue;
      known.delete(mark);
      releaseAll(mark);
    }
    if (now() < sweepAt) return;
    sweepAt = now() + SWEEP_EVERY_MS;
    const unsettledLife = (mark: string) =>
      present.has(mark) || known.has(mark) ? Number.POSITIVE_INFINITY : 90 * DAY;
    sweep(folder, now(), (mark) => (isSettled(mark) && !known.has(mark) ? MINUTE : unsettledLife(mark)));
  };

  const isDue = (item: InboxItem, mark: string) => {
    const since = Math.min(now(), Date.parse(item.since ?? '') || now());
    const entry = known.get(mark) ?? {
      dueAt: waitMs > 0 || item.request ? since + Math.max(waitMs, SETTLE_MS) : 0,
      isHandled: item.kind === 'finished' && since + waitMs < startedAt - OLD_ANSWER_MS,
      graceMs: item.occurrence ? FLICKER_MS : 0,
    };
    known.set(mark, entry);
    if (entry.isHandled || now() < entry.dueAt) return false;
    entry.isHandled = true;
    return true;
  };

  return (snapshot) => {
    const marks = marksOf([...new Set([...snapshot.inbox, ...swarm.wholeInbox])], snapshot.sources);
    releaseSettled(snapshot, new Set(marks.values()));
    const news = snapshot.inbox.filter((item) => {
      const mark = marks.get(item);
      if (!mark || !isDue(item, mark)) return false;
      runCommand(item, mark, alertText(item, snapshot.sources));
      return onNew && claim(folder, `${mark}.shown`);
    });
    if (news.length > 0) onNew?.(news);
    clearTimeout(timer);
    const waits = [...known.values()].map(({ dueAt }) => dueAt - now()).filter((ms) => ms > 0);
    if (waits.length > 0) timer = setTimeout(() => swarm.changed(), Math.min(DAY, ...waits)).unref();
    forgetSettled();
    forgetSettled = watchForSettledItems(swarm);
  };
}

/** An item that is missing from a source which cannot be read has not been settled. */
function readableSourceMarks(swarm: Swarm, { sources }: Snapshot): Set<string> {
  const isUnreadable = ({ source, tasks, problems }: View) =>
    source.stale !== null || (tasks.length === 0 && problems.some(({ severity }) => severity === 'error'));
  // A source that is always open leaves the snapshot with its last item.
  const isWatched = (view: View) =>
    sources.some(({ id }) => id === view.source.id) || view.agents.length + view.inbox.length + view.tasks.length === 0;
  return new Set(
    swarm.allViews.filter((view) => isWatched(view) && !isUnreadable(view)).map(({ source }) => sourceMark(source)),
  );
}

/**
 * Whether this process is the first to claim an alert. If no file can be written it says yes, so the alert is not
 * lost.
 */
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

/**
 * Runs the alert command for one item at a time. Each is claimed as it starts, so the next swarmtop runs what is left.
 */
function commandQueue(swarm: Swarm, folder: string, isUnsettled: (mark: string) => boolean) {
  const { env, settings, run } = swarm.context;
  const { command } = settings.alerts;
  let queue = Promise.resolve();
  let failure: Problem | undefined;
  /** Only the latest run's failure is shown. */
  const showFailure = (latest: Problem | undefined) => {
    if (!failure && !latest) return;
    if (failure) swarm.problems.splice(swarm.problems.indexOf(failure), 1);
    if (latest) swarm.problems.push(latest);
    failure = latest;
    swarm.changed();
  };
  return (item: InboxItem, mark: string, text: string) => {
    if (!command) return;
    const input = `${printableJson({ ...maskSecretsIn(publishItem(swarm, item)), text })}\n`;
    queue = queue.then(async () => {
      if (!isUnsettled(mark) || !claim(folder, `${mark}.command`)) return;
      const result = await run('/bin/sh', ['-c', command], { input, env: { SWARMTOP_ALERT: text }, timeoutMs: MINUTE });
      showFailure(result.code === 0 ? undefined : commandProblem(env, item, result));
    });
  };
}

function commandProblem(env: Environment, { ref }: InboxItem, { code, ending, stderr }: RunResult): Problem {
  const how = ending === 'timeout' ? 'ran for over a minute' : `exited with ${code ?? 'a signal'}`;
  const cause = [`it ${how} on ${ref}`, shorten(oneLine(stderr), 200)].filter(Boolean).join(': ');
  const remedy = 'It runs again for the next new item.';
  return { ...configProblem(env, ['alerts', 'command'], cause), severity: 'warning', remedy };
}
