/** The pages that list the journal's entries and the sources' problems. */
import { authorOf, type JournalEntry } from '../../files/journal-entries.ts';
import { describeProblem } from '../../model/records.ts';
import { ago, localTime } from '../../model/time.ts';
import type { Store } from '../state/store.ts';
import { bold, gap, type Line, muted, span, wrapWithHangingIndent } from '../text/line.ts';
import { toneOfBadge } from '../text/state-styles.ts';
import { sections } from './report.ts';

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

const MOST_SHOWN = 300;

export function problemsPage({ snapshot: { problems, sources }, now }: Store, width: number): Line[] {
  const listed = problems
    .toSorted((a, b) => a.severity.localeCompare(b.severity))
    .slice(0, MOST_SHOWN)
    .flatMap((problem) => [
      ...wrapWithHangingIndent(
        [problem.severity === 'error' ? span('✗ ', 'bad') : span('~ ', 'warn')],
        [span(describeProblem(problem))],
        width,
      ),
      ...(problem.remedy ? wrapWithHangingIndent([gap(2)], [muted(problem.remedy)], width) : []),
    ]);
  const more = problems.length > MOST_SHOWN ? [[muted('`swarmtop doctor` lists the rest.')]] : [];
  const found = sources.flatMap(({ id, path, badges, stale }) => [
    ...wrapWithHangingIndent(
      [span(`${id} `, 'accent')],
      [span(path), ...badges.map((badge) => span(`  ${badge.text}`, toneOfBadge(badge)))],
      width,
    ),
    ...(stale
      ? wrapWithHangingIndent(
          [gap(2)],
          [span(`${stale.since ? `As of ${ago(stale.since, now)}. ` : ''}${stale.remedy}`, 'warn')],
          width,
        )
      : []),
  ]);
  return sections(
    listed.length > 0 ? [...listed, ...more] : [[span('✓ No problems.', 'good')]],
    found.length > 0 ? [[bold('Sources')], ...found] : [],
  );
}
