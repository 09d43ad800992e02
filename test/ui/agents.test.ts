/** What the rows and the detail say of running agents. */
import chalk from 'chalk';
import { describe, expect, test } from 'vitest';
import { eventually } from '../support/scratch.ts';
import { asking, command, open, question } from './running-agents.ts';

chalk.level = 2;

const tokens = (context) => ({ input: 1_250_000, output: 8400, context, window: 200_000 });
const SIX = {
  'shop/claude-shop-11': {
    topic: 'Add coupon codes',
    prompt: 'Let the cart take a coupon',
    model: 'large-model',
    tokens: tokens(82_000),
    overlaps: [{ agent: 'agents:claude-shop-12', files: ['src/cart.js'] }],
    request: command('rm -rf data/tmp', { folder: '/work/shop/db' }),
  },
  'shop/claude-shop-12': {
    topic: 'VAT by country',
    nativeState: 'working',
    step: 'Edit cart.js',
    tokens: tokens(24_000),
    overlaps: [{ agent: 'agents:claude-shop-11', files: ['src/cart.js'] }],
  },
  'api/claude-api-13': { topic: 'Cursor paging', nativeState: 'working', step: 'Run npm test' },
  'api/claude-api-14': { topic: 'Rate limits', nativeState: 'working', prompt: 'Limit each key' },
  'blog/claude-blog-15': { topic: 'Fix the feed', answer: 'It is **valid**.\n\n- No drafts\n- UTC dates' },
  'blog/claude-blog-16': { topic: 'Dark theme' },
};

test.each([
  [80, 24],
  [180, 50],
])('at %ix%i, six agents go by topic and project, and the request is in view', async (width, height) => {
  const screen = (await open(SIX, { size: { width, height } })).draw();
  for (const [name, { topic }] of Object.entries(SIX))
    expect(screen).toMatch(new RegExp(`${name.split('/')[0]} +${topic}`));
  expect(screen).not.toMatch(/claude-\w+-\d/);
  expect(screen).toMatch(/asking +shop +Add coupon codes.*⇄.* 41%/);
  expect(screen).toMatch(/working +shop +VAT by country.*⇄.* 12%/);
  for (const doing of ['Edit cart.js', 'Limit each key']) expect(screen).toContain(doing);
  expect(screen).toMatch(/Wants to run, in \/work\/shop\/db.*\n.*rm -rf data\/tmp/);
  expect(screen).toMatch(/^ 2 Tasks.* 4 BBS.* 5 Chat: none/m);
});

test('short lists leave most of a wide screen to the detail, which says what was asked and used', async () => {
  const { draw, ui } = await open(SIX, { size: { width: 180, height: 50 } });
  expect(ui.store.layout.detail).toMatchObject({ height: 48, width: expect.toSatisfy((width) => width >= 110) });
  for (const text of [
    '⇄ Also changed by "VAT by country": src/cart.js',
    'You asked Let the cart take a coupon',
    'large-model',
    '1.3M in, 8k out, context 82k of 200k (41%)',
  ])
    expect(draw()).toContain(text);
});

test('an answer is drawn as Markdown, in the inbox and on its agent', async () => {
  const { press } = await open(SIX, { size: { width: 180, height: 50 } });
  for (const screen of [press('j'), press('3', '/', ...'feed', 'Enter')]) {
    expect(screen).toMatch(/│ It is valid\..*• No drafts.*• UTC dates/s);
  }
});

test('unread answers are counted apart from what needs the owner, and are not all clear', async () => {
  expect((await open(SIX)).draw()).toMatch(/! 1 needs you +1 unread.*\n.*Inbox 1, 1 unread/);
  expect((await open({ ann: { answer: 'Done.' } })).draw()).not.toMatch(/all clear|needs you/);
});

test('a crashed agent has that word in the inbox, in its row and in its report', async () => {
  const { press } = await open({ ann: {}, bob: { nativeState: 'gone', crashed: true, activity: 'ended in mid-turn' } });
  const screen = press('3');
  expect(screen.match(/crashed/g)).toHaveLength(3);
  expect(screen).not.toContain('gone');
});

test('a click on either line of a tall row selects it', async () => {
  const { draw, handle } = await open(SIX, { size: { width: 180, height: 50 } });
  const y = draw()
    .split('\n')
    .findIndex((line) => line.includes('Run npm test'));
  handle({ type: 'mouse', action: 'click', x: 20, y });
  expect(draw()).toMatch(/>● working +api +Cursor paging/);
});

test('y does nothing on a row that has no request, and n adds nothing', async () => {
  const { press } = await open(SIX);
  press('j');
  for (const key of 'yn') expect(press(key)).not.toMatch(/Copied|copy|Esc cancel/);
});

describe('the detail shows a whole request', () => {
  test('an edit as a diff in colour', async () => {
    const edit = { ...command('@@ -1 +1 @@\n-old\n+new\n - kept'), type: 'edit', format: 'diff', summary: 'Edit a.js' };
    const { paint } = await open({ ann: edit });
    const colourOf = (text) => {
      const row = paint().grid.find((cells) =>
        cells
          .map((cell) => cell.text)
          .join('')
          .includes(text),
      );
      return row[
        row
          .map((cell) => cell.text)
          .join('')
          .indexOf(text)
      ].style;
    };
    expect(new Set(['-old', '+new', '- kept'].map(colourOf)).size).toBe(3);
  });

  test('a plan as Markdown', async () => {
    const plan = { ...command('# Steps\n- **Copy** it'), type: 'plan', format: 'markdown', summary: 'A plan' };
    expect((await open({ ann: plan })).draw()).toMatch(/ {2}Steps.*\n.*• Copy it/);
  });

  test('every question of a form, with its choices', async () => {
    const form = asking(question('Which database?', ['Postgres']), question('Which host?', ['North']));
    expect((await open({ ann: form })).draw()).toMatch(/1 Postgres.*\n.*Which host\?.*\n.*1 North/);
  });
});

test('the Turns tab opens on the newest turn', async () => {
  const text = Array.from({ length: 60 }, (_, at) => `**Turn ${at}**`).join('\n\n');
  const { press, draw } = await open({ ann: {} }, { outcomes: { turns: () => ({ text, markdown: true }) } });
  press('3', ']', ']');
  await eventually(draw).toContain('│ Turn 59 ');
});
