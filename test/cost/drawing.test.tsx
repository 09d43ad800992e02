import chalk from 'chalk';
import fc from 'fast-check';
import { renderToString } from 'ink';
import { expect, test } from 'vitest';
import { Painter } from '../../src/ui/draw/painter.tsx';
import { Rows } from '../../src/ui/draw/Rows.tsx';
import { cellsOf } from '../../src/ui/terminal/cells.ts';
import { fit, muted, span } from '../../src/ui/text/line.ts';
import { DARK } from '../../src/ui/theme.ts';

chalk.level = 2;

const WIDTH = 40;

function paint(painter, lines) {
  const rect = { x: 0, y: 0, width: WIDTH, height: lines.length };
  return painter.paint([{ id: 'pane', rect, element: <Rows lines={lines} /> }], WIDTH, lines.length).patches[0].rows;
}

test('when a list scrolls beside another, Ink draws only the item that comes into view', () => {
  const painter = new Painter(DARK, false);
  const from = (top) =>
    Array.from({ length: 30 }, (_, row) => [span(`Open ${100 + top + row}`), muted(` Done ${row}`)]);
  paint(painter, from(0));
  const { spans } = painter.counts;
  paint(painter, from(1));
  expect(painter.counts.spans - spans).toBe(1);
});

test('rows that are put together from kept spans are those that Ink draws whole', () => {
  const painter = new Painter(DARK, false);
  const text = fc.array(fc.constantFrom('a', 'word', ' ', '   ', '@', '$&', '─', '…', '购物', '🌙', 'x\u0301'), {
    maxLength: 6,
  });
  const look = fc.record({
    tone: fc.constantFrom('text', 'muted', 'bad'),
    bold: fc.boolean(),
    italic: fc.boolean(),
    selected: fc.boolean(),
  });
  const aSpan = fc.tuple(text, look).map(([parts, style]) => ({ ...span(parts.join('')), ...style }));
  const aLine = fc.array(aSpan, { maxLength: 6 }).map((line) => fit(line, WIDTH));
  const check = (lines) => {
    const whole = renderToString(<Rows lines={lines} />, { columns: WIDTH }).split('\n');
    expect(paint(painter, lines)).toEqual(lines.map((_, row) => cellsOf(whole[row] ?? '', WIDTH, false)));
  };
  fc.assert(fc.property(fc.array(aLine, { minLength: 1, maxLength: 12 }), check), { seed: 6, numRuns: 40 });
});
