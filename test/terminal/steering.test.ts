/** Starting, interrupting, stopping and resuming agents in real tmux and git. test/real-agents has the real programs. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { aRepository, asRepository } from '../support/git-repository.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aMachine } from '../support/sshd.ts';
import { withStartableAgent } from '../support/startable-agent.ts';
import { aTmux } from '../support/tmux.ts';

const aShop = () => withStartableAgent(aRepository({ 'cart.js': 'one\n' }));
const refusal = (code, reason) => ({ code, stderr: expect.stringMatching(reason) });
const started = async (shop, count) => {
  await eventually(() => shop.starts().length).toBe(count);
  return shop.starts().at(-1);
};

test('with no tmux server, an agent starts in a prepared worktree beside the repository', async () => {
  const shop = aShop().config({
    start: { commands: { claude: ['claude', '--model', 'opus'] }, prepare: 'cp "$SWARMTOP_PROJECT/secret" .env' },
  });
  shop.write('secret', 'KEY');
  const folder = join(shop.base, 'shop-add-coupon-codes');

  const result = await shop.json('agent', 'start', 'Add coupon codes to the cart', '--worktree');

  expect(result).toMatchObject({ ref: 'agents:add-coupon-codes', folder, branch: 'add-coupon-codes' });
  expect(await started(shop, 1)).toMatchObject({
    folder,
    args: ['--model', 'opus', '--session-id', expect.any(String), '--', 'Add coupon codes to the cart'],
  });
  expect(shop.read(join(folder, '.env'))).toBe('KEY');
  expect(await shop.json('agent', 'list', '--dir', shop.dir)).toMatchObject([{ ref: result.ref, program: 'claude' }]);
  expect((await shop.json('agent', 'start', 'Add coupon codes again', '--worktree')).id).toBe('add-coupon-codes-2');
});

test('a prompt, a branch and a folder are never read by a shell, by tmux or as a flag', async () => {
  const shop = aShop();
  const odd = `#(touch ran) #{pid} $(touch ran) 'a" ;`;
  shop.write(join(odd, 'file'), '');
  const prompt = `--help \`touch ran\` ${odd}\n\t日本語 \\\n${'long line '.repeat(10_000)}kill-server;`;
  const branch = "a/$(touch>ran)#{pid}'b;";

  await shop.json('agent', 'start', '--dir', shop.path(odd), '--name', 'odd', '--', prompt);
  const first = await started(shop, 1);
  await shop.json('agent', 'start', '/logout', '--worktree', branch);
  const second = await started(shop, 2);
  await shop.json('agent', 'start', 'update');

  expect(first.args.slice(-2)).toEqual(['--', prompt]);
  expect(first.folder).toBe(shop.path(odd));
  expect(second.args.at(-1)).toBe('Message: /logout');
  expect(shop.git('-C', second.folder, 'branch', '--show-current')).toBe(`${branch}\n`);
  expect((await started(shop, 3)).args.at(-1)).toBe('update ');
  expect(readdirSync(shop.base, { recursive: true }).filter((path) => /\/(ran|starting\/.+)$/.test(path))).toEqual([]);
});

test("inside tmux the window opens in the owner's session, with their variables and no agent's, and takes no focus", async () => {
  const shop = aShop();
  const tmux = aTmux(shop, { name: 'work' });
  tmux.run('set-environment', '-g', 'CLAUDECODE', '1');
  const env = { ...tmux.open('cat').env, API_KEY: "it's $secret", TERM: 'outer' };

  expect((await shop.start(['agent', 'start', '--name', 'one'], { env }).ended).code).toBe(0);

  const { env: inherited } = await started(shop, 1);
  expect(inherited).toMatchObject({ API_KEY: "it's $secret", TMUX_PANE: '%2' });
  expect([inherited.CLAUDECODE, inherited.TERM === 'outer']).toEqual([undefined, false]);
  expect(tmux.run('list-windows', '-t', 'main', '-F', '#{window_active}#{@swarmtop-agent}')).toBe('1\n0\n0one');
});

test('bad input is refused with its reason, and leaves no branch, worktree or window', async () => {
  const shop = aShop();
  shop.git('branch', 'taken');
  shop.write('../shop-there/mine.txt', 'mine').write('../plain/file', '');
  const cases = [
    [['--program', 'codex', '--worktree'], 1, /codex is not installed: codex was not found on the PATH/],
    [['--program', 'vim'], 2, /no program "vim". swarmtop knows claude, codex/],
    [['--worktree', 'taken'], 3, /The branch taken exists already/],
    [['--worktree', 'there'], 3, /shop-there exists already/],
    [['--worktree', 'Add coupon codes'], 2, /"Add coupon codes" cannot be the name of a git branch/],
    [['--worktree=--force'], 2, /"--force" cannot be the name of a git branch/],
    [['--worktree', '--base=--all'], 2, /has no branch or commit "--all"/],
    [['--base', 'taken'], 2, /Add --worktree/],
    [['--name', '#(touch ran);'], 2, /cannot name an agent/],
    [['--worktree', '--dir', join(shop.base, 'plain')], 3, /plain is not in a git repository/],
    [['--project', 'api'], 2, /Name its folder with --dir/],
    [['x'.repeat(125_000)], 2, /at most 120 KB/],
    [['--read-only'], 3, /read-only/],
  ];
  for (const [flags, code, reason] of cases) {
    expect(await shop.run('agent', 'start', ...flags)).toMatchObject(refusal(code, reason));
  }
  const asAgent = shop.start(['agent', 'start', '--as', 'user'], { env: { CLAUDECODE: '1' } });
  expect(await asAgent.ended).toMatchObject(refusal(3, /An agent never does this/));
  await shop.json('agent', 'start', '--worktree', '--dry-run');
  shop.config({ start: { prepare: 'echo no lockfile >&2; exit 7' } });
  expect(await shop.run('agent', 'start', '--worktree')).toMatchObject(
    refusal(1, /start.prepare failed with exit code 7 in .*: no lockfile. Nothing was started/),
  );

  expect(shop.git('branch')).toBe('* main\n  taken\n');
  expect(readdirSync(shop.base).filter((name) => name.startsWith('shop'))).toEqual(['shop', 'shop-there']);
  expect(shop.tmux('list-windows', '-a')).toBe('');
});

test('a program that fails as it starts is an error with its last words, and its conversation can still be resumed', async () => {
  const shop = aShop();
  await shop.startIn('one');
  await shop.json('agent', 'stop', 'one');
  shop.config({ start: { commands: { claude: ['sh', '-c', 'echo unknown option; exit 2'] } } });

  expect(await shop.run('agent', 'resume', 'one')).toMatchObject(refusal(1, /ended as it started: unknown option/));

  await shop.config({}).json('agent', 'resume', 'one');
  expect((await started(shop, 2)).args).toEqual(['--resume', shop.starts()[0].args[1]]);
  expect(shop.tmux('list-panes', '-a', '-F', '#{pane_dead}#{@swarmtop-agent}')).toBe('0\n0one');
});

test('a resumed agent keeps the options that limit it, each once, and one with a secret is not resumed', async () => {
  const limits = ['--permission-mode=plan', '--disallowedTools', 'Bash(git push:*)', 'Edit'];
  const startWith = (...flags) => ({ start: { commands: { claude: ['claude', ...flags] } } });
  const shop = aShop().config(startWith('--verbose', ...limits));
  await shop.startIn('one');
  await shop.config(startWith('--settings', `{"env":{"KEY":"sk-ant-api03-${'a1'.repeat(20)}"}}`)).startIn('two');
  await shop.json('agent', 'stop', 'one', 'two');

  await shop.config(startWith('--permission-mode', 'acceptEdits', '--chrome')).json('agent', 'resume', 'one');

  expect((await started(shop, 3)).args).toEqual(['--chrome', ...limits, '--resume', expect.any(String)]);
  expect(await shop.run('agent', 'resume', 'two')).toMatchObject(
    refusal(3, /a secret in its options.*--settings.*\*\*\*/),
  );
});

test('an interrupt presses Escape in a turn, and never at a request or an idle prompt', async () => {
  const shop = aShop();
  const folder = await shop.startIn('one');

  expect(await shop.run('agent', 'interrupt', 'one')).toMatchObject(refusal(3, /one is not working/));
  await shop.show(folder, 'claude-command').becomes('one', 'asking');
  expect(await shop.run('agent', 'interrupt', 'one')).toMatchObject(refusal(3, /waits for an answer/));
  expect(shop.keysIn(folder)).toBe('');
  await shop.show(folder, 'claude-working').becomes('one', 'working');
  await shop.json('agent', 'interrupt', 'one');

  expect(shop.keysIn(folder)).toBe('\x1b');
});

test('stopped agents are no crash, keep their files, and resume; after tmux dies one command brings all back', async () => {
  const shop = aShop();
  const one = await shop.startIn('one', { 'new.js': 'new\n' });
  await shop.startIn('two');
  await shop.show(one, 'claude-working').becomes('one', 'working');
  const sessions = shop.starts().map(({ args }) => args[1]);

  await shop.json('agent', 'stop', 'one', 'two');

  expect((await shop.json('inbox', 'list')).filter(({ kind }) => kind === 'crashed')).toEqual([]);
  expect([shop.read(join(one, 'new.js')), shop.tmux('list-windows', '-a', '-F', '<#{@swarmtop-agent}>')]).toEqual([
    'new\n',
    '<>',
  ]);
  expect(await shop.run('agent', 'start', '--name', 'one')).toMatchObject(refusal(3, /has ended, and can be resumed/));
  const twice = await Promise.all([1, 2].map(() => shop.run('agent', 'resume', 'one')));
  expect(twice.map(({ code }) => code).sort()).toEqual([0, 3]);
  expect(await shop.json('agent', 'resume', 'two')).toMatchObject({ ref: 'agents:two' });
  await shop.becomes('two', 'idle');

  shop.tmux('kill-server');
  await shop.becomes('one', 'gone');
  await shop.becomes('two', 'gone');
  expect((await shop.json('inbox', 'list')).map(({ options }) => options[0])).toEqual(['resume', 'resume']);
  expect((await shop.json('agent', 'resume-all')).refs.sort()).toEqual(['agents:one', 'agents:two']);

  await started(shop, 6);
  const resumed = shop
    .starts()
    .slice(4)
    .map(({ args }) => args.join(' '));
  expect(resumed.sort()).toEqual(sessions.map((id) => `--resume ${id}`).sort());
  expect(await shop.run('agent', 'resume-all')).toMatchObject(refusal(3, /No agent has crashed/));
});

test('over SSH, an agent is started, stopped, resumed and landed on the other machine', async () => {
  const local = aScratch();
  const { scratch, host } = await aMachine(local, 'box', { 'cart.js': 'one\n' });
  const box = withStartableAgent(asRepository(scratch));
  const there = (...args) => local.json('--host', host, 'agent', ...args);

  const { ref, folder } = await there('start', 'Fix the feed', '--worktree');
  box.write(join(folder, 'feed.js'), 'feed\n');
  await box.becomes('fix-the-feed', 'idle');
  await there('stop', ref);
  await there('resume', ref);
  await box.becomes('fix-the-feed', 'idle');
  await there('land', ref, '--yes');

  expect(ref).toBe('agents@box:fix-the-feed');
  expect([box.read('feed.js'), box.has(folder)]).toEqual(['feed\n', false]);
});
