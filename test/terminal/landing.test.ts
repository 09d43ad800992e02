/** Landing an agent's work, and finding overlaps between agents, in real git and tmux. */
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { watchSwarm } from '../../src/swarm/read/watch-swarm.ts';
import { aRepository } from '../support/git-repository.ts';
import { eventually } from '../support/scratch.ts';
import { withStartableAgent } from '../support/startable-agent.ts';
import { aTmux } from '../support/tmux.ts';

const cart = (first, last = 'z') => `${[first, ...'bcdefgh', last].join('\n')}\n`;
const aShop = () =>
  withStartableAgent(aRepository({ 'src/cart.js': cart('a'), 'notes.txt': 'notes\n', '.gitignore': '.env\n' }));
const refusal = (code, reason) => ({ code, stderr: expect.stringMatching(reason) });
const land = (shop, ...flags) => shop.run('agent', 'land', 'one', '--yes', ...flags);

test("land shows the diff, asks once, merges and cleans up, and the owner's files stay byte for byte", async () => {
  const shop = aShop();
  const folder = await shop.startIn('one', { 'src/cart.js': cart('coupon'), 'new.js': 'new\n', '.env': 'KEY' });
  shop.write('other.js', 'other\n').commitAll();
  shop.write('notes.txt', 'staged\n').git('add', 'notes.txt');
  shop.write('notes.txt', 'mine\r\n').write('scratch.txt', 'untracked');
  const pane = aTmux(shop, { name: 'owner', columns: 200, rows: 50 }).open(
    'swarmtop agent land one --message "#1 Add coupons"; cat',
  );

  await pane.shows(/\+new.*\+coupon.*Commit 2 files and merge one into main.*ignores there: \.env.*Go ahead\?/s);
  pane.press('y', 'Enter');
  await pane.shows('Merged one into main, and removed one with its worktree');

  expect([shop.read('src/cart.js'), shop.read('new.js')]).toEqual([cart('coupon'), 'new\n']);
  expect(shop.git('log', '--format=%s', '-1', 'main^2')).toBe('#1 Add coupons\n');
  expect([shop.read('notes.txt'), shop.git('show', ':notes.txt'), shop.read('scratch.txt')]).toEqual([
    'mine\r\n',
    'staged\n',
    'untracked',
  ]);
  expect([shop.has(folder), shop.git('branch'), await shop.agent('one')]).toEqual([false, '* main\n', undefined]);
});

test('work goes into the branch that it came from, and only as it was seen', async () => {
  const shop = aShop();
  shop.branch('release', { 'version.txt': '2\n' });
  const folder = await shop.startIn('one', { 'new.js': 'new\n' }, '--base', 'release');
  const { tree, diff } = await shop.json('agent', 'land', 'one', '--dry-run');
  expect(diff).toMatch(/^diff --git a\/new.js/);
  expect(diff).not.toContain('version.txt');
  expect(await shop.run('diff', 'one')).toMatchObject(
    refusal(0, /Against release at \w{7}: no commit; uncommitted: new.js/),
  );
  expect(await shop.json('diff', 'one', '--base', 'main')).toMatchObject({
    text: expect.stringContaining('version.txt'),
    comparison: { base: 'main', commits: 1, uncommitted: ['new.js'] },
  });
  expect(await shop.run('diff', 'one', '--base=--all')).toMatchObject(refusal(2, /no branch or commit "--all"/));

  shop.write(join(folder, 'new.js'), 'wen\n');
  expect(await land(shop, '--tree', tree)).toMatchObject(refusal(3, /has changed since its diff was shown/));
  shop.write(join(folder, 'new.js'), 'new\n');
  expect((await land(shop, '--tree', tree, '--keep')).code).toBe(0);

  expect([shop.git('show', 'release:new.js'), shop.has('new.js'), shop.has(folder)]).toEqual(['new\n', false, true]);
  expect(await shop.agent('one')).toMatchObject({ nativeState: 'idle' });
});

test('nothing lands or is removed that the prompt did not show', async () => {
  const shop = aShop();
  shop.write('secret.txt', 'secret\n').commitAll();
  const folder = await shop.startIn('one', { 'new.js': 'new\n' });
  const look = async () => (await shop.json('agent', 'land', 'one', '--dry-run')).tree;
  const changed = refusal(3, /What main would get, or what git ignores in .* has changed since/);
  const tip = shop.git('rev-parse', 'HEAD').trim();
  const tree = await look();

  shop.git('reset', '--hard', 'HEAD~');
  expect(await land(shop, '--tree', tree)).toMatchObject(changed);
  shop.git('reset', '--hard', tip);
  shop.write(join(folder, '.env'), 'KEY');
  expect(await land(shop, '--tree', tree)).toMatchObject(changed);
  rmSync(join(folder, '.env'));
  shop.write('.git/info/exclude', 'out\n').write(join(folder, 'out/first.csv'), '1');
  const withFolder = await shop.json('agent', 'land', 'one', '--dry-run');
  expect(withFolder.summary).toContain('ignores there: out/ (1 file).');
  shop.write(join(folder, 'out/deep/second.csv'), '2');
  expect(await land(shop, '--tree', withFolder.tree)).toMatchObject(changed);
  rmSync(join(folder, 'out/first.csv'));
  expect(await land(shop, '--tree', withFolder.tree)).toMatchObject(changed);
  rmSync(join(folder, 'out'), { recursive: true });
  shop.git('init', join(folder, 'lib'));
  expect(await land(shop)).toMatchObject(refusal(3, /lib\/ in .* is a git repository of its own/));
  rmSync(join(folder, 'lib'), { recursive: true });
  const hook = `#!/bin/sh\nunset GIT_DIR GIT_INDEX_FILE; git -C ${shop.dir} reset --hard HEAD~\n`;
  shop.write('.git/hooks/pre-commit', hook, 0o755);
  expect(await land(shop, '--tree', tree)).toMatchObject(refusal(3, /main has just lost commits/));
  expect([shop.has('secret.txt'), shop.has('new.js')]).toEqual([false, false]);

  shop.git('reset', '--hard', tip);
  rmSync(shop.path('.git/hooks/pre-commit'));
  shop.write('other.js', 'other\n').commitAll();
  shop.git('-C', folder, 'update-index', '--skip-worktree', 'notes.txt', 'secret.txt');
  shop.write(join(folder, 'notes.txt'), 'hours of work\n');
  expect(await land(shop, '--tree', tree)).toMatchObject(refusal(0, /worktree stays.*edits to notes.txt, which git/));
  expect([shop.read('new.js'), shop.read(join(folder, 'notes.txt'))]).toEqual(['new\n', 'hours of work\n']);

  shop.write(join(folder, 'notes.txt'), 'notes\n').write('.git/info/exclude', 'inner\n');
  shop.git('worktree', 'add', '--detach', join(folder, 'inner'));
  expect(await land(shop)).toMatchObject(refusal(0, /worktree stays.*holds another worktree/));
  shop.git('worktree', 'remove', join(folder, 'inner'));
  expect((await land(shop)).stdout).toContain('removed one with its worktree');
});

test('a working agent, a dirty target and a conflict are refused, and nothing changes', async () => {
  const shop = aShop();
  const folder = await shop.startIn('one', { 'src/cart.js': cart('coupon') });
  const isRefused = async (flags, code, reason) => {
    const before = shop.tree();
    expect(await shop.run('agent', 'land', ...flags)).toMatchObject(refusal(code, reason));
    expect(shop.tree()).toEqual(before);
    expect(shop.read(join(folder, 'src/cart.js'))).toBe(cart('coupon'));
  };

  await isRefused(['one'], 2, /no terminal to confirm at/);
  await shop.show(folder, 'claude-working').becomes('one', 'working');
  await isRefused(['one', '--yes'], 3, /one is working/);
  await shop.show(folder, 'claude-reply').becomes('one', 'idle');
  shop.write('src/cart.js', cart('mine'));
  await isRefused(['one', '--yes'], 3, /shop has uncommitted changes to src\/cart.js/);
  shop.write('.git/MERGE_HEAD', shop.git('rev-parse', 'HEAD'));
  await isRefused(['one', '--yes'], 3, /A merge is under way in \S+shop\. Finish it/);
  rmSync(shop.path('.git/MERGE_HEAD'));
  shop.commitAll();
  await isRefused(['one', '--yes'], 3, /one conflicts with main in src\/cart.js.*swarmtop agent resolve one/);
  await shop.json('agent', 'start', '--name', 'plain');
  await shop.becomes('plain', 'idle');
  await isRefused(['plain', '--yes'], 3, /plain has no worktree of its own/);

  expect((await shop.json('agent', 'resolve', 'one', '--dry-run')).diff).toMatch(
    /"src\/cart.js".*merge main into your branch/s,
  );
});

test('marked agents land from one prompt, and the dashboard says how each one ended', async () => {
  const shop = aShop();
  await shop.startIn('a', { 'src/cart.js': cart('coupon') });
  const kept = await shop.startIn('b', { 'new.js': 'new\n', 'notes.txt': 'mine\n' });
  shop.git('-C', kept, 'update-index', '--assume-unchanged', 'notes.txt');
  await shop.startIn('c', { 'src/cart.js': cart('vat') });
  const pane = aTmux(shop, { name: 'owner', columns: 160, rows: 60 }).open('env -u TMUX -u TMUX_PANE swarmtop');
  await pane.shows(/conflicts with a/);
  pane.press('3');
  await pane.shows('[3 Agents');
  pane.press('Space', 'Space', 'Space');
  await pane.shows('unmark 3');
  pane.press('m');
  await pane.shows(/Land 3 agents.*y yes/s);

  await eventually(() => {
    pane.press('y');
    return shop.read('src/cart.js');
  }).toBe(cart('coupon'));

  await pane.shows(/Merged a into main, and removed.*Merged b into main.*The worktree stays.*c conflicts with main/s);
  expect(shop.read('new.js')).toBe('new\n');
});

test('a hook that fails or changes files, or a kill half-way, merges nothing unseen and loses nothing', async () => {
  const shop = aShop();
  const folder = await shop.startIn('one', { 'new.js': 'new\n' });
  const hook = (name, script) => {
    rmSync(shop.path('.git/hooks'), { recursive: true, force: true });
    shop.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  };

  hook('pre-commit', 'echo lint found 3 errors; exit 1');
  expect(await land(shop)).toMatchObject(refusal(1, /lint found 3 errors. Nothing was merged/));
  hook('pre-commit', 'echo formatted >> new.js; git add new.js');
  expect(await land(shop)).toMatchObject(refusal(3, /its files changed as they were committed/));
  expect(shop.has('new.js')).toBe(false);

  shop.write(join(folder, 'more.js'), 'more\n');
  for (const name of ['post-commit', 'post-merge']) {
    const [reached, killed] = ['reached', 'killed'].map((each) => join(shop.base, `${name}-${each}`));
    hook(name, `touch ${reached}; until [ -e ${killed} ]; do sleep 0.05; done`);
    const { child, ended } = shop.start(['agent', 'land', 'one', '--yes']);
    await eventually(() => shop.has(reached)).toBe(true);
    child.kill('SIGKILL');
    await ended;
    shop.write(killed, '');
    expect(shop.read(join(folder, 'more.js'))).toBe('more\n');
  }

  expect(await land(shop)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('main has all of one, and removed'),
  });
  expect([shop.read('new.js'), shop.read('more.js'), shop.has(folder)]).toEqual(['new\nformatted\n', 'more\n', false]);
});

test('a worktree stays for an ignored file that came while it landed, and for a repository that git ignores', async () => {
  const shop = aShop();
  const folder = await shop.startIn('one', { 'new.js': 'new\n' });
  shop.write('.git/hooks/pre-commit', '#!/bin/sh\necho KEY > .env\n', 0o755);
  expect(await land(shop)).toMatchObject(refusal(0, /worktree stays.*changed meanwhile \(the newest file is \.env\)/));
  expect([shop.read('new.js'), shop.read(join(folder, '.env'))]).toEqual(['new\n', 'KEY\n']);

  shop.write('.git/info/exclude', 'out\n').git('init', join(folder, 'out/clone'));
  expect(await land(shop)).toMatchObject(refusal(0, /worktree stays.*holds another git repository, out\/clone/));
  rmSync(join(folder, 'out'), { recursive: true });
  expect([(await land(shop)).code, shop.has(folder)]).toEqual([0, false]);
});

test('an ignored file that was rewritten after the prompt lets the work land, and keeps the worktree', async () => {
  const shop = aShop();
  const folder = await shop.startIn('one', { 'new.js': 'new\n', '.env': 'KEY=old' });
  const { tree } = await shop.json('agent', 'land', 'one', '--dry-run');
  shop.write(join(folder, '.env'), 'KEY=new');

  expect(await land(shop, '--tree', tree)).toMatchObject(
    refusal(0, /worktree stays.*changed meanwhile \(the newest file is \.env\)/),
  );
  expect([shop.read('new.js'), shop.read(join(folder, '.env'))]).toEqual(['new\n', 'KEY=new']);
  expect([(await land(shop)).code, shop.has(folder)]).toEqual([0, false]);
});

test('the pre-merge-commit hook judges the merged files, and nothing is merged that it refuses', async () => {
  const shop = aShop();
  const folder = await shop.startIn('one', { 'new.js': 'new\n' });
  shop.write('other.js', 'other\n').commitAll();
  const hook = (script) => shop.write('.git/hooks/pre-merge-commit', `#!/bin/sh\n${script}\n`, 0o755);
  const tip = shop.git('rev-parse', 'main');

  hook('echo staged $(git diff --cached --name-only) beside $(ls other.js); exit 1');
  expect(await land(shop)).toMatchObject(refusal(1, /hook did not pass.*staged new.js beside other.js. Nothing was/));
  expect([shop.git('rev-parse', 'main'), shop.has(folder)]).toEqual([tip, true]);

  hook(`unset GIT_DIR GIT_INDEX_FILE; git -C ${shop.dir} commit --allow-empty -m Meanwhile`);
  expect(await land(shop)).toMatchObject(refusal(3, /main moved while its pre-merge-commit hook ran/));
  expect(shop.has('new.js')).toBe(false);

  hook('exit 0');
  expect((await land(shop)).code).toBe(0);
  expect([shop.read('new.js'), shop.git('worktree', 'list').trim().split('\n').length]).toEqual(['new\n', 1]);
});

test('two agents that change one file overlap, a conflict is an item, and looking changes and runs nothing', async () => {
  const shop = aShop();
  shop.write('.gitattributes', 'src/* merge=own\nnotes.txt filter=own\n').commitAll();
  const one = await shop.startIn('one', { 'src/cart.js': cart('coupon'), 'one.js': '1\n' });
  const two = await shop.startIn('two', { 'src/cart.js': cart('a', 'vat') });
  await shop.startIn('three', { 'notes.txt': 'other\n' });
  shop.git('-C', one, 'commit', '-am', 'Coupons');
  for (const key of ['merge.own.driver', 'filter.own.clean']) shop.git('config', key, `touch ${shop.base}/ran`);
  const before = shop.tree();
  const overlapItems = ({ inbox }) => inbox.filter(({ kind }) => kind === 'overlap');

  const apart = await shop.json('status');
  shop.write(join(two, 'src/cart.js'), cart('vat'));
  const [item, another] = overlapItems(await shop.json('status'));

  expect(Object.fromEntries(apart.agents.map(({ id, overlaps }) => [id, overlaps]))).toEqual({
    one: [{ agent: 'agents:two', files: ['src/cart.js'] }],
    two: [{ agent: 'agents:one', files: ['src/cart.js'] }],
    three: [],
  });
  expect([overlapItems(apart), item.title, another]).toEqual([[], 'two: conflicts with one in src/cart.js', undefined]);
  expect(shop.tree()).toEqual(before);
  expect(readdirSync(shop.base).filter((name) => /^(ran|swarmtop-git)/.test(name))).toEqual([]);
  await shop.json('inbox', 'dismiss', item.ref);
  expect(overlapItems(await shop.json('status'))).toEqual([]);
});

test('a live swarm follows edits and ended agents, and runs no git while the agents are quiet', async () => {
  const shop = aShop();
  await shop.startIn('one', { 'src/cart.js': cart('coupon') });
  const two = await shop.startIn('two');
  const swarm = await shop.open();
  const { run } = swarm.context;
  const calls = { git: 0, tmux: 0 };
  swarm.context.run = (command, ...rest) => {
    calls[command]++;
    return run(command, ...rest);
  };
  onTestFinished(watchSwarm(swarm, () => {}));
  const overlapsOfOne = () => swarm.snapshot.agents.find(({ id }) => id === 'one').overlaps;
  const looks = (count) => eventually(() => calls.tmux).toBeGreaterThan(calls.tmux + count);
  await eventually(overlapsOfOne).toEqual([]);
  await looks(2);

  const { git } = calls;
  await looks(2);
  expect(calls.git).toBe(git);

  shop.write(join(two, 'src/cart.js'), cart('vat'));
  await eventually(overlapsOfOne).toEqual([{ agent: 'agents:two', files: ['src/cart.js'] }]);
  await shop.json('agent', 'stop', 'two');
  await eventually(overlapsOfOne).toEqual([]);
});
