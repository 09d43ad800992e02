/** The keys on running agents' requests. */
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { seeded } from '../support/property.ts';
import { aScratch } from '../support/scratch.ts';
import { asking, command, dashboardOn, open, question } from './running-agents.ts';

test('the detail shows the whole request and its choices, marks the one that widens, and recommends none', async () => {
  const screen = (await open({ backend: command('npm run migrate -- --env staging\n  && *touch* done') })).draw();

  for (const text of ['backend · claude · shop', 'npm run migrate -- --env staging', '  && *touch* done', '3 No']) {
    expect(screen).toContain(text);
  }
  expect(screen).toMatch(/2 Yes, and do not ask again +\(changes/);
  expect(screen).toMatch(/^ y allow once +n deny +a\/R answer/m);
  expect(screen).not.toMatch(/recommended/);
});

describe('two keys settle a request', () => {
  test.each([
    [['y', 'Enter'], { action: 'allow' }],
    [['n', ...'later', 'Enter'], { action: 'deny', note: 'later' }],
    [['a', '3'], { action: 'answer', answer: ['3'] }],
    [['3', 'y', 'Enter'], { action: 'allow' }],
  ])('%j', async (keys, wanted) => {
    const { press, sent, settle } = await open({ backend: command('npm test') });
    press(...keys);
    expect(await settle()).toContain('Delivered: as its pane shows');
    expect(sent).toEqual([{ ...wanted, target: 'agents:backend', confirmed: undefined, basis: expect.any(String) }]);
  });
});

test('an answer that the agent was not seen to take says so', async () => {
  const { press, settle } = await open({ backend: command('npm test') }, { told: false });
  press('y', 'Enter');
  expect(await settle()).toContain('Not confirmed: as its pane shows');
});

test('no run of Enter, a, R, Space and Esc sends anything', async () => {
  const swarm = await aScratch().open();
  const check = (keys) => {
    const { press, sent } = dashboardOn(swarm, { backend: command('npm test') });
    press(...keys);
    expect(sent).toEqual([]);
  };
  const keys = fc.array(fc.constantFrom('Enter', 'Enter', 'a', 'R', 'Space', 'Esc'), { minLength: 2, maxLength: 6 });
  fc.assert(fc.property(keys, check), { ...seeded(25), examples: [[['a', 'Enter', 'Enter']], [['Enter', 'Enter']]] });
});

test('a choice that changes a rule says so, and takes y', async () => {
  const { press, sent } = await open({ backend: command('npm test') });
  expect(press('a', '2', 'Enter', '2')).toMatch(/This changes a rule.*y yes/s);
  expect(sent).toEqual([]);
  press('y');
  expect(sent).toMatchObject([{ answer: ['2'], confirmed: 'terminal' }]);
});

test('a command that is taller than the screen is paged to its end before it is allowed', async () => {
  const text = `${'echo harmless\n'.repeat(14)}rm -rf build`;
  const { press, sent } = await open({ backend: command(text) }, { size: { width: 40, height: 10 } });
  let screen = press('y');
  expect(screen).toContain('Enter read on');
  for (let page = 0; page < 9 && !screen.includes('rm -rf build'); page++) screen = press('Enter');
  expect(screen).toContain('rm -rf build');
  expect(sent).toEqual([]);
  press('Enter');
  expect(sent).toMatchObject([{ action: 'allow' }]);
});

test('a request that changes under the cursor takes no key for a moment', async () => {
  const { draw, change, handle, sent } = await open({ backend: command('npm test') });
  draw();
  change({ backend: command('rm -rf build') });
  for (const key of ['y', 'Enter']) {
    draw();
    handle({ type: 'key', key });
  }
  expect(sent).toEqual([]);
});

test('an open prompt says at once that its request has changed', async () => {
  const { press, change, draw } = await open({ backend: command('npm test') });
  press('n');
  change({ backend: command('npm test') });
  expect(draw()).not.toContain('has changed');
  change({ backend: command('rm -rf build') });
  expect(draw()).toContain('This has changed since you opened the prompt');
});

test('the basis that is sent is that of the request on screen, not of one that has replaced it', async () => {
  const basisOf = async (shown, meanwhile = shown) => {
    const { press, change, sent } = await open({ backend: command(shown) });
    press('y');
    change({ backend: command(meanwhile) });
    press('Enter');
    return sent[0].basis;
  };
  const basis = await basisOf('npm test', 'rm -rf build');
  expect(basis).toBe(await basisOf('npm test'));
  expect(basis).not.toBe(await basisOf('rm -rf build'));
});

describe('questions', () => {
  const DATABASE = question('Which database?', ['Postgres', 'SQLite']);

  test.each([
    ['a typed answer', [DATABASE], [...'use 2 files', 'Enter'], ['use 2 files']],
    ['a typed answer that starts with a digit', [DATABASE], ['Tab', ...'2 of them', 'Enter'], ['2 of them']],
    ['a choice reached with the arrows', [DATABASE], ['Down', 'Down', 'Enter'], ['2']],
    ['a question with no choices', [question('How many?', [])], ['3', 'Enter'], ['3']],
    ['choices that are numbers', [question('How many?', ['2', '4'])], ['2'], ['4']],
    [
      'two questions, the second with several ticks',
      [DATABASE, question('Which parts?', ['A', 'B', 'C'], { multiple: true })],
      ['1', '3', '1', 'Enter'],
      ['1', '1,3'],
    ],
  ])('%s', async (_, questions, keys, answer) => {
    const { press, sent } = await open({ backend: asking(...questions) });
    press('a', ...keys);
    expect(sent).toMatchObject([{ action: 'answer', answer }]);
  });

  test('a digit does not answer a question that has not been drawn yet', async () => {
    const { press, handle, sent } = await open({
      backend: asking(DATABASE, question('Which host?', ['North', 'South'])),
    });
    press('a');
    for (const key of '11') handle({ type: 'key', key });
    expect(sent).toEqual([]);
    expect(press()).toContain('2 of 2  Which host?');
  });
});

describe('identical requests', () => {
  const requests = {
    ann: command('npm test'),
    bob: command('npm test'),
    cat: command('npm test', { partial: true }),
    'blog/dan': command('npm test'),
  };

  test('are one row and one decision, which names everyone; a partly seen one and another project stay apart', async () => {
    const { draw, press, sent, settle } = await open(requests);
    expect(draw()).toMatch(/Inbox 4\].*\n.*2 agents.*\n.*Run npm test.*\n.*cat +partial.*\n.*\n.*blog +dan/);
    expect(press('y')).toMatch(/ann, in \/work\/ann.*\n.*bob, in \/work\/bob/);
    press('Enter');
    await settle();
    expect(sent.map(({ target }) => target)).toEqual(['agents:ann', 'agents:bob']);
  });

  test("show one agent's evidence at a time, say whose it is, and . goes to the next", async () => {
    const { press } = await open(requests);
    expect(press(']')).toContain('1 of 2: ann');
    expect(press('.')).toContain('2 of 2: bob');
    expect(press('j')).toContain('Wants to run');
  });

  test('do not cover an agent that asks after the prompt was opened', async () => {
    const { press, change, sent, settle } = await open(requests);
    press('y');
    change({ ...requests, eve: command('npm test') });
    press('Enter');
    await settle();
    expect(sent.map(({ target }) => target)).toEqual(['agents:ann', 'agents:bob']);
  });
});

test('after mark-all, the prompt shows every different request, and one answer is refused for them', async () => {
  const { press, sent, settle } = await open({ ann: command('npm test'), bob: command('git push --force') });
  expect(press('*', 'a')).toContain('ask different things');
  expect(press('y')).toMatch(/Allow once: 2 agents.*npm test.*git push --force/s);
  press('Enter');
  await settle();
  expect(sent).toHaveLength(2);
});

test('until the first key, the cursor goes to a request that is found late and ranks first', async () => {
  const { change, draw, press } = await open({ ann: command('npm test') });
  change({ bob: command('npm run lint'), ann: command('npm test') });
  expect(draw()).toMatch(/>\? asking +bob/);
  press('z');
  change({ cat: command('npm ci'), bob: command('npm run lint'), ann: command('npm test') });
  expect(draw()).toMatch(/>\? asking +bob/);
});

test('a new item is marked until a key is pressed with the cursor on it', async () => {
  const { change, draw, press } = await open({ ann: command('npm test') });
  change({ ann: command('npm test'), bob: command('npm run lint') });
  expect(draw()).toMatch(/ann +│.*\n.*\n.*bob +(new|•)/);
  expect(press('j', 'k')).not.toMatch(/ (new|•) /);
});

test('@ narrows to the selected project, then to the next, and then shows all again', async () => {
  const { press } = await open({ 'shop/ann': command('npm test'), 'blog/bob': command('npm run lint') });
  const namesAfter = (key) => [...new Set(press(key).match(/\b(ann|bob)\b/g))].sort();
  expect(['@', '@', '@'].map(namesAfter)).toEqual([['ann'], ['bob'], ['ann', 'bob']]);
});
