import { describeProblem } from '../../model/records.ts';
import { ago } from '../../model/time.ts';
import type { Store } from '../state/store.ts';
import { bold, gap, hang, type Line, muted, span } from '../text/line.ts';
import { toneOfBadge } from '../text/looks.ts';
import { sections } from './report.ts';

const MOST_SHOWN = 300;

export function problemsPage({ snapshot: { problems, sources }, now }: Store, width: number): Line[] {
  const listed = problems
    .toSorted((a, b) => a.severity.localeCompare(b.severity))
    .slice(0, MOST_SHOWN)
    .flatMap((problem) => [
      ...hang(
        [problem.severity === 'error' ? span('✗ ', 'bad') : span('~ ', 'warn')],
        [span(describeProblem(problem))],
        width,
      ),
      ...(problem.remedy ? hang([gap(2)], [muted(problem.remedy)], width) : []),
    ]);
  const more = problems.length > MOST_SHOWN ? [[muted('`swarmtop doctor` lists the rest.')]] : [];
  const found = sources.flatMap(({ id, path, badges, stale }) => [
    ...hang(
      [span(`${id} `, 'accent')],
      [span(path), ...badges.map((badge) => span(`  ${badge.text}`, toneOfBadge(badge)))],
      width,
    ),
    ...(stale
      ? hang([gap(2)], [span(`${stale.since ? `As of ${ago(stale.since, now)}. ` : ''}${stale.remedy}`, 'warn')], width)
      : []),
  ]);
  return sections(
    listed.length > 0 ? [...listed, ...more] : [[span('✓ No problems.', 'good')]],
    found.length > 0 ? [[bold('Sources')], ...found] : [],
  );
}
