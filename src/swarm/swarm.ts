import { setTimeout as sleep } from 'node:timers/promises';
import type { Offer, Selection } from '../model/action.ts';
import { rankInbox } from '../model/inbox.ts';
import type { InboxItem, Problem, Snapshot, View } from '../model/snapshot.ts';
import type { SourceKind } from '../model/vocabulary.ts';
import { SYSTEMS } from '../sources/registry.ts';
import { type Context, type Driver, type Place, placeKey } from '../sources/system.ts';
import { Desk } from './desk.ts';
import { discover, idOf } from './discover.ts';
import { OpenSource } from './open-source.ts';
import { ownOffer } from './own-actions.ts';
import { paneOffer, withSendOption } from './pane-actions.ts';
import { Panes } from './panes.ts';
import { itemKey } from './set-aside.ts';

export interface Reach {
  /** From `--dir`; none means the usual places. */
  folders: readonly string[];
  hosts: readonly string[];
}

/** Every source within reach, and the one snapshot of them all. */
export class Swarm {
  sources: readonly OpenSource[] = [];
  readonly desk: Desk;
  readonly panes: Panes;
  /** Problems of no source, such as those of the config. */
  readonly problems: Problem[] = [];
  private readonly drivers = new Map<SourceKind, Driver>();
  private readonly listeners = new Set<() => void>();
  private current: { snapshot: Snapshot; wholeInbox: InboxItem[] } | null = null;

  private constructor(
    readonly context: Context,
    readonly reach: Reach,
  ) {
    this.desk = new Desk(context);
    this.panes = new Panes(context);
  }

  static async open(context: Context, reach: Reach): Promise<Swarm> {
    const swarm = new Swarm(context, reach);
    await swarm.rediscover();
    return swarm;
  }

  /** Picks up sources that have appeared, and lets go of those that went. */
  async rediscover(): Promise<void> {
    const places = discover(this.reach.folders, this.context);
    await Promise.all([...new Set(places.map(({ kind }) => kind))].map((kind) => this.loadDriver(kind)));
    const sources = places.map((place) => {
      const id = idOf(place, places);
      return this.sources.find((open) => open.key === placeKey(place) && open.id === id) ?? this.openPlace(place, id);
    });
    if (sources.length === this.sources.length && sources.every((source, index) => source === this.sources[index]))
      return;
    this.sources = sources;
    this.changed();
  }

  async loadDriver(kind: SourceKind): Promise<void> {
    const system = SYSTEMS.find((candidate) => candidate.kind === kind);
    if (system && !this.drivers.has(kind)) this.drivers.set(kind, await system.load());
  }

  /** Its driver must be loaded. */
  openPlace(place: Place, id: string): OpenSource {
    const driver = this.drivers.get(place.kind);
    if (!driver) throw new Error(`the ${place.kind} driver is not loaded`);
    return new OpenSource(place, id, driver, this.context);
  }

  get views(): View[] {
    return this.sources.map(({ view }) => this.panes.overlay(view));
  }

  view(sourceId: string): View | undefined {
    return this.views.find(({ source }) => source.id === sourceId);
  }

  /** The same object until something changes. */
  get snapshot(): Snapshot {
    this.current ??= this.assemble();
    return this.current.snapshot;
  }

  /** With the snoozed and dismissed items too. */
  get wholeInbox(): InboxItem[] {
    this.current ??= this.assemble();
    return this.current.wholeInbox;
  }

  offer(action: string, selection: Selection): Offer {
    const { kind } = selection.view.source;
    const offer =
      ownOffer(action, selection) ?? paneOffer(action, selection) ?? this.drivers.get(kind)?.offer(action, selection);
    return offer ?? { refusal: `${kind} has no ${action}` };
  }

  /** Something may have changed: in these sources, or in the owner's own state. */
  changed(...sources: readonly OpenSource[]): void {
    for (const source of sources) source.expire();
    this.current = null;
    for (const listener of this.listeners) listener();
  }

  /** The listener is called for every hint of a change, so it should only schedule work. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** For a command that runs once: loads what is not in files, and waits out any half-written file. */
  async settle({ fetch, panes = true }: { fetch: (kind: SourceKind) => boolean; panes?: boolean }): Promise<void> {
    const fetched = this.sources.filter(({ place, source }) => source.fetch && fetch(place.kind));
    await Promise.all(fetched.map(({ source }) => source.fetch?.()));
    this.changed(...fetched);
    for (let round = 0; round < 20; round++) {
      const unsettled = this.sources.filter(({ view, reader }) => view && reader.unsettled);
      if (unsettled.length === 0) break;
      await sleep(30);
      this.changed(...unsettled);
    }
    if (panes) await this.lookAtPanes();
  }

  async lookAtPanes(): Promise<void> {
    if (await this.panes.refresh(this.sources.map(({ view }) => view))) this.changed();
  }

  private assemble() {
    const { views } = this;
    const { items, hidden } = this.desk.read(this.sources);
    const sources = views.map(({ source }) => source);
    const isShown = (item: InboxItem) => {
      const source = hidden.size === 0 ? undefined : sources.find(({ id }) => id === item.source);
      return !source || !hidden.has(itemKey(item, source));
    };
    const all = <T>(part: (view: View) => T[]) => ([] as T[]).concat(...views.map(part));
    const wholeInbox = rankInbox([
      ...all((view) => view.inbox),
      ...items.map((item) => withSendOption(item, this.view(item.source))),
    ]);
    const snapshot: Snapshot = {
      version: 1,
      sources,
      agents: all((view) => view.agents),
      tasks: all((view) => view.tasks),
      messages: all((view) => view.messages),
      queues: all((view) => view.queues),
      inbox: wholeInbox.filter(isShown),
      problems: [...this.problems, ...all((view) => view.problems), ...this.desk.reader.problems],
    };
    return { snapshot, wholeInbox };
  }
}
