import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { aMessage, BOARD, boardFiles, boardText } from '../../support/bbs-files.ts';
import { LOG as CHAT_LOG, entryText, lockOf } from '../../support/chat-files.ts';
import { openDashboard } from '../../support/dashboard.ts';
import { shopFiles, taskFile, taskPath } from '../../support/mediator-files.ts';
import { pondTask, pondText } from '../../support/pond-files.ts';
import { aScratch, eventually } from '../../support/scratch.ts';
import { POND, swarmFiles } from '../../support/swarm-files.ts';

const PANES = ['1 Inbox', '2 Tasks', '3 Agents', '4 BBS', '5 Chat'];

describe.each([
  [80, 24],
  [160, 48],
])('at %ix%i', (cols, rows) => {
  test('all five panes show, and follow outside edits without a key', async () => {
    const scratch = aScratch(swarmFiles());
    const screen = await openDashboard(scratch, { cols, rows });
    await screen.shows(...PANES, '3 need you', 'Build the payment API', '购物车页面', /turn nova/);

    scratch.write(taskPath('06-docs'), taskFile('06-docs', { title: 'In place' }));
    await screen.shows('In place');

    scratch.write(`${POND}.next`, pondText([pondTask('new', { title: 'By rename' })]));
    renameSync(scratch.path(`${POND}.next`), scratch.path(POND));
    await screen.shows('By rename', '2 need you');

    for (let turn = 1; turn <= 40; turn++) scratch.write(BOARD, boardText([aMessage(1, { summary: `Take ${turn}` })]));
    await screen.shows('Take 40', '1 needs you');

    scratch.write(lockOf('nova'), '').write(CHAT_LOG, scratch.read(CHAT_LOG) + entryText('nova', 'Fresh words'));
    await screen.shows('Fresh words', /lock nova/);
  });
});

test('a source that appears later is picked up, and so is a folder that is made again', async () => {
  const scratch = aScratch(shopFiles());
  const screen = await openDashboard(scratch);
  await screen.shows('swarmtop init bbs');

  scratch.write(BOARD, boardFiles([aMessage(1)])[BOARD]);
  await screen.shows('Part 1 is ready');

  rmSync(scratch.path('.agent-team/tasks'), { recursive: true });
  await screen.hides('Write the API guide');
  scratch.write(taskPath('01-again'), taskFile('01-again', { title: 'Born again' }));
  await screen.shows('Born again');
  scratch.write(taskPath('01-again'), taskFile('01-again', { title: 'Still watched' }));
  await screen.shows('Still watched');
});

test('a file that stays corrupt keeps its last view, is named, and is not written', async () => {
  const scratch = aScratch(swarmFiles());
  const screen = await openDashboard(scratch);
  const good = scratch.read(POND);
  const cut = good.split('\n').slice(0, 12).join('\n');

  scratch.write(POND, cut);

  await screen.shows(/default_tasks\.json:12: .*ends/, 'Task open');
  await screen.select('Task open');
  await screen.press('x', 'Enter');
  await screen.shows(/Nothing was written/);
  expect(scratch.read(POND)).toBe(cut);

  scratch.write(POND, good);
  await screen.press('Esc');
  await screen.hides('default_tasks.json');
});

test('a folder in place of a task is a problem beside the other tasks', async () => {
  const scratch = aScratch(shopFiles());
  mkdirSync(scratch.path(taskPath('07-odd')));
  scratch.write(taskPath('08-cut'), '---\nid: 08-cut\ntitle: Cut sh');
  const screen = await openDashboard(scratch);
  await screen.press('!');
  await screen.shows('07-odd.md', /08-cut\.md:\d+: /);
  await screen.press('Esc');
  await screen.shows('Write the API guide');
});

test("escape sequences in agents' text reach neither the screen, the title nor a notice", async () => {
  const attack = '\x1b]52;c;ZXZpbA==\x07\x1b[2J\x9b31m\x1bPtmux;x\x1b\\ #(touch pwned)';
  const scratch = aScratch(swarmFiles());
  const screen = await openDashboard(scratch);
  await screen.shows('3 need you');

  scratch.write(POND, pondText([pondTask('bad', { status: 'failed', title: `A${attack}`, failureReason: attack })]));
  scratch.write(taskPath('02-payment-api'), taskFile('02-payment-api', { status: 'done', body: `# ${attack}` }));
  scratch.write(BOARD, boardText([aMessage(1, { summary: attack, from: attack })]));
  scratch.write(CHAT_LOG, entryText('nova', attack));
  await screen.shows('A^[]52;c;ZXZpbA==^G', '1 needs you');
  await screen.press('2', '3', '4', '5', 'j', 'T');
  await screen.shows(/What happened|While you were here/);

  for (const sequence of ['\x1b]52', '\x1b[2J', '\x9b', '\x1bP']) expect(screen.output).not.toContain(sequence);
  const titles = screen.output
    .split('\x1b]2;')
    .slice(1)
    .map((rest) => rest.slice(0, rest.indexOf('\x07')));
  expect(titles.at(-1)).toContain('(touch pwned)');
  expect(titles.join()).not.toContain('#');
});

test('Chinese text and emoji leave every border in its column', async () => {
  const titles = [
    '购物车页面'.repeat(9),
    'x购物车页面'.repeat(9),
    '👨‍👩‍👧‍👦 ❤️ 🇫🇷 👍🏽 1️⃣ 🫠 ⏸️ é'.repeat(5),
    'مرحبا بالعالم',
  ];
  const tasks = titles.map((title, at) => pondTask(`t${at}`, { title, status: 'failed', failureReason: title }));
  const screen = await openDashboard(aScratch({ ...swarmFiles(), [POND]: pondText(tasks) }), { cols: 81, rows: 24 });
  await screen.press('G');
  await screen.shows('x购物车');

  const edge = (y) => screen.terminal.buffer.active.getLine(y).getCell(80).getChars();
  await eventually(() => Array.from({ length: 22 }, (_, y) => edge(y + 1)).join('')).toMatch(/^[│╮╯]{22}$/);
});
