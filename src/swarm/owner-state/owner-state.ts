import { join } from 'node:path';
import { type JournalEntry, readJournal } from '../../files/journal-entries.ts';
import { Reader } from '../../files/reader.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import type { Context } from '../../sources/system.ts';
import type { OpenSource } from '../read/open-source.ts';
import { type FollowUp, readFollowUps } from './follow-ups.ts';
import { hiddenKeys } from './hidden-items.ts';
import { OVERWRITE_WINDOW_MS, overwriteItems } from './overwrites.ts';

const keyOf = ({ ref, since }: InboxItem) => `${ref} ${since}`;

/** The owner's own state, which is kept with the owner and never in the agents' folders. */
export class OwnerState {
  readonly reader = new Reader(null);
  readonly journal: string;
  readonly followUps: string;
  readonly hiddenItems: string;
  /** The overwritten changes of the last reading, which a fresh read of the files has confirmed. */
  private confirmed = new Set<string>();

  private currentFollowUps = new Map<string, FollowUp>();

  constructor(private readonly context: Context) {
    this.journal = join(context.stateFolder, 'journal');
    this.followUps = join(context.stateFolder, 'follow-ups');
    this.hiddenItems = join(context.stateFolder, 'set-aside');
  }

  get folders(): string[] {
    return [this.journal, this.followUps, this.hiddenItems];
  }

  /** The follow-up behind an item of the last reading. */
  followUpOf({ ref }: InboxItem): FollowUp | undefined {
    return this.currentFollowUps.get(ref);
  }

  /** Whether some follow-up waits for its agent to be idle. */
  get hasFollowUpToType(): boolean {
    return [...this.currentFollowUps.values()].some(({ typeWhenIdle }) => typeWhenIdle);
  }

  /** Gives the inbox items that come from the owner's state, and the keys of the items that the owner has hidden. */
  read(sources: readonly OpenSource[]): { items: InboxItem[]; hidden: Set<string> } {
    const { reader } = this;
    const now = this.context.now();
    return reader.readAll(() => {
      const recent = readJournal(this.journal, reader, now - OVERWRITE_WINDOW_MS);
      const overwritten = sources.flatMap((source) => this.overwritesIn(source, recent));
      this.confirmed = new Set(overwritten.map(keyOf));
      const followUps = readFollowUps(this.followUps, reader, sources, now);
      this.currentFollowUps = new Map([...followUps].map(([item, followUp]) => [item.ref, followUp]));
      const items = [...overwritten, ...followUps.keys()];
      return { items, hidden: hiddenKeys(this.hiddenItems, reader, now) };
    });
  }

  /**
   * Another process's journal entry can be seen before its change is, which looks like an overwrite. So the files are
   * read again.
   */
  private overwritesIn(source: OpenSource, recent: readonly JournalEntry[]): InboxItem[] {
    const items = overwriteItems(source, recent);
    if (items.every((item) => this.confirmed.has(keyOf(item)))) return items;
    source.freshView();
    return overwriteItems(source, recent);
  }
}
