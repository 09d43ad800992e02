/** Watches the sources, and decides when to read them again. */

import { dirname } from 'node:path';
import { FolderWatcher } from '../../files/watch.ts';
import type { Inputs } from '../../model/action.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { SECOND } from '../../model/time.ts';
import { OWNER } from '../../model/vocabulary.ts';
import { hostCountKeeper } from '../owner-state/host-counts.ts';
import type { Swarm } from '../swarm.ts';
import type { OpenSource } from './open-source.ts';

/** Looking for new sources; reading again for what only time changes; checking the watcher's word. */
type Chore = 'discover' | 'age' | 'sweep';

/** In seconds. Ages are shown in minutes, so a swarm in which nothing happens needs a look only once in each. */
const LIVELY = { beat: 1, discover: 2, age: 15, sweep: 300 };
const CALM = { beat: 5, discover: 5, age: 60, sweep: 300 };
const CALM_AFTER = 20;

/** Says when the chores that no event asks for are due, and slows down while nothing happens. */
export class RefreshTimer {
  private seconds = 0;
  private lastChangeAt = 0;
  private isQuiet = false;
  private readonly doneAt: Record<Chore, number> = { discover: 0, age: 0, sweep: 0 };
  private timer: NodeJS.Timeout;
  private readonly unsubscribe: () => void;

  constructor(
    private readonly swarm: Swarm,
    private readonly watcher: Pick<FolderWatcher, 'needsPolling'>,
    private readonly onBeat: (due: Record<Chore, boolean>) => unknown,
  ) {
    this.unsubscribe = swarm.subscribe(() => {
      if (!this.isQuiet) this.lastChangeAt = this.seconds;
    });
    this.timer = this.after(LIVELY.beat);
  }

  /** For a change that this timer itself asked for, which must not quicken its pace. */
  quietly(change: () => void): void {
    this.isQuiet = true;
    change();
    this.isQuiet = false;
  }

  stop(): void {
    this.unsubscribe();
    clearTimeout(this.timer);
  }

  private after(seconds: number): NodeJS.Timeout {
    return setTimeout(() => {
      this.seconds += seconds;
      const pace = this.isCalm() ? CALM : LIVELY;
      const isDue = (chore: Chore) => {
        if (this.seconds - this.doneAt[chore] < pace[chore]) return false;
        this.doneAt[chore] = this.seconds;
        return true;
      };
      this.timer = this.after(pace.beat);
      this.onBeat({ discover: isDue('discover'), age: isDue('age'), sweep: isDue('sweep') });
    }, seconds * SECOND);
  }

  /** A fresh lock holds up a whole chat, so the moment that it goes stale is worth a closer watch. */
  private isCalm(): boolean {
    if (this.seconds - this.lastChangeAt < CALM_AFTER || this.watcher.needsPolling) return false;
    return this.swarm.snapshot.queues.every(({ locks }) => locks.every(({ stale }) => stale));
  }
}

/** Long enough for a truncation and its write to be seen as one change. */
const GATHER_MS = 4;
/** A key that arrives during a reading waits for it. So a reading is followed by a rest this many times as long. */
const REST_FACTOR = 20;
/** However slow the readings are, a change still shows within a second. */
const LONGEST_REST_MS = 700;

/** Keeps the swarm current, and hands over each new snapshot. Returns what stops it. */
export function watchSwarm(
  swarm: Swarm,
  onSnapshot: (snapshot: Snapshot) => void,
  schedule = (read: () => void) => read(),
): () => void {
  const started = new Map<OpenSource, (() => void) | undefined>();
  let watching = new Map<string, OpenSource[]>();
  let timer: NodeJS.Timeout | undefined;
  let restUntil = 0;
  let stopped = false;

  const keepHostCounts = hostCountKeeper(swarm);
  const affect = (folder: string, act: (reader: OpenSource['reader']) => void) => {
    const sources = watching.get(folder) ?? [];
    for (const { reader } of sources) act(reader);
    if (swarm.ownerState.folders.includes(folder)) act(swarm.ownerState.reader);
    swarm.changed(...sources);
  };
  const watcher = new FolderWatcher(
    {
      changed: (path) => affect(dirname(path), (reader) => reader.changed(path)),
      reset: (folder) => affect(folder, (reader) => reader.invalidate(folder)),
    },
    Boolean(swarm.context.env.SWARMTOP_POLL),
  );

  const follow = () => {
    for (const [open, stop] of started) {
      if (swarm.sources.includes(open)) continue;
      stop?.();
      started.delete(open);
    }
    watching = new Map(swarm.ownerState.folders.map((folder) => [folder, []]));
    for (const open of swarm.sources) {
      if (!started.has(open)) started.set(open, open.source.start?.(liveFor(swarm, open)));
      open.reader.trusted = watcher.reliable;
      for (const folder of open.source.folders()) watching.set(folder, [...(watching.get(folder) ?? []), open]);
    }
    swarm.ownerState.reader.trusted = watcher.reliable;
    watcher.keep(new Set(watching.keys()));
  };

  const refresh = () => {
    if (stopped) return;
    const start = performance.now();
    timer = undefined;
    onSnapshot(swarm.snapshot);
    keepHostCounts();
    restUntil = performance.now() + Math.min(LONGEST_REST_MS, (performance.now() - start) * REST_FACTOR);
    follow();
    const unsettled = swarm.sources.filter(({ reader }) => reader.unsettled);
    if (unsettled.length > 0) setTimeout(() => swarm.changed(...unsettled), 50).unref();
  };
  const unsubscribe = swarm.subscribe(() => {
    timer ??= setTimeout(() => schedule(refresh), Math.max(GATHER_MS, restUntil - performance.now()));
  });

  const refreshTimer = new RefreshTimer(swarm, watcher, async (due) => {
    if (due.sweep) for (const { reader } of [...swarm.sources, swarm.ownerState]) reader.invalidate();
    if (due.age || due.sweep || watcher.needsPolling) refreshTimer.quietly(() => swarm.changed(...swarm.sources));
    if (!due.discover) return;
    await swarm.rediscover();
    if (!stopped) follow();
  });

  swarm.isWatched = true;
  follow();
  swarm.changed();
  void swarm.connect(true);
  return () => {
    stopped = true;
    swarm.isWatched = false;
    unsubscribe();
    clearTimeout(timer);
    refreshTimer.stop();
    watcher.close();
    for (const host of swarm.hosts) host.close();
    for (const stop of started.values()) stop?.();
  };
}

/** An agent that has become idle gets the decisions that were waiting for it. */
async function lookAndDeliver(swarm: Swarm): Promise<void> {
  await swarm.lookAtAgents();
  const { readOnly, dryRun } = swarm.context;
  if (readOnly || dryRun || !swarm.ownerState.hasFollowUpToType) return;
  await (await import('../act/type-decision.ts')).typeWaitingFollowUps(swarm);
}

function liveFor(swarm: Swarm, open: OpenSource) {
  const actor = { name: OWNER, isOwner: true, isCertain: true };
  const silent = { signal: new AbortController().signal, output() {}, progress() {} };
  return {
    changed: () => swarm.changed(open),
    view: () => open.view,
    lookAtAgents: () => lookAndDeliver(swarm).catch(() => {}),
    perform: async (action: string, inputs: Inputs) =>
      (await import('../act/perform.ts')).perform(
        swarm,
        { action, source: open.id, target: null, inputs, actor },
        silent,
      ),
  };
}
