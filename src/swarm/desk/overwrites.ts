import type { JournalEntry } from '../../files/journal-entries.ts';
import { isReverted, type Mark, standingOf } from '../../model/marks.ts';
import { newInboxItem } from '../../model/records.ts';
import type { InboxItem, View } from '../../model/snapshot.ts';
import { MINUTE, toIso } from '../../model/time.ts';
import type { OpenSource } from '../read/open-source.ts';

export const OVERWRITE_WINDOW_MS = 10 * MINUTE;

interface Marked {
  entry: JournalEntry;
  mark: Mark;
}

/** `history` is one subject's, newest first. One stale copy can take back several of our changes to a task. */
function firstLost(history: readonly Marked[], view: View): Marked | undefined {
  const [latest] = history;
  if (!latest || isReverted(latest.mark, view)) return latest;
  const { entry, mark } = latest;
  if (mark.type !== 'task' || entry.subject !== mark.id || standingOf(view, mark.id) === entry.standing)
    return undefined;
  let before = mark.before;
  return history.slice(1).find((earlier) => {
    before = earlier.mark.before && { ...before, ...earlier.mark.before };
    return isReverted({ ...mark, before }, view);
  });
}

/** A writer that takes no lock can put back what it read before our change. This is the only sign of it. */
export function overwriteItems({ id, key, view }: OpenSource, recent: readonly JournalEntry[]): InboxItem[] {
  const histories = new Map<string, Marked[]>();
  for (const entry of recent) {
    for (const mark of entry.place === key ? (entry.marks ?? []) : []) {
      const name = `${mark.type} ${mark.id}`;
      histories.set(name, [{ entry, mark }, ...(histories.get(name) ?? [])]);
    }
  }
  const items = new Map<string, InboxItem>();
  for (const { entry, mark } of [...histories.values()].flatMap((history) => firstLost(history, view) ?? [])) {
    const subject = mark.id.replace(/ \w{16}$/, '') || id;
    const answered = mark.type === 'message' && view.messages.some(({ fields }) => fields.reply_to === subject);
    if (items.has(entry.id) || answered) continue;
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
