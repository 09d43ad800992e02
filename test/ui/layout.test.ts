import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layoutOf } from '../../src/ui/state/layout.ts';
import { PANES } from '../../src/ui/state/state.ts';
import { agentFile, mediatorFiles, shopFiles } from '../support/mediator-files.ts';
import { holds } from '../support/property.ts';
import { aScratch } from '../support/scratch.ts';
import { inProcess } from './in-process.tsx';

const size = fc.record({ width: fc.integer({ min: 40, max: 220 }), height: fc.integer({ min: 10, max: 70 }) });
const needs = fc.record({
  focus: fc.constantFrom(...PANES),
  zoom: fc.boolean(),
  detail: fc.constantFrom('none', 'closed', 'open', 'wide'),
  lines: fc.record(Object.fromEntries(PANES.map((pane) => [pane, fc.option(fc.nat(60), { freq: 3 })]))),
  nameWidth: fc.nat(70),
  hasProblem: fc.boolean(),
});

test('at any size and with any content, the panes cover the body exactly once, and each has a line', () =>
  holds([size, needs], (screen, wanted) => {
    const { body, panes, detail, collapsed } = layoutOf(screen, wanted);
    const framed = [...Object.values(panes), detail].filter(Boolean);
    const covered = new Uint8Array(body.width * body.height);
    for (const { x, y, width, height } of [...framed, collapsed?.rect].filter(Boolean)) {
      expect(x + width <= body.width && y >= body.y && y + height <= body.y + body.height).toBe(true);
      for (let at = 0; at < width * height; at++)
        covered[(y - body.y + Math.floor(at / width)) * body.width + x + (at % width)]++;
    }
    expect(new Set(covered)).toEqual(new Set([1]));
    expect(Math.min(...framed.map(({ height }) => height))).toBeGreaterThanOrEqual(3);
  }));

const open = async (files, width = 80, height = 24) =>
  inProcess(await aScratch(files).open(), { size: { width, height } });

test('an absent BBS and chat share one line, and a number still opens one', async () => {
  const { draw, press } = await open(shopFiles());
  expect(draw()).toMatch(/^ 4 BBS: none.* 5 Chat: none/m);
  expect(press('4')).toMatch(/\[4 BBS\].*No docs\/bbs.*swarmtop init bbs/s);
});

test('a narrow screen with lines to spare puts the detail below the panes', async () => {
  const { draw } = await open(mediatorFiles({ a: { status: 'failed' } }, { agents: {} }));
  expect(draw()).toMatch(/2 Tasks.*recommended/s);
});

test('the cursor stays on its task between the table and the board', async () => {
  const { press } = await open(shopFiles(), 160, 48);
  expect(press('2', 'G', 'b')).toContain('>✓ 01 Design');
  expect(press('h', 'j', 'b')).toMatch(/>~ blocked +04 +Checkout page/);
});

test("the filter takes full-width punctuation, and an agent's display name finds its tasks", async () => {
  const files = mediatorFiles({ a: { title: 'Cart (new)' }, b: { title: 'Docs', owner: 'writer' } });
  const swarm = await aScratch({ ...files, '.claude/agents/writer.md': agentFile('writer') }).open();
  swarm.snapshot.agents.find(({ id }) => id === 'writer').name = '小作家';
  const { press } = inProcess(swarm);
  const tasksFor = (query) => press('Esc', '/', ...query, 'Enter').match(/(?<=○ open +)(Cart|Docs)/g);

  expect(tasksFor('（new）')).toEqual(['Cart']);
  expect(tasksFor('agent：小作家')).toEqual(['Docs']);
  expect(tasksFor('agent：backend，writer')).toEqual(['Cart', 'Docs']);
});

test('an error of several lines keeps its lines in the report', async () => {
  const scratch = aScratch(mediatorFiles({ a: { status: 'in_progress' } }));
  await scratch.json(
    '--as',
    'backend',
    'escalate',
    'a',
    '--reason',
    'max_attempts',
    '--error',
    'Test failed\n  at cart.js:4',
  );
  const lines = inProcess(await scratch.open(), { size: { width: 160, height: 48 } })
    .press('Enter', 'z')
    .split('\n');
  expect(lines.findIndex((line) => line.includes('at cart.js:4'))).toBe(
    lines.findIndex((line) => line.includes('Test failed')) + 1,
  );
});
