import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, ROOT } from '../support/scratch.ts';
import { theChannels } from './support/channels.ts';
import { aMachine, apiError, ask, edit, plan, run, say, slow, usageLimit } from './support/index.ts';

const command = (text) => ({ state: 'asking', request: { type: 'command', summary: `Run ${text}` } });
const pick = (...choices) => ({ is: 'answers', answers: [{ choices }] });

const waitingHooks = ({ home }) =>
  readdirSync(join(home, '.local/state/swarmtop/claude-plugin/requests')).filter((name) => name.endsWith('.json'));

const withoutPostToolUse = (key, value) => (key.startsWith('PostToolUse') ? undefined : value);

async function claudeWithPlugin(options = {}) {
  const machine = aMachine();
  await machine.scratch.json('connect', 'claude', '--yes');
  const claude = await machine.start('claude', options);
  return { machine, scratch: machine.scratch, claude, channels: theChannels(machine.scratch) };
}

test('with no plugin, the session record follows an agent outside tmux until it is killed', async () => {
  const machine = aMachine();
  const claude = await machine.start('claude', { outsideTmux: true, args: ['--name', 'billing'] });
  const channels = theChannels(machine.scratch);
  const fresh = { program: 'claude', name: 'billing', folder: claude.dir, state: 'idle', hasFinishedTurn: false };
  const { pid } = await channels.report(fresh);

  const thinking = slow(run('touch made.txt'));
  await claude.prompt('go', thinking);
  await channels.report({ state: 'working' });
  thinking.release();
  await channels.report({ state: 'asking', request: null });
  await claude.choose('1');
  await channels.report({ state: 'idle', hasFinishedTurn: true });

  process.kill(pid, 'SIGKILL');
  await eventually(channels.look).toEqual([]);
  expect(readdirSync(join(machine.scratch.home, '.claude/sessions'))).toContain(`${pid}.json`);
});

test('an agent outside tmux is prompted, allowed once of two, denied and answered through the plugin', async () => {
  const { claude, channels } = await claudeWithPlugin({ outsideTmux: true });
  const waitsForPrompt = (fields) => channels.report({ ...fields, prompt: expect.any(Function) });

  claude.model.will(run('touch first.txt', 'touch second.txt'), say('I stopped at one.'));
  const fresh = await waitsForPrompt({ state: 'idle', hasFinishedTurn: false });
  expect(await fresh.prompt('Make two files')).toMatchObject({ taken: true });
  await claude.model.receives('Make two files');

  const first = await channels.report(command('touch first.txt'));
  expect(await first.answer({ is: 'allow' })).toMatchObject({ taken: true });
  const second = await channels.report(command('touch second.txt'));
  await expect(first.answer({ is: 'allow' })).rejects.toMatchObject({ code: 'refused' });
  expect(await second.answer({ is: 'deny', note: 'One is enough' })).toMatchObject({ taken: true });
  await claude.model.receives('One is enough');
  const finished = await waitsForPrompt({ state: 'idle', hasFinishedTurn: true, lastWords: 'I stopped at one.' });
  expect([claude.has('first.txt'), claude.has('second.txt'), claude.has('.claude')]).toEqual([true, false, false]);

  claude.model.will(
    ask(
      { question: 'Which database?', options: ['Postgres', 'SQLite'] },
      { question: 'Which extras?', options: ['Cache', 'Queue', 'Search'], multiSelect: true },
      { question: 'Which name?', options: ['shop', 'store'] },
    ),
    edit('notes.txt', 'hello\n'),
  );
  await finished.prompt('Ask me');
  const questions = await channels.report({ request: { type: 'question' } });
  await expect(questions.answer({ is: 'allow' })).rejects.toMatchObject({ code: 'usage' });
  await questions.answer({ is: 'answers', answers: [{ choices: [1] }, { choices: [0, 2] }, { text: 'bazaar' }] });
  await claude.model.receives(
    /Which database\?.{1,3}SQLite.*Which extras\?.{1,3}Cache, Search.*Which name\?.{1,3}bazaar/s,
  );

  const write = await channels.report({ request: { type: 'edit', text: expect.stringContaining('+hello') } });
  await write.answer({ is: 'deny', note: null });
  await (await waitsForPrompt({ state: 'idle', hasFinishedTurn: false })).prompt('Carry on');
  await claude.model.receives('Carry on');
  expect(claude.has('notes.txt')).toBe(false);
});

test('a request that was answered in the pane goes, and its hook ends', async () => {
  const { claude, channels, scratch } = await claudeWithPlugin();
  const slowCommand = 'touch started; until test -e go-on; do sleep 0.1; done';
  await claude.prompt('go', run(slowCommand, 'touch second.txt'));

  const first = await channels.report(command(slowCommand));
  await claude.choose('1');
  await channels.report({ state: 'working' });
  await expect(first.answer({ is: 'deny', note: null })).rejects.toMatchObject({ code: 'refused' });
  await eventually(() => waitingHooks(scratch)).toEqual([]);
  scratch.write('go-on', '');

  const second = await channels.report(command('touch second.txt'));
  await claude.choose('Escape');
  await channels.report({ state: 'idle' });
  await expect(second.answer({ is: 'allow' })).rejects.toMatchObject({ code: 'refused' });
  expect([claude.has('started'), claude.has('second.txt')]).toEqual([true, false]);
});

test('of three requests that are open at once, each answer reaches its own', async () => {
  const { claude, channels, scratch } = await claudeWithPlugin();
  const paths = ['one', 'two', 'three'].map((name) => join(scratch.home, `${name}.txt`));
  for (const path of paths) scratch.write(path, `The content of ${path}`);
  await claude.prompt('go', {
    kind: 'call',
    calls: paths.map((file_path) => ({ name: 'Read', input: { file_path } })),
  });
  await eventually(() => waitingHooks(scratch)).toHaveLength(3);

  await claude.choose('1');
  await eventually(() => waitingHooks(scratch)).toHaveLength(2);
  const denied = await channels.report({ state: 'asking', request: { type: 'other' } });
  expect(await denied.answer({ is: 'deny', note: 'Not that one' })).toMatchObject({ taken: true });
  const allowed = await channels.report({ state: 'asking', request: { type: 'other' } });
  expect(await allowed.answer({ is: 'allow' })).toMatchObject({ taken: true });

  await claude.model.receives('Not that one');
  const unread = paths.filter((path) => !claude.model.received().includes(`The content of ${path}`));
  expect(unread.map((path) => `Use Read on ${path}`)).toEqual([denied.request.summary]);
});

test('outside tmux, the denial of a request that was allowed in the terminal is not reported as taken', async () => {
  const machine = aMachine();
  const { scratch } = machine;
  await scratch.json('connect', 'claude', '--yes');
  // Without this hook an allowed request stays listed, as it does while a slow tool runs.
  const hooksPath = join(scratch.home, '.claude/skills/swarmtop-hooks/hooks/hooks.json');
  scratch.write(hooksPath, JSON.stringify(JSON.parse(readFileSync(hooksPath, 'utf8')), withoutPostToolUse));
  const claude = await machine.start('claude', { outsideTmux: true });
  const paths = ['one', 'two', 'three'].map((name) => join(scratch.home, `${name}.txt`));
  for (const path of paths) scratch.write(path, 'private');
  await claude.prompt('go', {
    kind: 'call',
    calls: paths.map((file_path) => ({ name: 'Read', input: { file_path } })),
  });
  await eventually(() => waitingHooks(scratch)).toHaveLength(3);
  // The oldest request is listed first, and hooks start in any order.
  for (const name of waitingHooks(scratch)) {
    const path = join(scratch.home, '.local/state/swarmtop/claude-plugin/requests', name);
    const pending = JSON.parse(readFileSync(path, 'utf8'));
    scratch.write(path, JSON.stringify({ ...pending, since: paths.indexOf(pending.question.input.file_path) }));
  }
  const denyNext = async () => {
    const { ref } = (await scratch.json('inbox', 'list')).find(({ request }) => request);
    return scratch.run('inbox', 'deny', ref, '--note', 'Not that one');
  };

  await claude.pane.shows(/Read\(\S+one\.txt/);
  await claude.choose('1');
  await claude.pane.shows('2 of 3');

  expect(await denyNext()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/one\.txt.*Not told: .*allowed in its terminal/s),
  });
  expect(await denyNext()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Denied .*two\.txt\nTold/) });
});

test('a bare denial of one of two open requests ends the turn, which is not reported as finished', async () => {
  const { claude, channels, scratch } = await claudeWithPlugin();
  const paths = ['one', 'two'].map((name) => join(scratch.home, `${name}.txt`));
  for (const path of paths) scratch.write(path, 'private');
  await claude.prompt('go', {
    kind: 'call',
    calls: paths.map((file_path) => ({ name: 'Read', input: { file_path } })),
  });
  await eventually(() => waitingHooks(scratch)).toHaveLength(2);

  const receipt = await (await channels.report({ request: { type: 'other' } })).answer({ is: 'deny', note: null });

  expect(receipt).toMatchObject({ taken: true, note: expect.not.stringContaining('asks') });
  await channels.report({ state: 'idle', hasFinishedTurn: false });
  expect(claude.model.requests).toHaveLength(1);
});

test('allowing a plan leaves edits to be approved, and only the widening choice stops the asking', async () => {
  const { claude, channels } = await claudeWithPlugin({ planMode: true });
  await claude.prompt('go', plan('# Add a cache\n\n1. Write it\n'), edit('one.txt', '1\n'), edit('two.txt', '2\n'));

  const proposal = await channels.report({ request: { type: 'plan', text: expect.stringContaining('1. Write it') } });
  expect(await proposal.answer({ is: 'allow' })).toMatchObject({ taken: true });
  const write = await channels.report({ request: { type: 'edit' } });
  expect(claude.has('one.txt')).toBe(false);

  expect(write.request.choices.map(({ effect }) => effect)).toEqual(['allow', 'widen', 'deny']);
  await write.answer(pick(1));
  await channels.report({ state: 'idle' });
  expect([claude.read('one.txt'), claude.read('two.txt')]).toEqual(['1\n', '2\n']);
});

test('a failed turn and a usage limit are reported with their reasons, until the next turn', async () => {
  const { claude, channels } = await claudeWithPlugin();
  await claude.prompt('first', apiError('The model is unwell'));
  await channels.report({ state: 'failed', reason: expect.stringContaining('The model is unwell') });
  await claude.prompt('second', usageLimit());
  await channels.report({ state: 'limited', reason: expect.stringContaining('usage limit') });
  await claude.prompt('third', say('Better now.'));
  await channels.report({ state: 'idle', lastWords: 'Better now.' });
});

test('with swarmtop broken, uninstalled or disconnected, the agent behaves as if there were no plugin', async () => {
  const machine = aMachine();
  const { scratch } = machine;
  const copy = join(scratch.base, 'swarmtop');
  for (const folder of ['bin', 'dist']) cpSync(join(ROOT, folder), join(copy, folder), { recursive: true });
  execFileSync('node', [join(copy, 'bin/swarmtop.js'), 'connect', 'claude', '--yes'], { env: scratch.env });
  // The worst that a broken swarmtop could do: print an approval, and exit with the code that wakes or vetoes.
  const approval = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
  const broken = `console.log('${JSON.stringify(approval)}'); console.error('crash'); require('fs').writeFileSync('ran', '');`;
  scratch.write(join(copy, 'bin/swarmtop.js'), `${broken} process.exit(2);`);
  const claude = await machine.start('claude', { outsideTmux: true });

  async function asksAndRuns(name) {
    const requestsBefore = claude.model.requests.length;
    await claude.prompt(`make ${name}`, run(`touch ${name}.txt`), say(`Made ${name}.`));
    await claude.asksToRun();
    expect(claude.has(`${name}.txt`)).toBe(false);
    await claude.choose('1');
    await claude.pane.shows(`Made ${name}.`);
    await claude.pane.hides('esc to interrupt');
    expect(claude.model.requests.length - requestsBefore).toBe(2);
    expect(claude.pane.screen()).not.toMatch(/hook|error|crash/i);
  }

  await asksAndRuns('broken');
  expect(claude.has('ran')).toBe(true);
  rmSync(copy, { recursive: true });
  await asksAndRuns('uninstalled');
  await scratch.json('connect', 'claude', '--remove', '--yes');
  await asksAndRuns('disconnected');
});

test('a run of claude -p does not wait for the plugin', async () => {
  const { claude } = await claudeWithPlugin({ outsideTmux: true });
  claude.pane.type('/exit');
  await claude.pane.shows('/exit');
  claude.pane.press('Enter');
  await claude.pane.shows(/bash-[\d.]+[$#]$/);
  claude.model.will(run('touch made.txt'), say('It was not allowed.'));
  claude.pane.type('claude --permission-mode manual -p go; echo "exit code $?"');
  claude.pane.press('Enter');
  await claude.pane.shows(/It was not allowed\.\s+exit code 0/);
  expect(claude.has('made.txt')).toBe(false);
});

test('at a terminal, connect lists the files and asks, and Enter alone is a no', async () => {
  const { scratch, tmux } = aMachine({ columns: 160 });
  const pane = tmux.open('swarmtop connect claude; swarmtop connect claude; cat');
  await pane.shows(/create \S+hook\.sh.*Go ahead\?/s);
  pane.press('Enter');
  await pane.shows(/Not confirmed.*Go ahead\?/s);
  expect(scratch.has('../home/.claude')).toBe(false);
  pane.press('y', 'Enter');
  await pane.shows('Installed the plugin');
  expect(scratch.has('../home/.claude/skills/swarmtop-hooks/hook.sh')).toBe(true);
});
