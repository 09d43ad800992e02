import { branchAt } from '../../files/git-repository.ts';
import { type JournalEntry, shortIdOf } from '../../files/journal-entries.ts';
import { type ChangeMark, isReverted, progressFingerprintOf } from '../../model/change-marks.ts';
import { newInboxItem } from '../../model/records.ts';
import type { InboxItem, View } from '../../model/snapshot.ts';
import { MINUTE, toIso } from '../../model/time.ts';
import type { OpenSource } from '../read/open-source.ts';

export const OVERWRITE_WINDOW_MS = 10 * MINUTE;

interface Marked {
  entry: JournalEntry;
  mark: ChangeMark;
}

/** `history` is one subject's, newest first. One stale copy can take back several of our changes to a task. */
function firstLost(history: readonly Marked[], view: View): Marked | undefined {
  const [latest] = history;
  if (!latest || isReverted(latest.mark, view)) return latest;
  const { entry, mark } = latest;
  if (mark.type !== 'task' || entry.subject !== mark.id || progressFingerprintOf(view, mark.id) === entry.standing)
    return undefined;
  let before = mark.before;
  return history.slice(1).find((earlier) => {
    before = earlier.mark.before && { ...before, ...earlier.mark.before };
    return isReverted({ ...mark, before }, view);
  });
}

/** Each subject's changes, newest first. Those made on another git branch are not expected in these files. */
function historiesOf({ key, source }: OpenSource, recent: readonly JournalEntry[]): Marked[][] {
  const entries = recent.filter(({ place }) => place === key);
  const folder = entries.length > 0 ? source.scope()?.folder : undefined;
  const current = folder && branchAt(folder);
  const histories = new Map<string, Marked[]>();
  for (const entry of entries.filter(({ branch }) => branch === undefined || branch === current)) {
    for (const mark of entry.marks ?? []) {
      const name = `${mark.type} ${mark.id}`;
      histories.set(name, [{ entry, mark }, ...(histories.get(name) ?? [])]);
    }
  }
  return [...histories.values()];
}

function explain({ entry, mark }: Marked, subject: string): string {
  const innocent =
    mark.type === 'message' && !mark.before ? 'its reader deleted it by hand' : 'an agent changed it back';
  const remedy = entry.undoes
    ? ` To take the change back again, run \`swarmtop undo ${shortIdOf({ id: entry.undoes })}\`.`
    : '';
  return `This change by ${entry.actor} may have been overwritten: ${subject} is again exactly as it was before. A program that takes no lock saved an older copy, or ${innocent}. If git stashed it, \`git stash pop\` brings it back.${remedy}`;
}

/** A writer that takes no lock can put back what it read before our change. This is the only sign of it. */
export function overwriteItems(open: OpenSource, recent: readonly JournalEntry[]): InboxItem[] {
  const { id, view } = open;
  const items = new Map<string, InboxItem>();
  for (const lost of historiesOf(open, recent).flatMap((history) => firstLost(history, view) ?? [])) {
    const { entry, mark } = lost;
    const subject = mark.id.replace(/ \w{16}$/, '') || id;
    const answered = mark.type === 'message' && view.messages.some(({ fields }) => fields.reply_to === subject);
    if (items.has(entry.id) || answered) continue;
    // A plain `undo` would take back some other change, so an overwritten undo cannot be offered again by its action.
    const canRepeat = mark.type === 'task' && !entry.undoes;
    items.set(
      entry.id,
      newInboxItem(id, {
        tier: 2,
        kind: 'overwritten',
        subject,
        subjectType: mark.type,
        title: entry.summary,
        why: explain(lost, subject),
        options: canRepeat ? [entry.action, 'dismiss'] : ['dismiss'],
        since: toIso(entry.at),
      }),
    );
  }
  return [...items.values()];
}
