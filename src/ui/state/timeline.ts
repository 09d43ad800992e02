import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readBytes } from '../../files/read-bytes.ts';
import { tryStat } from '../../files/try-stat.ts';
import { writePrivately } from '../../files/write-file.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Snapshot, Task } from '../../model/snapshot.ts';
import { DAY, MINUTE } from '../../model/time.ts';
import { type Seen, type TimelineEvent, timelineEvents } from '../../model/timeline.ts';
import type { Swarm } from '../../swarm/swarm.ts';

const KEPT = 300;
const AWAY_MS = 2 * MINUTE;
const FORGOTTEN_MS = 30 * DAY;

/** What has happened, and how much of it while the owner was away. It is kept between runs, as a popup's are short. */
export class Timeline {
  events: TimelineEvent[] = [];
  /** The events that came while the owner was away, until they are looked at. */
  unseen: ReadonlySet<TimelineEvent> = new Set();
  private seen: Seen = new Map();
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
    const news = timelineEvents(this.seen, snapshot, this.tasks, now);
    this.tasks = snapshot.tasks;
    if (news.length === 0) return;
    this.events = [...this.events, ...news].slice(-KEPT);
    if (isAway) this.unseen = new Set([...this.unseen, ...news].slice(-KEPT));
  }

  ownerIsHere(now: number): void {
    this.lastKeyAt = now;
  }

  save(now: number): void {
    if (!this.isLoaded) return;
    try {
      writePrivately(this.path, JSON.stringify({ version: 1, seen: [...this.seen], events: this.events }));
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
      const { version, seen, events } = JSON.parse(readBytes(this.path, LIMITS.fileBytes)?.toString() ?? '{}');
      if (version === 1) Object.assign(this, { seen: new Map(seen), events: [...events] });
    } catch {}
  }
}
