import { pointWidth } from '../../model/width.ts';
import type { TextField } from '../state/text-field.ts';
import { type Line, span } from '../text/line.ts';

/** A text box's content, broken at the edge: at most `most` lines, among them the caret's. */
export function fieldLines({ value, caret }: TextField, width: number, most: number, focused: boolean): Line[] {
  const rows = [{ start: 0, end: 0 }];
  let used = 0;
  let at = 0;
  for (const point of value) {
    const size = point === '\n' ? 0 : pointWidth(point);
    // The last column is kept for the caret.
    if (used + size >= Math.max(3, width)) {
      rows.push({ start: at, end: at });
      used = 0;
    }
    at += point.length;
    used = point === '\n' ? 0 : used + size;
    if (point === '\n') rows.push({ start: at, end: at });
    else Object.assign(rows.at(-1) ?? {}, { end: at });
  }
  const current = rows.findLastIndex(({ start }) => start <= caret);
  const first = Math.max(0, current - most + 1);
  return rows
    .slice(first, first + most)
    .map(({ start, end }, offset) =>
      focused && first + offset === current
        ? [span(value.slice(start, caret)), { ...span(value.slice(caret, end) || ' '), caret: true }]
        : [span(value.slice(start, end))],
    );
}
