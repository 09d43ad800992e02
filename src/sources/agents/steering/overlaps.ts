/**
 * Finds the live agents of one repository that change the same files, each in a checkout of its own. git is asked only
 * after an agent has worked or a watched file has changed, in the background, and for a small share of the time.
 */

import { basename, dirname, join, relative } from 'node:path';
import { findRepository, type Repository } from '../../../files/git-repository.ts';
import { FolderWatcher } from '../../../files/watch.ts';
import { newInboxItem } from '../../../model/records.ts';
import type { Agent, InboxItem } from '../../../model/snapshot.ts';
import { isWithin, listSome } from '../../../model/text.ts';
import { SECOND } from '../../../model/time.ts';
import type { Context } from '../../system.ts';
import type { RunningAgent } from '../running-agent.ts';
import type { WatchedCheckout } from './compare-checkouts.ts';

/** The share of the time for which git may run, and how much of it can be saved up for what is urgent. */
const SHARE = 0.015;
const MOST_SAVED_MS = SECOND;
const GATHER_MS = 300;
const MOST_FOLDERS = 40;
/** A command prints what is known after this long. */
const PATIENCE_MS = 5 * SECOND;

/** `urgent` is a turn's end, or an edit to a file that another has changed. The first reading costs no credit. */
const NEEDS = ['first', 'urgent', 'routine', 'none'] as const;

interface Checkout extends WatchedCheckout {
  commonFolder: string;
  agents: RunningAgent[];
  /** Its agents' states at the last look. */
  states: string;
  need: (typeof NEEDS)[number];
  readAt: number;
}

export interface LandingConflict {
  into: string;
  files: string[];
}

export class Overlaps {
  private checkouts: Checkout[] = [];
  private repositories = new Map<string, Repository | null>();
  /** By the agent's key. Each lasts until that agent works again. */
  private readonly landingConflicts = new Map<string, LandingConflict>();
  private live: { watcher: FolderWatcher; stopped: AbortController } | null = null;
  private timer: NodeJS.Timeout | undefined;
  private credit = { ms: MOST_SAVED_MS, at: performance.now() };
  private shown = '';

  constructor(
    private readonly context: Context,
    private readonly refOf: (agent: RunningAgent) => string,
    private readonly changed: () => void,
  ) {}

  /** Call it after every look. It starts no program. */
  follow(agents: readonly RunningAgent[]): void {
    const known = this.repositories;
    this.repositories = new Map();
    const byRoot = new Map<string, Checkout>();
    for (const agent of agents.filter(({ ended }) => !ended)) {
      const { folder, status, key } = agent;
      const repository = known.has(folder) ? (known.get(folder) ?? null) : findRepository(folder);
      this.repositories.set(folder, repository);
      if (status.state === 'working') this.landingConflicts.delete(key);
      if (!repository) continue;
      const { root } = repository;
      const earlier = this.checkouts.find((each) => each.root === root) ?? newCheckout(repository);
      if (!byRoot.has(root)) byRoot.set(root, Object.assign(earlier, { agents: [] }));
      byRoot.get(root)?.agents.push(agent);
    }
    const hasLostOne = this.checkouts.some(({ root }) => !byRoot.has(root));
    this.checkouts = [...byRoot.values()];
    for (const checkout of this.checkouts) noteStates(checkout);
    if (hasLostOne) this.watch();
    this.schedule();
  }

  /** Keeps the overlaps current, until what it returns is called. */
  start(): () => void {
    const listener = { changed: (path: string) => this.noteEdit(path), reset() {} };
    const live = { watcher: new FolderWatcher(listener, false), stopped: new AbortController() };
    this.live = live;
    return () => {
      this.live = null;
      clearTimeout(this.timer);
      this.timer = undefined;
      live.stopped.abort();
      live.watcher.close();
    };
  }

  /** A command that runs once waits for this. A dashboard's refresh only asks for it. */
  async findNow(): Promise<void> {
    if (this.live) this.recheck();
    else if (this.due().length > 0) await this.check(AbortSignal.timeout(PATIENCE_MS));
  }

  /** After a merge, less of each agent's work may be its own. */
  recheck(): void {
    for (const checkout of this.checkouts) raise(checkout, 'urgent');
    this.schedule();
  }

  noteLandingConflict({ key }: RunningAgent, conflict: LandingConflict | null): void {
    if (conflict) this.landingConflicts.set(key, conflict);
    else this.landingConflicts.delete(key);
    this.changed();
  }

  /** `overlaps` stays `null` where it is not known, as for agents that share one checkout. */
  addTo(agent: Agent, running: RunningAgent): Agent {
    const checkout = this.checkoutOf(running);
    if (!checkout) return agent;
    const found = this.collisionsOf(checkout).map(({ other, files }) => ({ agent: this.refOf(other), files }));
    const isKnown = checkout.agents.length === 1 && (checkout.changes || this.siblingsOf(checkout).length === 0);
    return found.length > 0 || isKnown ? { ...agent, overlaps: found } : agent;
  }

  /** `agent` is the running agent's entry in the snapshot. Of two agents that conflict, the later ref has the item. */
  itemsOf(agent: Agent, running: RunningAgent): InboxItem[] {
    const item = (ending: string, title: string, why: string, files: string[], advice: InboxItem['advice']) => ({
      ...newInboxItem(agent.source, {
        tier: 2,
        kind: 'overlap',
        subject: agent.id,
        subjectType: 'agent',
        agent: agent.id,
        title,
        why,
        advice,
        project: running.project,
        path: running.folder,
        options: Object.keys(advice),
        body: files.map((file) => `    ${file.replaceAll('\n', ' ')}`).join('\n'),
      }),
      ref: `${agent.ref}@overlap-${ending}`,
    });
    const checkout = this.checkoutOf(running);
    const items = (checkout ? this.collisionsOf(checkout) : [])
      .filter(({ other, conflicts }) => conflicts.length > 0 && this.refOf(other) < agent.ref)
      .map(({ other, conflicts }) =>
        item(
          `with-${other.id}`,
          `${agent.name}: conflicts with ${other.id} in ${listSome(conflicts, 3)}`,
          `${agent.id} and ${other.id} have changed the same lines, so whichever lands second will conflict.`,
          conflicts,
          {
            diff: 'see what it has changed',
            send: 'tell it what to leave alone',
            dismiss: 'resolve it when they land',
          },
        ),
      );
    const landing = this.landingConflicts.get(running.key);
    if (!landing) return items;
    const title = `${agent.name}: cannot land, as it conflicts with ${landing.into} in ${listSome(landing.files, 3)}`;
    const advice = {
      ...(running.ended
        ? { resume: 'start it again, so that it can be handed the conflict' }
        : { resolve: 'ask it to resolve the conflict' }),
      dismiss: 'resolve it yourself',
    };
    return [
      ...items,
      item('landing', title, `${landing.into} has changed the same lines since it began.`, landing.files, advice),
    ];
  }

  private checkoutOf({ folder, ended }: RunningAgent): Checkout | undefined {
    const root = ended ? undefined : this.repositories.get(folder)?.root;
    return this.checkouts.find((checkout) => checkout.root === root);
  }

  private siblingsOf(checkout: Checkout): Checkout[] {
    return this.checkouts.filter((each) => each !== checkout && each.commonFolder === checkout.commonFolder);
  }

  private collisionsOf(checkout: Checkout) {
    return this.siblingsOf(checkout).flatMap(({ root, agents, collisions }) => {
      // A checkout that has come back is new, and what its siblings remember of it is not.
      const collision = collisions.has(checkout.root) ? checkout.collisions.get(root) : undefined;
      return collision?.files.length ? agents.map((other) => ({ ...collision, other })) : [];
    });
  }

  private noteEdit(path: string): void {
    const folder = dirname(path);
    for (const checkout of this.checkouts) {
      const { root, commonFolder } = checkout;
      if (folder === commonFolder) {
        // A merge, a pull and a rebase each write this file.
        if (basename(path) === 'ORIG_HEAD') raise(checkout, 'routine');
      } else if (checkout.need !== 'urgent' && isWithin(path, root) && basename(path) !== '.git') {
        const file = relative(root, path);
        const isContested = this.siblingsOf(checkout).some(({ changes }) => changes?.files.has(file));
        raise(checkout, isContested ? 'urgent' : 'routine');
      }
    }
    this.schedule();
  }

  /** An overlap can only begin in a folder where one side has a change, so only those are watched. */
  private watch(): void {
    const folders = new Set<string>();
    for (const checkout of this.checkouts) {
      const siblings = this.siblingsOf(checkout);
      if (siblings.length === 0) continue;
      const near = new Set(['.']);
      for (const file of [...siblings, checkout].flatMap(({ changes }) => [...(changes?.files ?? [])])) {
        for (let folder = dirname(file); !near.has(folder) && near.size < MOST_FOLDERS; folder = dirname(folder))
          near.add(folder);
      }
      folders.add(checkout.commonFolder);
      for (const folder of near) folders.add(join(checkout.root, folder));
    }
    this.live?.watcher.keep(folders);
  }

  /** Spends the time, and gives what is left. */
  private spend(ms: number): number {
    const at = performance.now();
    this.credit = { ms: Math.min(MOST_SAVED_MS, this.credit.ms + (at - this.credit.at) * SHARE) - ms, at };
    return this.credit.ms;
  }

  /** The checkouts that need reading and can be afforded, the most pressing first. */
  private due(): Checkout[] {
    const credit = this.spend(0);
    const needs = { first: true, urgent: credit > 0, routine: credit > MOST_SAVED_MS / 2, none: false };
    return this.checkouts
      .filter((checkout) => needs[checkout.need] && this.siblingsOf(checkout).length > 0)
      .sort((a, b) => NEEDS.indexOf(a.need) - NEEDS.indexOf(b.need) || a.readAt - b.readAt);
  }

  /** What cannot be afforded now is found due after a later look. */
  private schedule(): void {
    const signal = this.live?.stopped.signal;
    if (!signal || this.timer || this.due().length === 0) return;
    this.timer = setTimeout(async () => {
      await this.check(signal);
      this.timer = undefined;
      this.watch();
    }, GATHER_MS).unref();
  }

  private async check(signal: AbortSignal): Promise<void> {
    const { compareCheckouts } = await import('./compare-checkouts.ts');
    for (const commonFolder of new Set(this.due().map((checkout) => checkout.commonFolder))) {
      const isHere = (checkout: Checkout) => checkout.commonFolder === commonFolder;
      const due = this.due().filter(isHere);
      // A need is cleared before the reading, so that an edit during it raises the need again.
      const needs = new Map(due.map((checkout) => [checkout, checkout.need]));
      for (const checkout of due) checkout.need = 'none';
      let since = performance.now();
      const goOn = (done: Checkout) => {
        done.readAt = performance.now();
        const credit = this.spend(needs.get(done) === 'first' ? 0 : done.readAt - since);
        since = done.readAt;
        needs.delete(done);
        this.publish();
        const [next] = needs.values();
        return next === 'first' || credit > (next === 'urgent' ? 0 : MOST_SAVED_MS / 2);
      };
      if (due.length === 0) continue;
      await compareCheckouts({ run: this.context.run, signal }, due, this.checkouts.filter(isHere), goOn).catch(() => {
        // git could not be started in the first of them, which is tried again when its agent has worked.
        for (const first of due.slice(0, 1)) needs.delete(first);
      });
      for (const [checkout, need] of needs) raise(checkout, need);
    }
  }

  private publish(): void {
    const shown = JSON.stringify(
      this.checkouts.map(({ changes, collisions }) => [
        changes !== null,
        [...collisions].map(([root, { files, conflicts }]) => [root, files, conflicts]),
      ]),
    );
    if (shown !== this.shown) this.changed();
    this.shown = shown;
  }
}

const newCheckout = ({ root, commonFolder }: Repository): Checkout => ({
  root,
  commonFolder,
  changes: null,
  collisions: new Map(),
  agents: [],
  states: '',
  need: 'first',
  readAt: 0,
});

function raise(checkout: Checkout, need: Checkout['need']): void {
  if (NEEDS.indexOf(need) < NEEDS.indexOf(checkout.need)) checkout.need = need;
}

function noteStates(checkout: Checkout): void {
  const states = JSON.stringify(checkout.agents.map(({ status, since }) => [status, since]));
  if (checkout.agents.some(({ status }) => status.state === 'working')) raise(checkout, 'routine');
  else if (states !== checkout.states) raise(checkout, 'urgent');
  checkout.states = states;
}
