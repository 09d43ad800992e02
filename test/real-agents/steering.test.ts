/** Real agents, steered from start to merge. */
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard.ts';
import { aRepository, asRepository } from '../support/git-repository.ts';
import { aMachine } from '../support/sshd.ts';
import { run, say, slow } from './support/index.ts';
import { withPrograms } from './support/start-commands.ts';

const patiently = (read) => expect.poll(read, { timeout: 40_000, interval: 200 });

test('by keys alone: three agents start, one over SSH, are interrupted, reviewed and resumed, and two land', async () => {
  const shop = aRepository({ 'cart.js': 'total\n', 'notes.txt': 'notes\n' }).write('notes.txt', 'my own notes\r\n');
  const { scratch, host } = await aMachine(shop, 'box', { 'feed.js': 'feed\n' });
  const box = asRepository(scratch);
  const here = await withPrograms(shop, 'claude', 'codex');
  const there = await withPrograms(box, 'gemini');
  const { claude, codex, gemini } = { ...here.models, ...there.models };
  const screen = await openDashboard(shop, { args: ['--dir', shop.dir, '--host', host] });
  const shows = (text) => patiently(screen.words).toMatch(text);
  const hears = (model, text) => patiently(() => model.received()).toMatch(text);
  const pressUntil = (keys, text) => screen.pressUntil(['Esc', ...keys], text);
  const onAgent = (name, key, text) => pressUntil(['Esc', '3', '/', ...name, 'Enter', key], text);
  const allow = async (command) => {
    await pressUntil(['Esc', '1', 'g', 'y'], new RegExp(`\\[Allow once.*${command}`));
    await screen.press('Enter');
  };
  const start = async (machine, prompt, ...keys) => {
    await pressUntil(['N'], /where\?/);
    await screen.press(...machine, 'Enter');
    await shows('Start an agent');
    await screen.paste(prompt);
    await screen.press(...keys, 'Enter');
    await shows(`Started ${prompt.toLowerCase().replaceAll(' ', '-')}`);
  };

  claude.will(run('echo coupon >> cart.js; echo ten > codes.js'), say('Coupons are in.'));
  await start('this', 'Add coupons');
  await allow('echo coupon');
  await shows('Coupons are in.');
  codex.will(run('echo vat >> cart.js'), slow());
  await start('this', 'Add vat', 'Tab', 'Down');
  await allow('echo vat');
  gemini.will(run('echo valid >> feed.js'), say('The feed is valid.'));
  await start('box', 'Fix feed');
  await allow('echo valid');
  await shows('The feed is valid.');

  await onAgent('add-vat', 'I', "End add-vat's turn");
  await screen.press('Enter');
  await shows('Interrupted add-vat');

  await onAgent('add-coupons', ']', /\+ ?coupon/);
  await screen.press('Enter');
  for (const [line, comment] of [
    ['coupon', 'Check its date'],
    ['ten', 'Read it from the config'],
  ]) {
    await screen.press('/', ...`+${line}`, 'Enter', 'Enter');
    await screen.paste(comment);
    await screen.press('Enter');
  }
  claude.will(say('Both are noted.'));
  await screen.press('#', 'y');
  await hears(claude, /cart\.js:2.*Check its date.*codes\.js:1.*Read it from the config/s);

  await pressUntil(['Esc', 'Esc', '3'], /⇄.*⇄/);
  await shows('conflicts with add-coupons in cart.js');
  await shows('Both are noted.');

  here.killTmux();
  there.killTmux();
  await shows(/(its tmux server ended.*){6}/);
  await pressUntil(['Esc', '\x17'], /where\?/);
  await screen.press(...'box', 'Enter', 'Enter');
  await shows('Resumed 1 agent');
  await pressUntil(['\x17'], 'Start 2 agents again');
  await screen.press('Enter');
  await shows('Resumed 2 agents');
  await shows('3 idle');
  for (const [name, model, earlier] of [
    ['add-coupons', claude, 'Coupons are in.'],
    ['add-vat', codex, 'echo vat'],
    ['fix-feed', gemini, 'The feed is valid.'],
  ]) {
    await onAgent(name, 'S', 'Type this prompt');
    await screen.paste('Where were we?');
    await screen.press('Enter', 'y');
    await hears(model, 'Where were we?');
    expect(JSON.stringify(model.requests.at(-1).body)).toContain(earlier);
  }

  for (const name of ['add-coupons', 'fix-feed']) {
    await onAgent(name, 'm', `merge ${name} into main`);
    await screen.press('y');
    await shows(`Merged ${name} into main`);
  }
  await onAgent('add-vat', 'm', 'add-vat conflicts with main');
  await pressUntil(['Esc', '1', '/', ...'cannot', 'Enter', 'a'], 'resolve the conflicts');
  await screen.press('Enter');
  await hears(codex, /conflicts with the branch main.*cart\.js/s);

  expect([shop.git('show', 'main:cart.js', 'main:codes.js'), box.git('show', 'main:feed.js')]).toEqual([
    'total\ncoupon\nten\n',
    'feed\nvalid\n',
  ]);
  expect([shop.read('notes.txt'), shop.git('branch', '--format=%(refname:short)')]).toEqual([
    'my own notes\r\n',
    'add-vat\nmain\n',
  ]);
  expect([shop.has('../shop-add-coupons'), shop.read('../shop-add-vat/cart.js')]).toEqual([false, 'total\nvat\n']);
});

test.each(['claude', 'codex', 'gemini'])(
  '%s resumes with its conversation though no swarmtop saw it',
  async (program) => {
    const shop = aRepository({ 'cart.js': 'total\n' });
    const { models, killTmux } = await withPrograms(shop, program);
    const model = models[program].will(say('The first answer.'));
    const screen = () =>
      spawnSync('tmux', ['capture-pane', '-p', '-t', 'agents:mcp'], { env: shop.env, encoding: 'utf8' }).stdout;
    const becomes = (state) => patiently(async () => (await shop.json('agent', 'list'))[0]?.nativeState).toBe(state);

    // Each program has a subcommand of this name.
    await shop.json('agent', 'start', 'mcp', '--program', program, '--worktree');
    await patiently(screen).toContain('The first answer.');
    await patiently(() => spawnSync('grep', ['-rq', '--include=*.jsonl', 'The first answer', shop.home]).status).toBe(
      0,
    );
    killTmux();
    await becomes('gone');
    await shop.json('agent', 'resume-all');

    await patiently(screen).toContain('The first answer.');
    expect(model.requests).toHaveLength(1);
  },
);
