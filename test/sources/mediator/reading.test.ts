import { appendFileSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseAgentFile } from '../../../src/sources/mediator/formats/agent-file.ts';
import { parseState } from '../../../src/sources/mediator/formats/state-file.ts';
import { parseTaskFile } from '../../../src/sources/mediator/formats/task-file.ts';
import { parseTeamConfig } from '../../../src/sources/mediator/formats/team-config.ts';
import { LOG, mediatorFiles, STATE, shopFiles, taskFile, taskPath } from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';

const parse = (fields) => parseTaskFile(`---\nid: 01\nstatus: done\n${fields}\n---\n`, '/t/01.md');
const viewOf = async (files) => (await aScratch(files).open()).views[0];

describe('front matter as agents write it', () => {
  test.each([
    ['title: Fix: retry', 'Fix: retry'],
    ["title: 'The user's cart'", "The user's cart"],
    ["title: 'It''s'  # why", "It's"],
    ['title: [P1] `report` command', '[P1] `report` command'],
    ['title: `report`', '`report`'],
    ['title: "Big" deal', '"Big" deal'],
    ['title: "a \\"b\\" # c"', 'a "b" # c'],
    ['title: "C:\\dir\\1"', 'C:\\dir\\1'],
    ['title: See #41 # a comment', 'See #41'],
    ['title: $1 $& \\ 购物车 🛒 עברית', '$1 $& \\ 购物车 🛒 עברית'],
    ['title: >-\n  two\n  lines', 'two lines'],
    ['title: runs\n  on', 'runs on'],
    ['Title ： wide', 'wide'],
  ])('%j', (line, title) => expect(parse(line)).toMatchObject({ id: '01', title, warnings: [] }));

  test.each([
    '[a, b]',
    '["a", \'b\']  # both',
    '[\n  a, # first\n  b,\n]',
    '\n  - a\n  - b # last',
    '\n- a\n\n- "b"',
    '\n\t- a\n\t- b',
    'a, b',
    'a，b',
  ])('the list %j', (list) => expect(parse(`depends_on: ${list}`).dependsOn).toEqual(['a', 'b']));

  test.each(['[]', '', '~', 'null', 'none', '[ ] # none'])('the empty list %j', (list) =>
    expect(parse(`depends_on: ${list}`).dependsOn).toEqual([]),
  );

  test.each([
    ['In Progress', 'in_progress'],
    ['in-progress', 'in_progress'],
    ['DONE', 'done'],
    ['completed', 'done'],
    ['✅ done', 'done'],
    ['⏸️', 'blocked'],
    ['"failed" # twice', 'failed'],
    ['constructor', null],
  ])('the status %j', (word, status) => expect(parse(`status: ${word}`).status).toBe(status));

  test("a gate's status is not the task's, as a block or inline", () => {
    for (const gate of ['\n  status: failed\n  notes:\n    - a, b', ' {status: failed, notes: ["a, b"]}']) {
      expect(parse(`quality_gate:${gate}`)).toMatchObject({
        status: 'done',
        gate: { status: 'failed', notes: ['a, b'] },
      });
    }
  });

  test('bare carriage returns are named as the cause', () =>
    expect(() => parseTaskFile('---\rid: a\r---\r', '/a.md')).toThrow('bare carriage return'));

  test('a key that slipped to the right still counts', () =>
    expect(parse('title: One\n owner: @ada')).toMatchObject({ title: 'One', owner: 'ada' }));

  test('what is not read is named with its line', () =>
    expect(parse('attempts: many\njust words\nstatus: failed').warnings.map(({ line }) => line)).toEqual([6, 4, 5]));

  test("an agent's scope and capabilities", () => {
    const text =
      '---\ncapabilities: sql, ts\nfiles_scope:\n  write:\n    - "*.{ts,js}"\n  read: [a/{b,c}/**, d]\n---\n';
    expect(parseAgentFile(text, '/a/ada.md')).toMatchObject({
      name: 'ada',
      capabilities: ['sql', 'ts'],
      write: ['*.{ts,js}'],
      read: ['a/{b,c}/**', 'd'],
    });
  });
});

test('every spelling of the same files reads like the clean ones', async () => {
  const essence = ({ tasks, inbox, problems, source, agents }) => ({
    tasks: tasks.map(({ path, updatedAt, ...task }) => task),
    inbox: inbox.map(({ why, advice }) => ({ why, advice })),
    agents: agents.map(({ lastSeen, ...agent }) => agent),
    problems,
    mode: source.mode,
  });
  const clean = essence(await viewOf(shopFiles()));
  for (const respell of [
    (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    (text) => text.trimEnd(),
    (text) => `# A title\n\n${text.replaceAll('\n', '\n\n')}`,
  ]) {
    const files = Object.fromEntries(Object.entries(shopFiles()).map(([path, text]) => [path, respell(text)]));
    expect(essence(await viewOf(files))).toEqual(clean);
  }
});

test('a task is ready when each dependency is done or skipped, however that is named', async () => {
  const { tasks } = await viewOf(
    mediatorFiles({
      '01-a': { status: 'done' },
      '02-b': { status: 'skipped' },
      '03-c': { after: ['1', '02-B.md'] },
      '04-d': { after: ['01', '03'] },
    }),
  );
  expect(tasks.slice(2)).toMatchObject([
    { status: 'open', nativeStatus: 'pending', dependsOn: ['01-a', '02-b'] },
    { status: 'blocked', nativeStatus: 'pending', dependsOn: ['01-a', '03-c'] },
  ]);
});

test('bad files are problems that hide no other task and are never written to', async () => {
  const scratch = aScratch({
    ...mediatorFiles({ '01-a': {}, '02-odd': { status: 'wontfix' } }),
    [taskPath('03-cut')]: '---\nid: 03-cut\ntit',
    [taskPath('04-twin')]: taskFile('01-a'),
  });
  const [{ tasks, problems }] = (await scratch.open()).views;
  expect(tasks.map(({ id, status }) => `${id} ${status}`)).toEqual(['01-a open', '02-odd unknown', '04-twin open']);
  expect(problems).toMatchObject([
    { path: scratch.path(taskPath('03-cut')), line: 3, severity: 'error' },
    { line: 7, message: 'the status "wontfix" is unknown' },
    { message: expect.stringContaining('also has the id 01-a') },
  ]);
  const before = scratch.tree();
  await expect(scratch.act('skip', '03-cut')).rejects.toMatchObject({ code: 'failed' });
  await expect(scratch.act('skip', '02-odd')).rejects.toMatchObject({ code: 'refused' });
  expect(scratch.tree()).toEqual(before);
});

test.each([
  ['the log', { notes: ['gate'] }, '- 09:31 failed 01-a attempts=3: no key\n', 'no key'],
  ['a log line that starts with the task', {}, '[2026-01-05T09:31:00Z] 01-a: failed twice\n', 'failed twice'],
  ['the gate, when the log only mentions the task', { notes: ['a', 'b'] }, '- failed 02-b: needs 01-a\n', 'a; b'],
  ['the body', { body: 'Do it.\n\n## Error\nThe disk is full' }, '', 'The disk is full'],
  ['a log line with no-break spaces', {}, '-\u00a0failed\u00a001-a:\u00a0no key\n', 'no key'],
  ['nowhere', {}, '', null],
])("a failed task's error comes from %s", async (_, fields, log, reason) => {
  const { tasks } = await viewOf(mediatorFiles({ '01-a': { status: 'failed', ...fields } }, { log }));
  expect(tasks[0].reason).toBe(reason);
});

test('agents show their state and current task', async () => {
  const { agents } = await viewOf({ ...shopFiles(), [taskPath('07-x')]: taskFile('07-x', { owner: 'ghost' }) });
  expect(agents.map(({ id, state, task }) => [id, state, task])).toEqual([
    ['backend', 'failed', '02-payment-api'],
    ['frontend', 'active', '03-cart-page'],
    ['fullstack', 'idle', null],
    ['tester', 'idle', null],
    ['writer', 'idle', null],
    ['ghost', 'gone', null],
  ]);
  expect(agents.slice(3, 5).map(({ activity }) => activity)).toEqual([
    'waits for 03-cart-page, 04-checkout-page',
    'next: Write the API guide',
  ]);
});

test("the mode is state.md's, else the config's default", async () => {
  const scratch = aScratch(shopFiles());
  expect((await scratch.open()).views[0].source).toMatchObject({ mode: 'observer', badges: [{ text: 'observer' }] });
  rmSync(scratch.path(STATE));
  expect((await scratch.open()).views[0].source.mode).toBe('commander');
  expect(parseState('# State\n- **Mode**: Observer\nstep:\n  mode: fast\n').mode).toBe('observer');
  expect(parseState('\nmode: boss').warnings).toMatchObject([{ line: 2 }]);
});

test('only the block under team-config is the config', () => {
  const text = 'kind: office\n## Team-Config\nProse.\n```yaml\nkind: Research\nretry: {max_attempts: 5}\n```\nkind: x';
  expect(parseTeamConfig(text)).toMatchObject({ kind: 'research', maxAttempts: 5, warnings: [] });
  expect(parseTeamConfig('## team-config\nkind: x')).toMatchObject({ maxAttempts: 3, warnings: [{ line: 2 }] });
});

test('one changed file is the only one parsed again, and the other tasks stay the same objects', async () => {
  const scratch = aScratch(shopFiles());
  const [open] = (await scratch.open()).sources;
  const { tasks } = open.view;
  const { parsed } = open.reader.counts;
  expect(open.freshView().tasks).toBe(tasks);
  scratch.write(taskPath('06-docs'), taskFile('06-docs', { status: 'done' }));
  const changed = open.freshView().tasks.filter((task) => !tasks.includes(task));
  expect(changed).toMatchObject([{ id: '06-docs', status: 'done' }]);
  expect(open.reader.counts.parsed - parsed).toBe(1);
});

test('an edit of one task reaches those that depend on it', async () => {
  const scratch = aScratch(mediatorFiles({ '1-a': {}, '2-b': { after: '1' }, '3-c': { after: '4' } }));
  const [open] = (await scratch.open()).sources;
  const statusesAfter = (id, fields) => {
    scratch.write(taskPath(id), taskFile(id, fields));
    return open.freshView().tasks.map(({ status }) => status);
  };
  expect(statusesAfter('1-a', { status: 'done' })).toEqual(['done', 'open', 'blocked']);
  expect(statusesAfter('2-b', { after: '3' })).toEqual(['done', 'blocked', 'blocked']);
  expect(statusesAfter('4-d', { status: 'done' })).toEqual(['done', 'blocked', 'open', 'done']);
});

test('a long log is read from its end, and pages back to its start', async () => {
  const log = Array.from({ length: 20_000 }, (_, at) => `- event ${at} 事件\n`).join('');
  const scratch = aScratch({ ...shopFiles(), [LOG]: log });
  const [open] = (await scratch.open()).sources;
  expect(open.reader.counts.bytes).toBeLessThan(log.length / 4);
  appendFileSync(scratch.path(LOG), '- failed 02-payment-api: late\n');
  expect(open.freshView().tasks[1].reason).toBe('late');
  let whole = '';
  for (let inputs = {}; inputs; ) {
    const page = await scratch.act('team-log', null, inputs);
    whole = page.text + whole;
    inputs = page.log.earlier;
  }
  expect(whole).toBe(scratch.read(LOG));
});
