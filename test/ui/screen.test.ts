import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BLANK, cellsOf } from '../../src/ui/terminal/cells.ts';
import { Screen } from '../../src/ui/terminal/screen.ts';
import { seeded } from '../support/property.ts';

const [WIDTH, HEIGHT, LIST_WIDTH] = [60, 12, 44];
const words = fc.array(fc.constantFrom('alpha', 'be', ' ', '        ', '购物', '\x1b[41m', '\x1b[49m', '│', 'x'), {
  minLength: 8,
  maxLength: 14,
});

function cellsFor(parts, width) {
  const cells = cellsOf(parts.join(''), false).slice(0, width - 1);
  if (/\p{Script=Han}/u.test(cells.at(-1)?.text ?? '')) cells.pop();
  return [...cells, ...new Array(width - cells.length).fill(BLANK)];
}

test('as a list scrolls beside other text, a real terminal shows each frame exactly, and some frames are scrolled', async () => {
  let scrolls = 0;
  const frames = fc.array(
    fc.record({ step: fc.integer({ min: -3, max: 3 }), beside: fc.array(words, { maxLength: 5 }) }),
    { minLength: 4 },
  );
  const check = async (rows, steps) => {
    const terminal = new xterm.Terminal({ cols: WIDTH, rows: HEIGHT, allowProposedApi: true });
    const screen = new Screen();
    let top = 10;
    for (const { step, beside } of steps) {
      top = Math.max(0, Math.min(20, top + step));
      const grid = Array.from({ length: HEIGHT }, (_, y) => [
        ...cellsFor(y === 0 || y === HEIGHT - 1 ? ['border'] : rows[top + y], LIST_WIDTH),
        ...cellsFor(beside[y] ?? [], WIDTH - LIST_WIDTH),
      ]);
      const output = screen.update({
        grid,
        lists: [{ x: 0, y: 1, width: LIST_WIDTH, height: HEIGHT - 2 }],
        caret: null,
      });
      if (output.includes('\x1b[r')) scrolls++;
      await new Promise((resolve) => terminal.write(output, resolve));

      const shownAt = (x, y) => terminal.buffer.active.getLine(y).getCell(x);
      const shown = grid.map((row, y) =>
        row.map((_, x) => `${shownAt(x, y).getChars().trim()} ${!shownAt(x, y).isBgDefault()}`),
      );
      expect(shown).toEqual(grid.map((row) => row.map(({ text, style }) => `${text.trim()} ${style !== ''}`)));
    }
  };

  await fc.assert(fc.asyncProperty(fc.array(words, { minLength: 32, maxLength: 32 }), frames, check), seeded(25));

  expect(scrolls).toBeGreaterThan(20);
});
