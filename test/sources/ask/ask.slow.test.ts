import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { aScratch, BIN, eventually } from '../../support/scratch.ts';

const WHICH = ['Which database?', '--option', 'Postgres', '--option', 'SQLite'];

const folderOf = (scratch) => join(scratch.home, '.local/state/swarmtop/questions');
const inboxOf = async (scratch, ...flags) => (await scratch.json('status', ...flags)).inbox;

/** Starts an asker, and waits until its question is in the inbox. */
async function asks(scratch, args, options = {}) {
  const before = (await inboxOf(scratch)).map(({ ref }) => ref);
  const asker = scratch.start(['ask', ...args], options);
  const added = async () => (await inboxOf(scratch)).find(({ ref }) => !before.includes(ref));
  await eventually(added).toBeDefined();
  const item = await added();
  return { ...asker, item, ref: item.ref };
}

test('with no swarm, a question is an inbox item, and the asker prints the answer and its note', async () => {
  const scratch = aScratch();
  const { item, ref, ended } = await asks(scratch, [...WHICH, '--json', '--as', 'backend']);
  expect(item).toMatchObject({ tier: 1, kind: 'question', agent: 'backend', project: 'shop', awaited: true });
  expect(item.request).toMatchObject({
    text: 'Which database?',
    choices: [{ label: 'Postgres' }, { label: 'SQLite' }],
  });
  expect(statSync(folderOf(scratch)).mode & 0o777).toBe(0o700);

  expect(await scratch.json('inbox', 'answer', ref, 'sqlite', '--note', 'For now')).toMatchObject({ told: true });

  expect(await ended).toMatchObject({ code: 0, stdout: '{"answer":"SQLite","note":"For now"}\n' });
  expect(await inboxOf(scratch)).toEqual([]);
  expect((await scratch.run('log')).stdout).toContain('with "SQLite"');
  expect(scratch.tree()).toEqual({});
});

test("a question with no options takes the owner's own words, which are kept nowhere", async () => {
  const scratch = aScratch();
  const { ref, ended } = await asks(scratch, ['What is the passphrase?']);
  await scratch.json('inbox', 'answer', ref, 'correct', 'horse', '--note', 'Use it once');
  expect(await ended).toMatchObject({ code: 0, stdout: 'correct horse\n', stderr: 'Note: Use it once\n' });

  const state = join(scratch.home, '.local/state');
  const files = readdirSync(state, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const kept = files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')).join('');
  expect(kept).toContain('What is the passphrase?');
  expect(kept).not.toContain('horse');
});

test('nothing but one of its options answers a question that has them', async () => {
  const scratch = aScratch();
  const { ref, ended } = await asks(scratch, WHICH);
  for (const answer of [['MySQL'], ['3'], ['Post'], ['1', '2']]) {
    const { code, stderr } = await scratch.run('inbox', 'answer', ref, ...answer);
    expect([code, stderr]).toEqual([3, expect.stringContaining('2. SQLite')]);
  }
  expect((await scratch.run('inbox', 'allow', ref)).code).toBe(3);
  await scratch.json('inbox', 'answer', ref, '1', '--dry-run');
  await scratch.json('inbox', 'answer', ref, '2');
  expect((await ended).stdout).toBe('SQLite\n');
});

test('a denial fails the asker, and gives it the note', async () => {
  const scratch = aScratch();
  const { ref, ended } = await asks(scratch, ['Deploy now?']);
  expect(await scratch.json('inbox', 'deny', ref, '--note', 'Not on a Friday')).toMatchObject({ told: true });
  expect(await ended).toMatchObject({ code: 3, stdout: '', stderr: expect.stringContaining('Not on a Friday') });
});

test('an agent cannot answer or deny, whatever name it gives', async () => {
  const scratch = aScratch();
  const { ref } = await asks(scratch, WHICH);
  for (const env of [{ SWARMTOP_AS: 'backend' }, { CLAUDECODE: '1' }]) {
    for (const words of [
      ['answer', ref, '1'],
      ['deny', ref],
    ]) {
      expect((await scratch.start(['inbox', ...words, '--as', 'user'], { env }).ended).code).toBe(3);
    }
  }
  expect(await inboxOf(scratch)).toHaveLength(1);
});

test('of several answers at once, one counts, and it is the one that the asker prints', async () => {
  const scratch = aScratch();
  const { ref, ended } = await asks(scratch, ['Which name?']);
  const names = ['ant', 'bee', 'cat', 'dog'];
  const results = await Promise.all(names.map((name) => scratch.run('inbox', 'answer', ref, name)));
  const accepted = names.filter((_, index) => results[index].code === 0);
  expect(accepted).toEqual([(await ended).stdout.trim()]);
});

test.each(['SIGKILL', 'SIGTERM'])("after %s the asker's question goes, also from an open watch", async (signal) => {
  const scratch = aScratch();
  const { seen } = scratch.start(['watch', '--json']);
  const watched = () => JSON.parse(seen.stdout.split('\n').at(-2) ?? '{}').inbox;
  const { ref, child, ended } = await asks(scratch, WHICH);
  await eventually(watched).toHaveLength(1);

  child.kill(signal);

  expect((await ended).code).not.toBe(0);
  await eventually(watched).toEqual([]);
  expect((await scratch.run('inbox', 'answer', ref, '1')).code).toBe(2);
});

test('a question that times out is withdrawn', async () => {
  const scratch = aScratch();
  const { code, stdout } = await scratch.run('ask', ...WHICH, '--timeout', '0.2', '--json');
  expect([code, JSON.parse(stdout).error.code]).toEqual([4, 'timeout']);
  expect(await inboxOf(scratch)).toEqual([]);
});

test('an asker that cannot print was not told, and fails', async () => {
  const scratch = aScratch();
  const { ref, child, ended } = await asks(scratch, WHICH);
  child.stdout.destroy();
  expect(await scratch.json('inbox', 'answer', ref, '1')).toMatchObject({ told: false, line: 'Postgres' });
  expect((await ended).code).toBe(1);
});

test('a suspended asker was not told, and gets the answer when it goes on', async () => {
  const scratch = aScratch();
  const { ref, child, ended } = await asks(scratch, WHICH);
  child.kill('SIGSTOP');
  expect(await scratch.json('inbox', 'answer', ref, '1')).toMatchObject({ told: false });
  expect(await inboxOf(scratch)).toEqual([]);
  child.kill('SIGCONT');
  expect((await ended).stdout).toBe('Postgres\n');
});

test('a question belongs to --dir, or else to the project that it is asked in', async () => {
  const scratch = aScratch({ 'src/main.ts': '' });
  execFileSync('git', ['init', '--quiet'], { cwd: scratch.dir, env: scratch.env });
  const blog = join(scratch.base, 'blog');
  mkdirSync(blog);
  await asks(scratch, ['In the shop?'], { cwd: scratch.path('src') });
  await asks(scratch, ['In the blog?', '--dir', blog]);

  const shown = async (...flags) =>
    (await inboxOf(scratch, ...flags)).map(({ project, title }) => `${project}: ${title}`);
  expect(await shown()).toEqual(['shop: In the shop?', 'blog: In the blog?']);
  expect(await shown('--dir', scratch.dir)).toEqual(['shop: In the shop?']);
  expect(await shown('--dir', blog)).toEqual(['blog: In the blog?']);
});

test('a question is answered from another machine', async () => {
  const box = aScratch();
  const { ended } = await asks(box, WHICH);
  const laptop = aScratch();
  const link = `#!/bin/sh\ncd '${box.dir}' && HOME='${box.home}' exec node '${BIN}' link\n`;
  laptop.write(join(laptop.bin, 'ssh'), link, 0o755);

  const [{ ref }] = await inboxOf(laptop, '--host', 'box');
  const asAgent = await laptop.start(['inbox', 'answer', ref, '1', '--host', 'box'], { env: { CLAUDECODE: '1' } })
    .ended;
  expect(asAgent.code).toBe(3);
  expect(await laptop.json('inbox', 'answer', ref, '2', '--host', 'box')).toMatchObject({ told: true });
  expect((await ended).stdout).toBe('SQLite\n');
});

test("an asker's text reaches the terminal only as text", async () => {
  const scratch = aScratch();
  const { ref } = await asks(scratch, ['Red \u001b[31m?\n# Heading', '--option', '\u001b]0;title\u0007']);
  const { stdout } = await scratch.run('inbox', 'show', ref);
  expect(stdout).toContain('Red ^[[31m?');
  expect(stdout).not.toContain('\u001b');
});

test.each([
  [[' '], 'TEXT is needed'],
  [['Why?', '--option', 'Yes', '--option', 'yes'], '"yes" is given twice'],
  [['How long?', '--option', '2', '--option', '7'], 'also the number of another option'],
  [['Why?', '--option', ''], 'is empty'],
  [['Why?', '--timeout', 'soon'], 'must be a number'],
  [['Why?', '--dir', 'nowhere'], 'nowhere is not a folder'],
])('ask %j is a usage error', async (args, message) => {
  expect(await aScratch().run('ask', ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('a state folder that cannot be written is named', async () => {
  const scratch = aScratch({ state: 'a file' });
  const { code, stderr } = await scratch.start(['ask', 'Why?'], { env: { XDG_STATE_HOME: scratch.path('state') } })
    .ended;
  expect([code, stderr]).toEqual([1, expect.stringContaining(scratch.path('state/swarmtop/questions'))]);
});

test('a question from another container shows for as long as its asker keeps touching it', async () => {
  const scratch = aScratch();
  const path = join(folderOf(scratch), 'q-abcdef.json');
  const waiter = { pid: 2, start: '1', host: 'sandbox', namespace: 'pid:[1]' };
  const question = { text: 'From a sandbox?', options: [], folder: scratch.dir };
  scratch.write(path, JSON.stringify({ version: 1, since: Date.now(), waiter, question })).age(path, -1);
  expect(await inboxOf(scratch)).toHaveLength(1);
  scratch.age(path, 1);
  expect(await inboxOf(scratch)).toEqual([]);
});
