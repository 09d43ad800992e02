import chalk from 'chalk';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tabsOf } from '../../src/ui/actions/evidence.ts';
import { cellsOf } from '../../src/ui/terminal/cells.ts';
import { THEMES } from '../../src/ui/theme.ts';
import { mediatorFiles } from '../support/mediator-files.ts';
import { seeded } from '../support/property.ts';
import { aScratch } from '../support/scratch.ts';
import { swarmFiles } from '../support/swarm-files.ts';
import { inkFrame, inProcess } from './in-process.tsx';

chalk.level = 2;

const LOOKING_KEYS = [...'jjk12345lhGgbz*@]/:?Tv!rwAn', 'Enter', 'Esc', 'Esc', 'Esc', 'Space', 'Tab', '购'];
const describeRow = (cells) =>
  cells
    .map(({ text, style }) => (style === '' ? text : `<${style}>${text}`))
    .join('')
    .trimEnd();

test('after any keys, the painter has the very cells and colours that Ink renders for the whole dashboard', async () => {
  const swarm = await aScratch(swarmFiles()).open();
  const readingOnly = (real) => ({ ...real, perform: async () => ({ summary: 'Done' }) });
  const sizes = fc.constantFrom([40, 10], [61, 15], [80, 24], [100, 31]);
  const themes = fc.constantFrom(THEMES.dark, { ...THEMES.dark, selection: null });
  const keys = fc.array(fc.constantFrom(...LOOKING_KEYS), { minLength: 4, maxLength: 8 });

  const check = ([width, height], theme, pressed) => {
    const dashboard = inProcess(swarm, { size: { width, height }, theme, wrapBackend: readingOnly });
    for (const key of pressed) {
      dashboard.press(key);
      const fromInk = inkFrame(dashboard.element()).split('\n');
      expect(dashboard.paint().grid.map(describeRow)).toEqual(fromInk.map((line) => describeRow(cellsOf(line, false))));
    }
  };
  fc.assert(fc.property(sizes, themes, keys, check), seeded(20));
});

test('a key that scrolls a long list has Ink draw a few elements, not the whole screen', async () => {
  const tasks = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`job-${at}`, {}]));
  const dashboard = inProcess(await aScratch(mediatorFiles(tasks)).open(), { size: { width: 160, height: 48 } });
  dashboard.press('2');
  const wholeScreen = dashboard.painter.drawnElements;
  dashboard.press('PageDown', 'PageDown');
  const before = dashboard.painter.drawnElements;

  dashboard.press('j');

  expect(dashboard.painter.drawnElements - before).toBeLessThan(wholeScreen / 6);
});

test('reading unchanged files again has Ink draw no row of any pane', async () => {
  const dashboard = inProcess(await aScratch(swarmFiles()).open(), { size: { width: 160, height: 48 } });
  const screen = dashboard.draw();
  const before = dashboard.painter.drawnElements;

  dashboard.readAgain();

  expect(dashboard.draw()).toBe(screen);
  // Only the labels of the detail's tabs are drawn with every frame.
  expect(dashboard.painter.drawnElements - before).toBe(tabsOf(dashboard.ui).length);
});

test("the terminal's cursor is at the caret of the text box, counted in columns", async () => {
  const dashboard = inProcess(await aScratch(swarmFiles()).open());
  expect(dashboard.paint().caret).toBeNull();
  dashboard.press('/', '购', 'a', 'b', 'Left');
  expect(dashboard.paint().caret).toEqual({ x: 5, y: 29 });
});
