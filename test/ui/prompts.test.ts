/** A prompt is accepted only once all of it has been drawn, and a batch's prompt is the sum of its members' prompts. */
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { seeded } from '../support/property.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { asking, command, dashboardOn, open, question } from './running-agents.ts';

/** Words that are each short enough never to be broken, and that no other text holds. */
const words = (letter, count) => Array.from({ length: count }, (_, at) => `${letter}${at};`);
const inLines = (some) => some.map((word, at) => word + (at % 4 === 3 ? '\n' : ' ')).join('');
const aRequest = (type, letter, count, rest = {}) => ({
  ...command(words(letter, count).join('\n')),
  type,
  summary: 'Something',
  ...rest,
});

/** The open prompt alone, because the detail above it shows the request too. */
const promptIn = (screen) => screen.slice(screen.lastIndexOf('\n╭') + 1);

const size = fc.record({ width: fc.integer({ min: 16, max: 120 }), height: fc.integer({ min: 4, max: 30 }) });
const step = fc.oneof(
  { weight: 6, arbitrary: fc.constant('draw') },
  { weight: 8, arbitrary: fc.constantFrom('accept', 'accept', 'PageDown', 'PageUp', 'End', 'Down') },
  fc.constantFrom('wheel-down', 'click'),
  size,
);

const eventOf = (key) =>
  /^wheel|^click/.test(key) ? { type: 'mouse', action: key, x: 5, y: 3 } : { type: 'key', key };

const choices = words('c', 9).map((word) => `${word} and a long description of it`);
const CASES = {
  'a command': [{ ann: aRequest('command', 'a', 25) }, ['y'], 'Enter', words('a', 25)],
  'a plan': [
    { ann: aRequest('plan', 'a', 60, { format: 'markdown', text: inLines(words('a', 60)) }) },
    ['y'],
    'Enter',
    words('a', 60),
  ],
  'a batch': [
    { ann: aRequest('edit', 'a', 12), bob: aRequest('command', 'b', 12, { partial: true }) },
    ['*', 'y'],
    'y',
    [...words('a', 12), ...words('b', 12)],
  ],
  'a question': [{ ann: asking(question('Which?', choices)) }, ['a'], '1', words('c', 9)],
};

test.each(Object.keys(CASES))(
  'whatever the size, the keys and the frames, %s is drawn whole before it is sent',
  async (name) => {
    const [agents, opening, accepting, wanted] = CASES[name];
    const swarm = await aScratch().open();
    const check = (first, steps) => {
      const { ui, draw, handle, pass, sent } = dashboardOn(swarm, agents, { size: first });
      let drawn = '';
      const play = (each) => {
        pass(3000);
        if (sent.length > 0) return;
        if (each === 'draw') drawn += promptIn(draw());
        else if (each.width) ui.store.resize(each);
        else handle(eventOf(each === 'accept' ? accepting : each));
      };
      for (const each of [...opening, ...steps, { width: 40, height: 12 }]) play(each);
      for (let page = 0; page < 20; page++) for (const each of ['draw', 'accept']) play(each);

      expect(sent.length).toBeGreaterThan(0);
      expect(wanted.filter((word) => !drawn.includes(word))).toEqual([]);
    };
    const small = { width: 40, height: 10 };
    const examples = [
      [small, ['draw', 'End', 'draw', 'accept', 'draw', 'accept']],
      [small, ['draw', ...new Array(20).fill('wheel-down'), 'draw', 'accept']],
      [{ width: 20, height: 12 }, ['draw', 'accept', 'draw', { width: 120, height: 8 }, 'draw', 'accept']],
    ];
    fc.assert(fc.property(size, fc.array(step, { maxLength: 25 }), check), { ...seeded(15), examples });
  },
);

test('at 80x24, a second request that does not fit is paged to before either is allowed', async () => {
  const agents = { ann: aRequest('command', 'a', 19), bob: command('rm -rf data', { partial: true }) };
  const { press, sent, settle } = await open(agents, { size: { width: 80, height: 24 } });
  expect(promptIn(press('*', 'y'))).not.toContain('rm -rf data');
  expect(promptIn(press('y'))).toMatch(/rm -rf data.*there may be more.*y yes/s);
  expect(sent).toEqual([]);
  press('y');
  await settle();
  expect(sent).toHaveLength(2);
});

test('a long request that is only denied need not be paged through', async () => {
  const { press, sent } = await open({ ann: aRequest('edit', 'a', 300) });
  expect(press('n')).toContain('and 294 more lines');
  press('Enter');
  expect(sent).toMatchObject([{ action: 'deny' }]);
});

test('a prompt for marked agents leaves out the one at a request, and says so at both stages', async () => {
  const agents = {
    ann: { topic: 'Fix the feed', answer: 'Shall I open the pull request?' },
    bob: command('rm -rf data'),
  };
  const { press, sent, settle } = await open(agents);
  const leftOut = /Left out: bob is waiting at a request \(Run rm -rf data\)/;
  expect(promptIn(press('*', 'S'))).toMatch(leftOut);
  const confirming = promptIn(press(...'yes', 'Enter'));
  expect(confirming).toMatch(leftOut);
  expect(confirming).toContain('Fix the feed  Type "yes"');
  expect(sent).toEqual([]);
  press('y');
  await settle();
  expect(sent).toMatchObject([{ action: 'send', target: 'agents:ann', text: 'yes' }]);
});

test('a prompt keeps its line breaks, typed or pasted, and the arrows move between its lines', async () => {
  const { press, handle, sent } = await open({ ann: { answer: 'Done.' } });
  press('S', ...'one', 'Ctrl-j');
  handle({ type: 'paste', text: 'two\r\n\r\n  three' });
  press('Up', 'Up', 'Right', 'Right', 'Right', '!', 'Enter');
  expect(sent).toMatchObject([{ text: 'one\ntwo!\n\n  three' }]);
});

describe('steering', () => {
  const AGENTS = { ann: { nativeState: 'working' }, bob: { nativeState: 'working' }, cat: { nativeState: 'gone' } };

  test.each([
    ['I', 'interrupt', ['ann', 'bob'], 'cat'],
    ['Q', 'stop', ['ann', 'bob'], 'cat'],
    ['W', 'resume', ['cat'], 'ann'],
  ])('%s does %s to every marked agent that it fits', async (key, action, names, other) => {
    const { press, sent, settle } = await open(AGENTS);
    expect(press('3', '*', key)).toContain(`Left out: ${other}`);
    press('Enter');
    await settle();
    expect(sent).toMatchObject(names.map((name) => ({ action, target: `agents:${name}` })));
  });

  test('the empty dashboard says how to start an agent, and starts it in a new worktree', async () => {
    const { draw, press, change, sent } = await open({}, { size: { width: 80, height: 24 } });
    expect(draw()).toContain('Press N to start one');
    press('N', ...'Add coupons');
    change({});
    expect(draw()).not.toContain('has changed');
    press('Enter');
    expect(sent).toMatchObject([
      { action: 'start', prompt: 'Add coupons', program: 'claude', folder: '/work/shop', worktree: true },
    ]);
  });

  const diff = `diff --git a/a.js b/a.js\n--- a/a.js\n+++ b/a.js\n@@ -0,0 +1,40 @@\n${words('+d', 40).join('\n')}\n`;
  const land = ({ target }) => {
    if (target === 'agents:bob') throw new Error('bob conflicts with main in a.js.');
    return { summary: 'Merge ann into main.', diff, data: { tree: 'the tree' } };
  };

  test('one prompt shows the whole diff before a landing, which is held to that tree and to no conflicting agent', async () => {
    const agents = { ann: { topic: 'Add coupons', branch: 'ann' }, bob: { branch: 'bob' } };
    const { draw, press, sent } = await open(agents, { size: { width: 80, height: 24 }, outcomes: { land } });
    press('3', '*', 'm');
    await eventually(draw).toMatch(/Left out: bob conflicts.*Merge ann into main.*message: Add coupons/s);
    let drawn = '';
    for (let page = 0; page < 9 && sent.length === 0; page++) {
      drawn += draw();
      press('y');
    }
    expect(words('+d', 40).filter((word) => !drawn.includes(word))).toEqual([]);
    expect(sent).toMatchObject([{ target: 'agents:ann', tree: 'the tree', message: 'Add coupons' }]);
  });

  test('text typed at a landing, whose n cancels it, does not go on as keys', async () => {
    const { draw, press, handle, pass, sent } = await open({ ann: { branch: 'ann' } }, { outcomes: { land } });
    press('3', 'm');
    await eventually(draw).toContain('Merge ann into main');
    for (const key of [...'inQ', 'Enter']) {
      pass(150);
      handle({ type: 'key', key });
      draw();
    }
    expect(draw()).toContain('Ignored "Q"');
    expect(sent).toEqual([]);
  });

  test("Tab edits a landing's message, and its diff is still to be read", async () => {
    const { draw, press, sent } = await open({ ann: { topic: 'Add coupons', branch: 'ann' } }, { outcomes: { land } });
    press('3', 'm');
    await eventually(draw).toContain('Merge ann into main');
    expect(press('Tab', ...' now', 'Enter')).toMatch(/message: Add coupons now.*\+d0;.*Enter read on/s);
    press('Enter', 'Enter', 'Enter');
    expect(sent).toEqual([]);
    press('y');
    expect(sent).toMatchObject([{ tree: 'the tree', message: 'Add coupons now' }]);
  });
});
