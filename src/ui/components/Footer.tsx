import { relative } from 'node:path';
import { Box } from 'ink';
import { describeProblem } from '../../model/records.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { ago } from '../../model/time.ts';
import type { Hint, Hints } from '../input/hints.ts';
import { shorten } from '../pages/prompt-text.ts';
import type { Notice } from '../state/state.ts';
import type { TextField } from '../state/text-field.ts';
import { bold, gap, joined, type Line, lineWidth, muted, span, wrap } from '../text/line.ts';
import { useTerminalSize } from './contexts.ts';
import { Label, StyledLine, StyledLines } from './Label.tsx';
import { TextBox } from './TextBox.tsx';

export const hintLine = (hints: readonly Hint[]): Line =>
  joined(
    hints.map(({ key, label }) => [bold(key, 'accent'), span(` ${label}`)]),
    gap(2),
  );

/** As many keys as fit. */
export function KeyHints({ left, right }: Hints) {
  const { width } = useTerminalSize();
  const fits = (hints: readonly Hint[]) => lineWidth(hintLine(hints)) <= width - 2;
  let kept = right;
  for (const hint of right.toSorted((a, b) => (b.yieldsTo ?? 0) - (a.yieldsTo ?? 0))) {
    if (hint.yieldsTo && !fits([...left.slice(0, hint.yieldsTo), ...kept]))
      kept = kept.filter((other) => other !== hint);
  }
  const shown = left.filter((_, index) => fits([...left.slice(0, index + 1), ...kept]));
  return (
    <Box height={1} paddingX={1} justifyContent="space-between">
      <StyledLine line={hintLine(shown)} />
      <StyledLine line={hintLine(kept)} />
    </Box>
  );
}

const MOST_NOTICE_LINES = 4;

/** A long notice covers the bottom of the panes rather than lose its end. */
export function NoticeLines({ text, tone }: Notice) {
  const width = Math.max(4, useTerminalSize().width - 2);
  return (
    <Box flexDirection="column" paddingX={1}>
      <StyledLines lines={shorten(wrap([span(text.slice(0, 2000), tone)], width), MOST_NOTICE_LINES, width)} />
    </Box>
  );
}

/** Says that keys were dropped, and shows the end of what they spelt. */
export function IgnoredLine({ text }: { text: string }) {
  return (
    <Box height={1} paddingX={1}>
      <Label tone="warn">{`Ignored ${text === '' ? 'a key' : `"${text}"`}: no text box was open. Esc goes on.`}</Label>
    </Box>
  );
}

/** The box for a filter or a search. */
export function QueryLine({ query, tip }: { query: TextField; tip: string }) {
  const { width } = useTerminalSize();
  const keys = hintLine([
    { key: 'Enter', label: 'keep' },
    { key: 'Esc', label: 'clear' },
  ]);
  const help = width >= 80 ? [muted(`${tip}   `), ...keys] : [];
  return (
    <Box height={1} paddingX={1}>
      <Label bold tone="accent">
        /
      </Label>
      <TextBox field={query} width={width - 3 - lineWidth(help)} rows={1} focused />
      <StyledLine line={help} />
    </Box>
  );
}

/** The first error, or else why a source is stale. */
export function ProblemLine({ snapshot, now, moreKey }: { snapshot: Snapshot; now: number; moreKey: string }) {
  const { text, tone } = firstProblem(snapshot, now);
  return (
    <Box height={1} flexGrow={1} paddingX={1} columnGap={1}>
      <Box width={0} flexGrow={1}>
        <Label tone={tone}>{text}</Label>
      </Box>
      <StyledLine line={hintLine([{ key: moreKey, label: 'more' }])} />
    </Box>
  );
}

function firstProblem({ problems, sources }: Snapshot, now: number): Notice {
  const error = problems.find(({ severity }) => severity === 'error');
  if (!error) {
    const { id, stale } = sources.find((source) => source.stale) ?? {};
    return { text: `~ ${id}${stale?.since ? `, as of ${ago(stale.since, now)}` : ''}: ${stale?.remedy}`, tone: 'warn' };
  }
  const base = sources.find(({ id }) => id === error.source)?.path;
  const path =
    base && error.path.startsWith(`${base}/`) ? relative(base, error.path) : error.path.split('/').slice(-2).join('/');
  return { text: `✗ ${describeProblem({ ...error, path })}`, tone: 'bad' };
}
