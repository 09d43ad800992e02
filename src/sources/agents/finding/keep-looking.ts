/** Decides when a dashboard or `watch` looks at the agents. A change to a record or a transcript is the cue. */
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { FSWatcher } from 'chokidar';
import { SECOND } from '../../../model/time.ts';
import type { RunningAgent } from '../running-agent.ts';
import type { AgentTracker } from './tracker.ts';

/** A program writes several files or lines for one change of state, and draws its screen at about the same time. */
const GATHER_MS = 30;
/** A look is followed by a rest this many times as long, so that a busy swarm cannot take a whole core. */
const REST_FACTOR = 4;
const LONGEST_REST_MS = 500;
/** A poll that is only a precaution comes this many times as long after a look as the look took, so large swarms get fewer. */
const POLL_FACTOR = 200;
/** After a call is written, its pane is checked for a dialog this long afterwards, and again, until the call has run. */
const GLANCE_AFTER_MS = [80, 400, 1200];
/** A glance starts a process, and one serves all the panes that are due. */
const GLANCE_GAP_MS = 160;

/**
 * Polling finds new agents, and whatever no file tells of. It is frequent only for an agent whose screen is all that
 * there is to go by, and for one that has just changed, because its screen may be behind its record.
 */
function pauseAfterLook(agents: readonly RunningAgent[], isWatching: boolean, lookMs: number): number {
  const live = agents.filter(({ ended }) => !ended);
  if (live.length === 0) return 5 * SECOND;
  const isUnread = ({ status, since }: RunningAgent) =>
    status.state === 'asking' && !status.request && Math.abs(Date.now() - (since ?? 0)) < SECOND;
  if (live.some(isUnread)) return 0.1 * SECOND;
  const hasCue = ({ reports, transcript }: RunningAgent) => reports.length > 0 || transcript?.conversation;
  const isAnyWorking = live.some(({ status }) => status.state === 'working');
  const [shortest, longest] = isAnyWorking ? [1.25 * SECOND, 2.5 * SECOND] : [1.6 * SECOND, 5 * SECOND];
  if (!isWatching) return shortest;
  return live.every(hasCue) ? longest : Math.min(Math.max(shortest, lookMs * POLL_FACTOR), longest);
}

/** A program that reports its state gives the cues by that. Its transcript is watched only while it may be behind. */
const needsWatch = ({ report, status, transcript }: RunningAgent): boolean =>
  !report || (status.state !== 'working' && transcript?.conversation?.isMidTurn === true);

export interface Looking {
  /** Call it when a look has found a change. An action looks too, and may find an agent that it has just started. */
  followAgents(): void;
  stop(): void;
}

export function keepLooking(tracker: AgentTracker, lookAtAgents: () => Promise<void>, canWatch: boolean): Looking {
  const loop = new LookLoop(tracker, lookAtAgents, canWatch);
  const stops = tracker.channels.map((channel) => channel.start?.(() => loop.lookIn(GATHER_MS)));
  loop.lookIn(0);
  return {
    followAgents: () => void loop.followAgents(),
    stop() {
      loop.stop();
      for (const stop of stops) stop?.();
    },
  };
}

class LookLoop {
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Number.POSITIVE_INFINITY;
  private restUntil = 0;
  private lookMs = 0;
  private isLooking = false;
  private isStopped = false;
  private watcher: FSWatcher | undefined;
  /** The folders of the records, and the transcripts with the agents that each may belong to. */
  private watched = new Map<string, RunningAgent[]>();
  /** chokidar hands each event to every file that it watches in that folder, so it is given the folders alone. */
  private folders = new Set<string>();
  /** The times at which to glance at the pane of each agent. */
  private readonly glances = new Map<string, number[]>();
  private glanceTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly tracker: AgentTracker,
    private readonly lookAtAgents: () => Promise<void>,
    private canWatch: boolean,
  ) {}

  /** It only ever brings the next look forward, so a stream of changes cannot put it off. */
  lookIn(delayMs: number): void {
    this.dueAt = Math.min(this.dueAt, performance.now() + delayMs);
    if (this.isLooking || this.isStopped) return;
    clearTimeout(this.timer);
    const waitMs = Math.max(this.dueAt, this.restUntil) - performance.now();
    this.timer = setTimeout(() => void this.look(), Math.max(0, waitMs)).unref();
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
    clearTimeout(this.glanceTimer);
    void this.watcher?.close();
  }

  private async look(): Promise<void> {
    this.isLooking = true;
    this.dueAt = Number.POSITIVE_INFINITY;
    const before = process.cpuUsage();
    await this.lookAtAgents();
    const { user, system } = process.cpuUsage(before);
    this.lookMs = (user + system) / 1000;
    this.restUntil = performance.now() + Math.min(this.lookMs * REST_FACTOR, LONGEST_REST_MS);
    this.isLooking = false;
    await this.followAgents();
  }

  /** Fits the watched files and the next poll to the agents as they are now. A look that is under way ends with this. */
  async followAgents(): Promise<void> {
    if (this.isLooking || this.isStopped) return;
    this.lookIn(pauseAfterLook(this.tracker.agents, this.canWatch, this.lookMs));
    if (this.canWatch) await this.watch();
  }

  private async watch(): Promise<void> {
    const { agents, channels, transcripts } = this.tracker;
    const folders = channels.flatMap(({ folders = [] }) => folders.filter((folder) => existsSync(folder)));
    const wanted = new Map(folders.map((folder): [string, RunningAgent[]] => [folder, []]));
    for (const agent of agents.filter(needsWatch))
      for (const { path, conversation } of transcripts.filesOf(agent.identity))
        if (conversation) wanted.set(path, [...(wanted.get(path) ?? []), agent]);
    const added = [...wanted.keys()].filter((path) => !this.watched.has(path));
    const before = this.folders;
    this.watched = wanted;
    this.folders = new Set([...wanted].map(([path, owners]) => (owners.length > 0 ? dirname(path) : path)));
    this.watcher?.unwatch([...before].filter((folder) => !this.folders.has(folder)));
    if (added.length === 0) return;
    const { FSWatcher } = await import('chokidar');
    if (this.isStopped) return;
    const ignored = (path: string) =>
      !(this.folders.has(path) || this.watched.has(path) || this.watched.has(dirname(path)));
    this.watcher ??= new FSWatcher({ ignoreInitial: true, depth: 0, atomic: false, ignored })
      .on('all', (_event, path) => this.changed(path))
      .on('error', () => {
        this.canWatch = false;
      });
    this.watcher.add([...this.folders].filter((folder) => !before.has(folder)));
    // What was written between the look and the start of the watch raises no event.
    setTimeout(() => {
      for (const path of added) if (this.fileAt(path)?.update() ?? true) this.changed(path);
    }, 0.1 * SECOND).unref();
  }

  private fileAt(path: string) {
    const [agent] = this.watched.get(path) ?? [];
    return agent && this.tracker.transcripts.filesOf(agent.identity).find((file) => file.path === path);
  }

  private changed(path: string): void {
    const agents = this.watched.get(path) ?? [];
    const file = this.fileAt(path);
    if (!file) return this.lookIn(GATHER_MS);
    file.update();
    // While it goes on working, its steps can wait for the next poll. Only a dialog cannot.
    const isSteady = file.conversation?.isMidTurn && agents.some(({ status }) => status.state === 'working');
    if (!isSteady) {
      // The screen may be drawn after the line is written.
      setTimeout(() => this.lookIn(0), 0.4 * SECOND).unref();
      return this.lookIn(GATHER_MS);
    }
    const times = GLANCE_AFTER_MS.map((delay) => performance.now() + delay);
    for (const { identity } of agents) this.glances.set(identity, times);
    this.glanceTimer ??= setTimeout(() => void this.glance(), GLANCE_AFTER_MS[0]).unref();
  }

  /** The identities of the agents to glance at now. One whose first time has not come yet goes along, as that costs little. */
  private takeDueGlances(): Set<string> {
    const now = performance.now();
    const due: string[] = [];
    const early: string[] = [];
    for (const [identity, times] of this.glances) {
      const hasCall = this.tracker.transcripts
        .filesOf(identity)
        .some(({ conversation }) => conversation?.openCalls.size);
      const later = times.filter((time) => time > now + 1);
      if (hasCall && later.length < times.length) due.push(identity);
      if (hasCall && later.length === GLANCE_AFTER_MS.length) early.push(identity);
      if (hasCall && later.length > 0) this.glances.set(identity, later);
      else this.glances.delete(identity);
    }
    return new Set(due.length > 0 ? [...due, ...early] : []);
  }

  private async glance(): Promise<void> {
    const { agents, scanner } = this.tracker;
    const due = this.takeDueGlances();
    const panes = agents.flatMap(({ identity, pane, status }) =>
      pane && due.has(identity) && status.state !== 'asking' ? pane : [],
    );
    if (await scanner.showsDialog(panes)) this.lookIn(0);
    const next = Math.min(...[...this.glances.values()].map(([time = 0]) => time));
    const waitMs = Math.max(next - performance.now(), panes.length > 0 ? GLANCE_GAP_MS : 0);
    const isOver = this.isStopped || this.glances.size === 0;
    this.glanceTimer = isOver ? undefined : setTimeout(() => void this.glance(), waitMs).unref();
  }
}
