import { join } from 'node:path';
import * as z from 'zod/mini';
import { StateStore } from '../../files/state-store.ts';
import { tryStat } from '../../files/try-stat.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { LIMITS } from '../../model/limits.ts';
import { maskSecretsIn } from '../../model/secrets.ts';
import type { InboxItem, Snapshot, Task } from '../../model/snapshot.ts';
import { DAY, MINUTE, SECOND } from '../../model/time.ts';
import { AGENT_EVENTS, type LastSeenState, type TimelineEvent, timelineEvents } from '../../model/timeline.ts';
import { TASK_STATUSES } from '../../model/vocabulary.ts';
import type { Swarm } from '../../swarm/index.ts';
import { isRunningAgents } from '../actions/offers.ts';

const KEPT = 300;
const AWAY_MS = 2 * MINUTE;
/** Agents are looked at after the first frame, and one that has died meanwhile is dated by that look. */
const FIRST_LOOK_MS = 5 * SECOND;
const FORGOTTEN_MS = 30 * DAY;

const savedSchema = z.object({
  seen: z.array(z.tuple([z.string(), z.string()])),
  events: z.array(
    z.object({
      at: z.number(),
      source: z.string(),
      what: z.enum([...TASK_STATUSES, 'message', 'said', ...AGENT_EVENTS]),
      text: z.string(),
      agent: z.optional(z.string()),
    }),
  ),
  /** The inbox items that were there when the dashboard closed. Version 0.1.0 did not always store them. */
  inbox: z.optional(z.array(z.string())),
});

const itemKey = ({ ref, since, occurrence }: InboxItem) => `${ref} ${occurrence ?? since}`;

/** What has happened, and how much of it while the owner was away. It is saved between runs, because a popup is open only briefly. */
export class Timeline {
  events: TimelineEvent[] = [];
  /** The events that came while the owner was away, until they are looked at. */
  unseen: ReadonlySet<TimelineEvent> = new Set();
  private seen: LastSeenState = new Map();
  /** The inbox items that the owner has seen; `null` until there is a past to compare with. */
  private seenItems: Set<string> | null = null;
  private inbox: readonly InboxItem[] = [];
  private newItems: ReadonlySet<string> = new Set();
  private tasks: readonly Task[] = [];
  private lastKeyAt = 0;
  private openedAt = 0;
  private isLoaded = false;
  private readonly files: StateStore<z.infer<typeof savedSchema>>;
  /** Each set of sources and machines has a timeline of its own. */
  private readonly name: string;

  constructor({ context, searchScope, snapshot }: Swarm) {
    // The running agents, and the projects that they bring, come and go.
    const places = snapshot.sources.flatMap(({ host, kind, viaAgent, path }) =>
      host === null && !isRunningAgents(kind) && !viaAgent ? path : [],
    );
    this.files = new StateStore(join(context.stateFolder, 'timelines'), savedSchema, LIMITS.fileBytes);
    this.name = fingerprint([places, searchScope.hosts]);
  }

  update(snapshot: Snapshot, now: number): void {
    const isAway = now - this.lastKeyAt > AWAY_MS || !this.isLoaded;
    if (!this.isLoaded) {
      this.load();
      this.openedAt = now;
      this.ownerIsHere(now);
    }
    this.inbox = snapshot.inbox;
    this.seenItems ??= new Set(this.inbox.map(itemKey));
    const news = timelineEvents(this.seen, snapshot, this.tasks, now);
    this.tasks = snapshot.tasks;
    if (news.length === 0) return;
    this.events = [...this.events, ...news].slice(-KEPT);
    const missed = news.filter(({ at, agent }) => isAway || at < this.openedAt + (agent ? FIRST_LOOK_MS : 0));
    if (missed.length > 0) this.unseen = new Set([...this.unseen, ...missed].slice(-KEPT));
  }

  markSeen(items: readonly InboxItem[]): void {
    for (const item of items) this.seenItems?.add(itemKey(item));
  }

  /** The refs of the items that came since the owner last looked. It is the same set while they are the same. */
  newItemsIn(inbox: readonly InboxItem[]): ReadonlySet<string> {
    const refs = inbox.flatMap((item) =>
      item.tier < 3 && this.seenItems?.has(itemKey(item)) === false ? item.ref : [],
    );
    if (refs.length !== this.newItems.size || !refs.every((ref) => this.newItems.has(ref)))
      this.newItems = new Set(refs);
    return this.newItems;
  }

  ownerIsHere(now: number): void {
    this.lastKeyAt = now;
  }

  /** If this fails, the next run merely has no past to compare with. */
  save(now: number): void {
    const { files } = this;
    if (!this.isLoaded) return;
    files.tryWrite(this.name, {
      seen: [...this.seen],
      events: maskSecretsIn(this.events.map(({ words, ...event }) => event)),
      inbox: this.inbox.map(itemKey),
    });
    for (const name of files.names()) {
      if (now - (tryStat(files.pathOf(name))?.mtimeMs ?? now) > FORGOTTEN_MS) files.remove(name);
    }
  }

  private load(): void {
    this.isLoaded = true;
    const saved = this.files.read(this.name);
    if (!saved) return;
    this.seen = new Map(saved.seen);
    this.events = saved.events;
    this.seenItems = saved.inbox ? new Set(saved.inbox) : null;
  }
}
