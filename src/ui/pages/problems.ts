import { describeProblem } from '../../model/records.ts';
import { ago } from '../../model/time.ts';
import type { Store } from '../state/store.ts';
import { bold, gap, type Line, muted, span, wrapWithHangingIndent } from '../text/line.ts';
import { toneOfBadge } from '../text/state-styles.ts';
import { sections } from './report.ts';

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
