import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readBytes } from '../../files/read-bytes.ts';
import { tryStat } from '../../files/try-stat.ts';
import { writePrivately } from '../../files/write-file.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { LIMITS } from '../../model/limits.ts';
import type { InboxItem, Snapshot, Task } from '../../model/snapshot.ts';
import { DAY, MINUTE } from '../../model/time.ts';
import { type Seen, type TimelineEvent, timelineEvents } from '../../model/timeline.ts';
import type { Swarm } from '../../swarm/index.ts';

const KEPT = 300;
const AWAY_MS = 2 * MINUTE;
const FORGOTTEN_MS = 30 * DAY;

const itemKey = ({ ref, since }: InboxItem) => `${ref} ${since}`;

/** What has happened, and how much of it while the owner was away. It is kept between runs, as a popup's are short. */
export class Timeline {
  events: TimelineEvent[] = [];
  /** The events that came while the owner was away, until they are looked at. */
  unseen: ReadonlySet<TimelineEvent> = new Set();
  private seen: Seen = new Map();
  /** The inbox items that the owner has seen; `null` until there is a past to compare with. */
  private seenItems: Set<string> | null = null;
  private inbox: readonly InboxItem[] = [];
  private newItems: ReadonlySet<string> = new Set();
  private tasks: readonly Task[] = [];
  private lastKeyAt = 0;
  private isLoaded = false;
  private readonly path: string;

  constructor({ context, searchScope, snapshot }: Swarm) {
    const places = snapshot.sources.filter(({ host }) => host === null).map(({ path }) => path);
    this.path = join(context.stateFolder, 'timelines', `${fingerprint([places, searchScope.hosts])}.json`);
  }

  update(snapshot: Snapshot, now: number): void {
    const isAway = now - this.lastKeyAt > AWAY_MS || !this.isLoaded;
    if (!this.isLoaded) {
      this.load();
      this.ownerIsHere(now);
    }
    this.inbox = snapshot.inbox;
    this.seenItems ??= new Set(this.inbox.map(itemKey));
    const news = timelineEvents(this.seen, snapshot, this.tasks, now);
    this.tasks = snapshot.tasks;
    if (news.length === 0) return;
    this.events = [...this.events, ...news].slice(-KEPT);
    if (isAway) this.unseen = new Set([...this.unseen, ...news].slice(-KEPT));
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

  save(now: number): void {
    if (!this.isLoaded) return;
    try {
      writePrivately(
        this.path,
        JSON.stringify({ version: 1, seen: [...this.seen], events: this.events, inbox: this.inbox.map(itemKey) }),
      );
      for (const name of readdirSync(dirname(this.path))) {
        const path = join(dirname(this.path), name);
        if (now - (tryStat(path)?.mtimeMs ?? now) > FORGOTTEN_MS) rmSync(path);
      }
    } catch {
      // Without it the next run merely has no past to compare with.
    }
  }

  private load(): void {
    this.isLoaded = true;
    try {
      const { version, seen, events, inbox } = JSON.parse(readBytes(this.path, LIMITS.fileBytes)?.toString() ?? '{}');
      if (version === 1)
        Object.assign(this, { seen: new Map(seen), events: [...events], seenItems: inbox ? new Set(inbox) : null });
    } catch {
      // A damaged file is as good as none.
    }
  }
}
