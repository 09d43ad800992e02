import { authorOf, type JournalEntry } from '../../files/journal-entries.ts';
import { localTime } from '../../model/time.ts';
import { type Line, muted, span, wrapWithHangingIndent } from '../text/line.ts';

/** The audit trail, newest first. */
export function logPage(entries: readonly JournalEntry[], width: number): Line[] {
  if (entries.length === 0) return [[muted('No change has been made here through swarmtop.')]];
  return entries
    .toReversed()
    .flatMap(({ at, source, summary, ...author }) =>
      wrapWithHangingIndent(
        [muted(`${localTime(at, 'MM-dd HH:mm')} `)],
        [span(`${authorOf(author)} `, 'accent'), span(summary), muted(`  ${source}`)],
        width,
      ),
    );
}
