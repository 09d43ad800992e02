/** Who a command acts as, and what a short name may answer. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { perform } from '../../src/swarm/act/perform.ts';
import { openDashboard } from '../support/dashboard.ts';
import { shopFiles } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';

const inClaudeCode = (scratch, ...args) => scratch.start(args, { env: { CLAUDECODE: '1' } }).ended;

test.each([
  ['task skip 02', { CLAUDECODE: '1' }, 'CLAUDECODE'],
  ['abort --yes', { CLAUDECODE: '1', SWARMTOP_AS: 'user' }, 'CLAUDECODE'],
  ['mode commander', { CODEX_THREAD_ID: 't' }, 'CODEX_THREAD_ID'],
  ['candidate accept --yes --as user', { GEMINI_CLI: '1' }, 'GEMINI_CLI'],
  ['agent send backend Yes --yes --as user', { CLAUDECODE: '1' }, 'CLAUDECODE'],
])(
  "%s in an agent's shell is refused, with the remedy for an owner who has inherited it",
  async (line, env, variable) => {
    const scratch = aScratch({ ...shopFiles(), '.agent-team/candidate.md': 'quality: passed\n' });
    const before = scratch.tree();

    const { code, stderr } = await scratch.start(line.split(' '), { env }).ended;

    expect([code, scratch.tree()]).toEqual([3, before]);
    expect(stderr).toContain(`is the owner's decision, and ${variable} is set`);
    expect(stderr).toContain(`unset ${variable}; tmux set-environment -gu ${variable}`);
  },
);

test('the remedy unsets every variable that the shell has inherited', async () => {
  const env = { CODEX_THREAD_ID: 't', CODEX_CI: '1' };

  const { stderr } = await aScratch(shopFiles()).start(['task', 'skip', '02'], { env }).ended;

  expect(stderr).toContain(
    'unset CODEX_THREAD_ID CODEX_CI; tmux set-environment -gu CODEX_THREAD_ID; tmux set-environment -gu CODEX_CI',
  );
});

test("the dashboard is the owner's, whatever its terminal has inherited", async () => {
  const scratch = aScratch(shopFiles());
  const screen = await openDashboard(scratch, { env: { CLAUDECODE: '1' } });
  await screen.shows('1 needs you');

  await screen.press('x', 'Enter');

  await eventually(() => scratch.json('log')).toMatchObject([{ action: 'skip', actor: 'user', through: null }]);
});

test('an assistant makes a task decision with --as user, and the log says through whom', async () => {
  const scratch = aScratch(shopFiles());

  expect((await inClaudeCode(scratch, 'task', 'skip', '02', '--as', 'user')).code).toBe(0);
  await scratch.json('task', 'skip', '06');

  expect(await scratch.json('log')).toMatchObject([
    { actor: 'user', through: 'claude' },
    { actor: 'user', through: null },
  ]);
  expect((await scratch.run('log')).stdout).toMatch(/user through claude .*Skipped 02/);
});

test("an agent that gives no name does an agent's work under its program's, and cannot undo the owner's", async () => {
  const scratch = aScratch(shopFiles());
  await scratch.json('task', 'skip', '02');
  expect((await inClaudeCode(scratch, 'undo', '--yes')).code).toBe(3);

  const claim = await inClaudeCode(scratch, 'task', 'claim', '06');
  expect(claim).toMatchObject({ code: 3, stderr: expect.stringContaining('Say who you are with --as') });
  expect((await inClaudeCode(scratch, 'task', 'add', 'Changelog')).code).toBe(0);

  expect(await scratch.json('log')).toMatchObject([{ actor: 'user' }, { actor: 'claude' }]);
});

async function aQuestion(scratch, ...args) {
  const asker = scratch.start(['ask', ...args, '--as', 'backend']);
  await eventually(async () => (await scratch.open()).snapshot.inbox).toHaveLength(1);
  return { ...asker, ref: (await scratch.open()).snapshot.inbox[0].ref };
}

test('a short name answers nothing without a terminal, even with --yes and after a listing', async () => {
  const scratch = aScratch();
  const { ref, ended } = await aQuestion(scratch, 'Drop the table?');
  await scratch.json('inbox', 'list');

  const { code, stderr } = await scratch.run('inbox', 'answer', 'q-', 'yes', '--yes');

  expect(code).toBe(3);
  expect(stderr).toMatch(/Drop the table\?.*A short name does not say which request you saw/s);
  expect(stderr).toContain(`its whole REF: ${ref}`);
  await scratch.json('inbox', 'answer', ref, 'no');
  expect((await ended).stdout).toBe('no\n');
});

test('at a terminal a short name shows the whole request and asks, and only a yes answers', async () => {
  const scratch = aScratch();
  const { ended } = await aQuestion(scratch, `Drop the table?\n${'It is large.\n'.repeat(30)}It has no backup.`);
  const shown = [];
  const answer = async (text, isConfirmed) => {
    const actor = { name: 'user', isOwner: true, isCertain: true };
    const request = {
      action: 'answer',
      source: null,
      target: 'q-',
      inputs: { answer: [text] },
      actor,
      confirmed: 'flag',
    };
    const ask = async (question) => shown.push(question) && isConfirmed;
    return perform(await scratch.open(), request, { signal: new AbortController().signal, ask });
  };

  await expect(answer('yes', false)).rejects.toThrow('Not confirmed');
  await answer('keep it', true);

  expect(shown).toEqual([expect.stringContaining('It has no backup.'), expect.stringContaining('It has no backup.')]);
  expect((await ended).stdout).toBe('keep it\n');
});

test('a secret is whole in its request, and masked in the status line, the alert and the state folder', async () => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const scratch = aScratch().config({ alerts: { command: 'cat >alert.tmp; mv alert.tmp alert.json' } });
  const { ref, ended } = await aQuestion(scratch, `GH_TOKEN=${token} make release?`);
  scratch.start(['watch']);

  expect((await scratch.json('inbox', 'show', ref)).request.text).toContain(token);
  expect((await scratch.run('status', '--line')).stdout).toContain('GH_TOKEN=*** make');
  await eventually(() => scratch.has('alert.json')).toBe(true);
  expect(scratch.read('alert.json')).not.toContain('ghp_');
  expect(JSON.parse(scratch.read('alert.json')).request.text).toBe('GH_TOKEN=*** make release?');

  await scratch.json('inbox', 'deny', ref);
  await ended;
  expect(await scratch.json('log')).toMatchObject([{ summary: expect.stringContaining('GH_TOKEN=*** make') }]);
  const stored = readdirSync(join(scratch.home, '.local/state'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  expect(stored.join()).not.toContain('ghp_');
});
