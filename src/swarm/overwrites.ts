import type { JournalEntry } from '../files/journal-entries.ts';
import { isReverted, type Mark } from '../model/marks.ts';
import { newInboxItem } from '../model/records.ts';
import type { InboxItem } from '../model/snapshot.ts';
import { MINUTE, toIso } from '../model/time.ts';
import type { OpenSource } from './open-source.ts';

export const OVERWRITE_WINDOW_MS = 10 * MINUTE;

/** A writer that takes no lock can put back what it read before our change. This is the only sign of it. */
export function overwriteItems({ id, key, view }: OpenSource, recent: readonly JournalEntry[]): InboxItem[] {
  const latest = new Map<string, { entry: JournalEntry; mark: Mark }>();
  for (const entry of recent) {
    if (entry.place === key)
      for (const mark of entry.marks ?? []) latest.set(`${mark.type} ${mark.id}`, { entry, mark });
  }
  const items = new Map<string, InboxItem>();
  for (const { entry, mark } of latest.values()) {
    const subject = mark.id.replace(/ \w{16}$/, '') || id;
    const answered = mark.type === 'message' && view.messages.some(({ fields }) => fields.reply_to === subject);
    if (items.has(entry.id) || answered || !isReverted(mark, view)) continue;
    const innocent =
      mark.type === 'message' && !mark.before ? 'its reader deleted it by hand' : 'an agent changed it back';
    items.set(
      entry.id,
      newInboxItem(id, {
        tier: 2,
        kind: 'overwritten',
        subject,
        subjectType: mark.type,
        title: entry.summary,
        why: `This change by ${entry.actor} may have been overwritten: ${subject} is again exactly as it was before. A program that takes no lock saved an older copy, or ${innocent}.`,
        options: mark.type === 'task' ? [entry.action, 'dismiss'] : ['dismiss'],
        since: toIso(entry.at),
      }),
    );
  }
  return [...items.values()];
}
