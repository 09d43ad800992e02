import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { realPath } from '../files/real-path.ts';
import { rankInbox } from '../model/inbox.ts';
import { isSameList } from '../model/same-list.ts';
import type { InboxItem, Problem, Snapshot, SourceInfo, Task, View } from '../model/snapshot.ts';
import { expandHome } from '../model/text.ts';
import type { SourceKind } from '../model/vocabulary.ts';
import { isWorthShowing, SOURCE_KINDS, SYSTEMS, systemOf } from '../sources/registry.ts';
import { type AgentObserver, type Context, type Driver, locationKey, type SourceLocation } from '../sources/system.ts';
import { itemKey } from './owner-state/hidden-items.ts';
import { OwnerState } from './owner-state/owner-state.ts';
import { readyItems, withSendOption } from './owner-state/recipients.ts';
import { discover, type SearchScope } from './read/discover.ts';
import { openHosts } from './read/hosts.ts';
import { OpenSource } from './read/open-source.ts';
import { discoverAround, narrowToProject, viewInProject } from './read/projects.ts';
import { idOf, longerIdOf } from './read/source-ids.ts';
import type { Host } from './remote/host.ts';

/** What a command that runs once needs besides the files. */
interface FetchOptions {
  /** The kinds that are worth a wait for the network. */
  fetch: (kind: SourceKind) => boolean;
  hosts?: boolean;
  panes?: boolean;
}

const placeItem = (item: InboxItem, view: View) => withSendOption({ ...item, project: view.source.project }, view);

/** All the sources that were found, here and on other machines, and the one snapshot of them all. */
export class Swarm {
  sources: readonly OpenSource[] = [];
  hosts: readonly Host[] = [];
  readonly ownerState: OwnerState;
  /** Problems of no source, such as those of the config. */
  readonly problems: Problem[] = [];
  /** The views behind the latest snapshot, which is what a dashboard shows. Unlike `views`, using them reads no file. */
  snapshotViews: readonly View[] = [];
  /** Set while a dashboard or `watch` keeps every source current. */
  isWatched = false;
  private readonly drivers = new Map<SourceKind, Driver>();
  private readonly listeners = new Set<() => void>();
  private readonly agentsFolders = new Set<string>();
  private readonly foundAround = new Map<string, SourceLocation[]>();
  private foundViaAgent = new Set<string>();
  /** The snapshot's list stays the same object while no task changes, so that the dashboard need not sort it again. */
  private tasks: Task[] = [];
  private current: { snapshot: Snapshot; wholeInbox: InboxItem[] } | null = null;

  private constructor(
    readonly context: Context,
    readonly searchScope: SearchScope,
  ) {
    this.ownerState = new OwnerState(context);
  }

  static async open(given: Context, searchScope: SearchScope, dryRun = false): Promise<Swarm> {
    const isNarrowed = searchScope.folders.length > 0 && !searchScope.alsoUsual;
    const realFolder = (folder: string) => realPath(resolve(given.cwd, expandHome(folder, given.home)));
    const context = { ...given, dryRun, scope: isNarrowed ? searchScope.folders.map(realFolder) : undefined };
    const installedPrograms = (): string[] => swarm.observer?.installedPrograms() ?? [];
    const swarm = new Swarm({ installedPrograms, ...context }, searchScope);
    swarm.hosts = await openHosts(searchScope.hosts, context, () => swarm.changed());
    await swarm.rediscover();
    return swarm;
  }

  /** Picks up sources that have appeared, and lets go of those that went. */
  async rediscover(): Promise<void> {
    this.foundAround.clear();
    const always = SYSTEMS.flatMap((system) => system.alwaysAt?.(this.context) ?? []);
    const own = [...discover(this.searchScope, this.context), ...always];
    const elsewhere = this.discoverAgentsProjects(own);
    const locations = [...own, ...elsewhere];
    await Promise.all([...new Set(locations.map(({ kind }) => kind))].map((kind) => this.loadDriver(kind)));
    this.foundViaAgent = new Set(elsewhere.map(locationKey));
    const sources = locations.map((location) => {
      // The nearest project keeps its plain ids, whichever agents come and go.
      const id = own.includes(location) ? idOf(location, own) : longerIdOf(location, locations);
      const known = this.sources.find((open) => open.key === locationKey(location) && open.id === id);
      return known ?? this.openLocation(location, id);
    });
    if (sources.length === this.sources.length && sources.every((source, index) => source === this.sources[index]))
      return;
    this.sources = sources;
    this.changed();
  }

  /** `--dir` narrows the search to its folders, wherever the agents work. */
  private get opensAgentsProjects(): boolean {
    return this.searchScope.followsAgents === true && !this.context.scope;
  }

  /** A project stays once it has been found, so that its items do not vanish when its last agent ends. */
  private discoverAgentsProjects(own: readonly SourceLocation[]): SourceLocation[] {
    if (!this.opensAgentsProjects) return [];
    for (const folder of this.observer?.workFolders() ?? []) this.agentsFolders.add(folder);
    const found = new Map(
      [...this.agentsFolders].flatMap((folder) => this.sourcesAround(folder)).map((each) => [locationKey(each), each]),
    );
    for (const location of own) found.delete(locationKey(location));
    return [...found.values()];
  }

  /** Kept until the next `rediscover`, because the running agents are looked at far more often. */
  private sourcesAround(folder: string): SourceLocation[] {
    const found = this.foundAround.get(folder) ?? discoverAround(folder, this.context);
    this.foundAround.set(folder, found);
    return found;
  }

  async loadDriver(kind: SourceKind): Promise<void> {
    const system = systemOf(kind);
    if (system && !this.drivers.has(kind)) this.drivers.set(kind, await system.load());
  }

  /** Its driver must be loaded. */
  openLocation(location: SourceLocation, id: string): OpenSource {
    const driver = this.drivers.get(location.kind);
    if (!driver) throw new Error(`the ${location.kind} driver is not loaded`);
    return new OpenSource(location, id, driver, this.context);
  }

  /** Every source, with those that are always open and have nothing to show just now. */
  get allViews(): View[] {
    const { observer } = this;
    const { project } = this.searchScope;
    const local = this.localViews().map((view) => observer?.overlay(view) ?? view);
    const views = [...local, ...this.hosts.flatMap(({ views }) => views)];
    return project === undefined ? views : views.flatMap((view) => narrowToProject(view, project) ?? []);
  }

  /** One source of this machine as `allViews` has it, without reading the others. */
  viewOf(open: OpenSource): View {
    const view = viewInProject(open, this.foundViaAgent.has(open.key));
    const whole = this.observer?.overlay(view) ?? view;
    const { project } = this.searchScope;
    return (project !== undefined && narrowToProject(whole, project)) || whole;
  }

  /** This machine's sources as their files give them, before the running agents are laid over them. */
  private localViews(): View[] {
    return this.sources.map((open) => viewInProject(open, this.foundViaAgent.has(open.key)));
  }

  get observer(): AgentObserver | undefined {
    return this.sources.find(({ source }) => source.observer)?.source.observer;
  }

  get views(): View[] {
    return this.allViews.filter(isWorthShowing);
  }

  view(sourceId: string): View | undefined {
    return this.allViews.find(({ source }) => source.id === sourceId);
  }

  /** The machine that a source is on; none for this one. */
  hostOf({ host }: SourceInfo): Host | undefined {
    return this.hosts.find(({ name }) => name === host);
  }

  /** Resolves once each host has answered or failed. */
  async connect(live: boolean, fetch: SourceKind[] = []): Promise<void> {
    await Promise.allSettled(this.hosts.map((host) => host.connect(live, fetch)));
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

  /** The items about this source that its view lacks: those of the owner's own state, and of work that waits elsewhere. */
  ownersItemsIn(view: View): InboxItem[] {
    const { items } = this.ownerState.read(this.sources);
    const isOwn = ({ source }: InboxItem) => source === view.source.id;
    return [...items.filter(isOwn).map((item) => placeItem(item, view)), ...readyItems(this.views).filter(isOwn)];
  }

  /** Something may have changed: in these sources, or in the owner's own state. */
  changed(...sources: readonly OpenSource[]): void {
    for (const source of sources) source.expire();
    this.current = null;
    for (const listener of this.listeners) listener();
  }

  /** Lets go of all that has been read. Whatever is needed later is read again. */
  forget(): void {
    for (const source of this.sources) source.forget();
    this.snapshotViews = [];
    this.tasks = [];
    this.changed(...this.sources);
  }

  /** The listener is called for every hint of a change, so it should only schedule work. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** For a command that runs once: loads what is not in files, and waits out any half-written file. */
  async settle({ fetch, hosts = false, panes = true }: FetchOptions): Promise<void> {
    // The agents' projects bring more sources, which then need fetching and settling too.
    if (panes && this.searchScope.followsAgents) await this.lookAtAgents();
    const fetched = this.sources.filter(({ location, source }) => source.fetch && fetch(location.kind));
    await Promise.all([
      ...fetched.map(({ source }) => source.fetch?.()),
      hosts && this.connect(false, SOURCE_KINDS.filter(fetch)),
    ]);
    this.changed(...fetched);
    for (let round = 0; round < 20; round++) {
      const unsettled = this.sources.filter(({ view, reader }) => view && reader.unsettled);
      if (unsettled.length === 0) break;
      await sleep(30);
      this.changed(...unsettled);
    }
    if (panes && !this.searchScope.followsAgents) await this.lookAtAgents();
  }

  async lookAtAgents(): Promise<void> {
    const observing = this.sources.filter(({ source }) => source.observer);
    const look = () =>
      this.observer?.look({
        views: () => this.localViews(),
        sourcesAround: (folder) => this.sourcesAround(folder),
        changed: () => this.changed(...observing),
      });
    await look();
    const hasNewFolder = this.observer?.workFolders().some((folder) => !this.agentsFolders.has(folder));
    if (!hasNewFolder || !this.opensAgentsProjects) return;
    const { sources } = this;
    await this.rediscover();
    // Some of the running agents may belong to the teams that were just found.
    if (sources !== this.sources) await look();
  }

  /** Reads every file and forge again, and tries every host whose link is down, also one that refused the login. */
  refresh(): void {
    for (const open of this.sources) {
      open.reader.invalidate();
      void open.source.fetch?.().then(() => this.changed(open));
    }
    this.changed(...this.sources);
    for (const host of this.hosts.filter(({ isDown }) => isDown)) void host.connect(true, []);
  }

  private assemble() {
    // Checking for overwritten changes may read a source again, so it goes first.
    const { items, hidden } = this.ownerState.read(this.sources);
    const { allViews } = this;
    const views = allViews.filter(isWorthShowing);
    this.snapshotViews = views;
    const viewsById = new Map(allViews.map((view) => [view.source.id, view]));
    const isShown = (item: InboxItem) => {
      const view = hidden.size === 0 ? undefined : viewsById.get(item.source);
      return !view || !hidden.has(itemKey(item, view.source));
    };
    const all = <T>(part: (view: View) => T[]) => ([] as T[]).concat(...views.map(part));
    const wholeInbox = rankInbox([
      ...all((view) => view.inbox),
      ...readyItems(views),
      ...items.flatMap((item) => {
        const view = viewsById.get(item.source);
        return view ? placeItem(item, view) : [];
      }),
    ]);
    const tasks = all((view) => view.tasks);
    if (!isSameList(tasks, this.tasks)) this.tasks = tasks;
    const snapshot: Snapshot = {
      version: 1,
      sources: views.map(({ source }) => source),
      agents: all((view) => view.agents),
      tasks: this.tasks,
      messages: all((view) => view.messages),
      queues: all((view) => view.queues),
      inbox: wholeInbox.filter(isShown),
      problems: [
        ...this.problems,
        ...all((view) => view.problems),
        ...this.hosts.flatMap(({ problems }) => problems),
        ...this.ownerState.reader.problems,
      ],
    };
    return { snapshot, wholeInbox };
  }
}
