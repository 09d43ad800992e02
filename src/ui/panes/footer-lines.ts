import { relative } from 'node:path';
import { describeProblem } from '../../model/records.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { ago } from '../../model/time.ts';
import type { Hint } from '../input/hints.ts';
import type { Notice } from '../state/state.ts';
import type { TextField } from '../state/text-field.ts';
import { bold, clip, fit, gap, joined, type Line, lineWidth, muted, span, spread, wrap } from '../text/line.ts';
import { fieldLines } from './field-lines.ts';

export const hintLine = (hints: readonly Hint[]): Line =>
  joined(
    hints.map(([key, label]) => [bold(key, 'accent'), span(` ${label}`)]),
    gap(2),
  );

/** A pinned hint goes unless this many of the others fit beside it. */
const GIVE_WAY = [
  ['quit', 5],
  ['open', 3],
  ['more', 2],
] as const;

/** As many hints as fit. In a narrow footer the first action outlasts all but the help. */
export function keysLine(hints: readonly Hint[], pinned: readonly Hint[], width: number): Line {
  const fits = (all: readonly Hint[]) => lineWidth(hintLine(all)) <= width - 2;
  let right = pinned;
  for (const [spared, wanted] of GIVE_WAY)
    if (!fits([...hints.slice(0, wanted), ...right])) right = right.filter(([, label]) => label !== spared);
  const left = [...hints];
  while (left.length > 0 && !fits([...left, ...right])) left.pop();
  return fit([gap(1), ...spread(hintLine(left), hintLine(right), width - 2)], width);
}

const MOST_NOTICE_LINES = 4;

/** A long one covers the bottom of the panes rather than lose its end. */
export function noticeLines({ text, tone }: Notice, width: number): Line[] {
  const lines = wrap([span(text.slice(0, 2000), tone)], width - 2);
  const rest = clip(lines.slice(MOST_NOTICE_LINES - 1).flat(), width - 2);
  return [...lines.slice(0, MOST_NOTICE_LINES - 1), ...(rest.length > 0 ? [rest] : [])].map((line) =>
    fit([gap(1), ...line], width),
  );
}

/** Says that keys were dropped, and shows the end of what they spelt. */
export function ignoredLine(text: string, width: number): Line {
  const what = text === '' ? 'a key' : `"${text}"`;
  return fit([gap(1), span(`Ignored ${what}: no text box was open. Esc goes on.`, 'warn')], width);
}

export function filterLine(query: TextField, width: number): Line {
  const tip =
    width >= 70
      ? [
          muted('agent: status: source:   '),
          ...hintLine([
            ['Enter', 'keep'],
            ['Esc', 'clear'],
          ]),
        ]
      : [];
  const [text = []] = fieldLines(query, width - 6 - lineWidth(tip), 1, true);
  return fit([bold(' /', 'accent'), ...spread(text, tip, width - 3)], width);
}

/** The first error, or else why a source is stale. */
export function problemLine({ problems, sources }: Snapshot, now: number, key: string, width: number): Line {
  const error = problems.find(({ severity }) => severity === 'error');
  const base = sources.find(({ id }) => id === error?.source)?.path;
  const { id, stale } = sources.find((source) => source.stale) ?? {};
  const path =
    error && base && error.path.startsWith(`${base}/`)
      ? relative(base, error.path)
      : error?.path.split('/').slice(-2).join('/');
  const text = error
    ? span(`✗ ${describeProblem({ ...error, path: path ?? '' })}`, 'bad')
    : span(`~ ${id}${stale?.since ? `, as of ${ago(stale.since, now)}` : ''}: ${stale?.remedy}`, 'warn');
  return fit([gap(1), ...spread([text], hintLine([[key, 'more']]), width - 2)], width);
}
