import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { selectionOf } from '../../src/model/selection.ts';
import { DEFAULT_SETTINGS } from '../../src/model/settings.ts';
import { aimAt } from '../../src/swarm/act/basis.ts';
import { offer } from '../../src/swarm/act/offer.ts';
import { perform } from '../../src/swarm/act/perform.ts';
import { lastChange, undo } from '../../src/swarm/act/undo.ts';
import { actionNamed } from '../../src/swarm/actions.ts';
import { createContext } from '../../src/swarm/context.ts';
import { watchForNewItems } from '../../src/swarm/owner-state/alerts.ts';
import { watchSwarm } from '../../src/swarm/read/watch-swarm.ts';
import { Swarm } from '../../src/swarm/swarm.ts';
import { asRepository } from '../support/git-repository.ts';
import { LOG, shopFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { pondFiles } from '../support/pond-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aMachine } from '../support/sshd.ts';
import { aTmux } from '../support/tmux.ts';

const API = taskPath('02-payment-api');
const actor = { name: 'user', isOwner: true, isCertain: true };
const channel = (signal = new AbortController().signal) => ({ signal, output() {}, progress() {} });

/** What a dashboard holds: a live swarm, here and on these machines. */
async function live(local, ...machines) {
  const context = createContext(local.env, local.dir, DEFAULT_SETTINGS);
  const swarm = await Swarm.open(context, { folders: [local.dir], hosts: machines.map(({ host }) => host) });
  const alerts = [];
  onTestFinished(
    watchSwarm(
      swarm,
      watchForNewItems(swarm, (items) => alerts.push(...items.map(({ ref }) => ref))),
    ),
  );
  await eventually(() => swarm.hosts.every(({ views }) => views.length > 0)).toBe(true);
  const act = (action, target, inputs = {}, { signal, ...more } = {}) =>
    perform(swarm, { action, source: null, target, inputs, actor, ...more }, channel(signal));
  const task = (ref) => swarm.snapshot.tasks.find((candidate) => candidate.ref === ref);
  return { swarm, act, task, alerts };
}

test('one swarm shows this machine and two others, retries a remote task, and recovers from a cut', async () => {
  const local = aScratch(shopFiles());
  const one = await aMachine(local, 'one', shopFiles());
  const two = await aMachine(local, 'two', pondFiles());
  const { swarm, act, task, alerts } = await live(local, one, two);
  expect(swarm.snapshot.sources.map(({ id, host }) => [id, host])).toEqual([
    ['mediator', null],
    ['mediator@one', 'one'],
    ['pond@two', 'two'],
  ]);
  const failed = ['mediator:02-payment-api', 'mediator@one:02-payment-api', 'pond@two:failed'];
  await eventually(() => alerts.toSorted()).toEqual(failed);

  const here = local.tree();
  const selection = selectionOf(swarm.view('mediator@one'), task(failed[1]));
  expect(offer(swarm, 'swap', selection).choices.agent[0].value).toBe('fullstack');
  const outcome = await act('retry', failed[1], {}, aimAt(actionNamed('retry'), selection, { note: 'key renewed' }));
  expect(task(failed[1]).status).toBe('open');
  expect(await outcome.delivery).toMatchObject({ told: false });
  expect(one.scratch.read(API)).toContain('key renewed');
  expect(local.tree()).toEqual(here);
  await eventually(() => swarm.snapshot.inbox.map(({ ref }) => ref)).toContain('mediator@one:02-payment-api@tell');

  two.cut();
  await eventually(() => swarm.view('pond@two').source.stale).toMatchObject({ since: expect.any(String) });
  expect(task(failed[2]).status).toBe('failed');
  expect(swarm.view('mediator@one').source.stale).toBeNull();
  await expect(act('retry', failed[2])).rejects.toThrow('The link to two is down. Nothing was sent.');
  await two.scratch.json('task', 'add', 'Made in the dark');
  two.mend();
  await eventually(() => swarm.view('pond@two').source.stale).toBeNull();
  expect(swarm.view('pond@two').tasks.map(({ title }) => title)).toContain('Made in the dark');

  one.scratch.write(taskPath('07-late'), taskFile('07-late', { status: 'failed' }));
  await eventually(() => alerts.toSorted()).toEqual([...failed, 'mediator@one:07-late'].sort());
});

test("diff and history show another machine's work, with its notes and choices, and change nothing there", async () => {
  const local = aScratch();
  const box = await aMachine(local, 'box', { ...shopFiles(), 'app.js': 'one\n' });
  const there = asRepository(box.scratch);
  for (const branch of ['agent/02-payment-api', 'worktree-agent-a1']) {
    const path = join(there.base, branch.replace('/', '-'));
    there.git('worktree', 'add', '-b', branch, path);
    there.write(join(path, 'app.js'), `${branch} \x1b[31m\n`).write(join(path, 'logo.png'), Buffer.from([1, 0]));
  }
  await there.json('task', 'retry', '02', '--note', 'Use port 81');
  const before = there.tree();
  const onBox = (...words) => local.run(...words, '--host', box.host);

  const diff = await onBox('diff', '02-payment-api');
  const picked = await onBox('diff', '02-payment-api', '--pick', 'worktree-agent-a1', '--json');
  const history = await onBox('history', 'mediator@box:02-payment-api');

  expect(diff).toMatchObject({ code: 0, stdout: expect.stringContaining('-one\n+agent/02-payment-api ^[[31m\n') });
  expect(diff.stderr).toContain('binary or too large: logo.png');
  expect(JSON.parse(picked.stdout)).toMatchObject({
    certain: false,
    shown: 'worktree-agent-a1',
    choices: [{ value: 'agent/02-payment-api' }, { value: 'worktree-agent-a1' }],
    text: expect.stringContaining('+worktree-agent-a1'),
  });
  expect(history.stdout).toMatch(
    /02-payment-api is open[\s\S]*Use port 81[\s\S]*Done with swarmtop\n.*back in the queue \(by user\)/,
  );
  expect(there.tree()).toEqual(before);
});

test('an action whose reply is lost is looked up, not made again', async () => {
  const local = aScratch();
  const box = await aMachine(local, 'box', shopFiles());
  const { swarm, act } = await live(local, box);

  box.lose('replies');
  const adding = act('add', null, { title: 'Only once', agent: 'writer' });
  await eventually(() => box.scratch.read(LOG)).toMatch(/add/);
  box.cut();
  box.mend();

  expect((await adding).summary).toMatch(/once/i);
  expect(swarm.snapshot.tasks.filter(({ title }) => title === 'Only once')).toHaveLength(1);
  expect(box.connections).toBe(2);
});

test('an action that never arrived is reported as not made', async () => {
  const local = aScratch();
  const box = await aMachine(local, 'box', shopFiles());
  const { act } = await live(local, box);
  const before = box.scratch.tree();

  box.lose('orders');
  const retrying = act('retry', '02');
  await new Promise(setImmediate);
  box.cut();
  box.mend();

  await expect(retrying).rejects.toThrow('before the action arrived. Nothing was written.');
  expect(box.scratch.tree()).toEqual(before);
});

test('a remote wait can be cancelled, and a stale decision is refused', async () => {
  const local = aScratch();
  const box = await aMachine(local, 'box', shopFiles());
  const { swarm, act, task } = await live(local, box);
  const seen = aimAt(
    actionNamed('skip'),
    selectionOf(swarm.view('mediator@box'), task('mediator@box:03-cart-page')),
    {},
  );

  const controller = new AbortController();
  const waiting = act('escalate', '03', { reason: 'timeout', wait: true }, { signal: controller.signal });
  await eventually(() => task('mediator@box:03-cart-page').status).toBe('failed');
  controller.abort();

  await expect(waiting).rejects.toThrow('box: The wait was interrupted.');
  await expect(act('skip', '03', {}, seen)).rejects.toThrow('changed while you were deciding');
});

test('an earlier remote change is undone by its id, and its host is named', async () => {
  const local = aScratch();
  const box = await aMachine(local, 'box', shopFiles());
  const there = ['--host', box.host];
  await local.json(...there, 'task', 'skip', '06');
  await local.json(...there, 'task', 'skip', '02');
  const [first] = await local.json(...there, 'log');

  expect((await local.run(...there, 'undo', first.id)).stderr).toContain('" in mediator@box.');
  expect((await local.json(...there, 'undo', first.id, '--yes')).summary).toBe(
    `Undid "${first.summary}" in mediator@box`,
  );

  expect(box.scratch.read(taskPath('06-docs'))).toContain('status: pending');
  expect(box.scratch.read(API)).toContain('status: skipped');
});

test('undo walks back through remote changes, local ones and snoozes, in order', async () => {
  const local = aScratch(shopFiles());
  const box = await aMachine(local, 'box', shopFiles());
  const { swarm, act, task } = await live(local, box);
  const original = box.scratch.read(taskPath('06-docs'));
  const refs = () => swarm.snapshot.inbox.map(({ ref }) => ref);
  const back = () => undo(swarm, { actor, confirmed: 'flag', target: lastChange(swarm, actor).id }, channel());

  expect((await act('skip', 'mediator@box:06')).undoable).toBe(lastChange(swarm, actor).id);
  await act('skip', 'mediator:06');
  await act('snooze', 'mediator@box:02');
  expect(refs()).not.toContain('mediator@box:02-payment-api');
  expect(refs()).toContain('mediator:02-payment-api');

  await back();
  expect(refs()).toContain('mediator@box:02-payment-api');
  await back();
  expect([task('mediator:06-docs').status, task('mediator@box:06-docs').status]).toEqual(['open', 'skipped']);
  await back();
  expect(box.scratch.read(taskPath('06-docs'))).toBe(original);
  expect(lastChange(swarm, actor)).toBeUndefined();
});

test('commands work over --host, with their exit codes, and leave no connection behind', async () => {
  const local = aScratch();
  const folder = `it's $(odd) \\ dir`;
  const files = Object.entries(shopFiles()).map(([path, text]) => [join(folder, path), text]);
  const box = await aMachine(local, 'box', Object.fromEntries(files));
  const there = ['--host', `box:${box.scratch.path(folder)}`];
  const before = box.scratch.tree();

  expect((await local.run(...there, 'task', 'retry', '02', '--dry-run')).stdout).toContain('+status: pending');
  expect((await local.run(...there, 'task', 'retry', '02', '--read-only')).code).toBe(3);
  expect((await local.run(...there, 'task', 'retry', '01')).code).toBe(3);
  expect((await local.run(...there, 'abort')).code).toBe(2);
  expect(box.scratch.tree()).toEqual(before);

  expect(await local.json(...there, 'task', 'retry', '02')).toMatchObject({ source: 'mediator@box', told: false });
  expect(await local.json(...there, 'log')).toMatchObject([{ action: 'retry', source: 'mediator@box' }]);
  await local.json(...there, 'undo', '--yes');
  expect(box.scratch.read(join(folder, API))).toContain('status: failed');
  expect(local.has(join(local.home, '.local'))).toBe(false);
  await eventually(() => box.wires.size).toBe(0);
});

test("the config's hosts count without --dir, but never hold up a local action or the status line", async () => {
  const local = aScratch(shopFiles());
  const box = await aMachine(local, 'box', pondFiles());
  local.config({ hosts: [box.host] });

  await local.json('task', 'retry', '02');
  await local.run('status', '--line');
  expect((await local.json('status', '--dir', '.')).sources).toHaveLength(1);
  expect(box.connections).toBe(0);

  expect((await local.json('status')).sources.map(({ id }) => id)).toEqual(['mediator', 'pond@box']);
  expect(await local.json('task', 'complete', 'claimed')).toMatchObject({ source: 'pond@box' });
});

test('a host that cannot be reached, has no swarmtop or lacks the folder is a problem that says so', async () => {
  const local = aScratch(shopFiles());
  const box = await aMachine(local, 'box');
  const problem = async (host) => (await local.json('status', '--host', host)).problems[0];

  expect(await problem('box:/no/such')).toMatchObject({
    path: 'box',
    message: expect.stringContaining('not a folder'),
  });
  expect((await problem(box.host)).message).toBe('no swarm was found there');
  local.config({ ssh: { command: 'swarmtop-is-elsewhere' } });
  expect((await problem(box.host)).message).toContain('its shell cannot find swarmtop');
  box.cut();
  expect(await problem(box.host)).toMatchObject({
    severity: 'error',
    message: expect.stringMatching(/^cannot be reached/),
  });
  expect((await local.run('doctor', '--host', 'box')).code).toBe(1);
  expect((await local.run('task', 'retry', 'pond@box:t1', '--host', 'box')).code).toBe(1);
});

test("a remote agent's pane can be read and answered", async () => {
  const local = aScratch();
  const box = await aMachine(local, 'box', shopFiles());
  const pane = aTmux(box.scratch).open(`printf 'Deploy? [y/N] '; read a; echo "got $a"; exec cat`, {
    agent: 'backend',
  });
  await pane.shows('Deploy?');
  const there = ['--host', box.host];

  expect((await local.json(...there, 'agent', 'tail', 'backend')).text).toBe('Deploy? [y/N]');
  expect((await local.run(...there, 'agent', 'jump', 'backend')).stderr).toContain('ssh -t box tmux attach');
  const request = (await local.json(...there, 'inbox', 'list')).find(({ kind }) => kind === 'prompt');
  await local.json(...there, 'inbox', 'allow', request.ref);
  await pane.shows('got y');
});

test('a refused login is tried once, says why, and is tried again when the owner asks', async () => {
  const local = aScratch();
  const box = await aMachine(local, 'box', shopFiles());
  const authorized = join(box.scratch.base, 'user_key.pub');
  const key = box.scratch.read(authorized);
  box.scratch.write(authorized, '');
  const swarm = await Swarm.open(createContext(local.env, local.dir, DEFAULT_SETTINGS), {
    folders: [local.dir],
    hosts: [box.host],
  });
  onTestFinished(watchSwarm(swarm, () => {}));

  await eventually(() => swarm.snapshot.problems).toMatchObject([
    {
      severity: 'error',
      message: expect.stringMatching(/login was refused.*Permission denied/),
      remedy: expect.stringContaining('Ctrl-l'),
    },
  ]);
  box.scratch.write(authorized, key);
  // A dropped link would have been tried twice more by now.
  await sleep(2000);
  expect(box.connections).toBe(1);

  swarm.refresh();
  await eventually(() => swarm.snapshot.sources).toMatchObject([{ id: 'mediator@box' }]);
});
