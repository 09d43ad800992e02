import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SKILL } from '../../../src/cli/skill-text.ts';
import { inTerminal } from '../../support/dashboard.ts';
import { shopFiles } from '../../support/mediator-files.ts';
import { aScratch, BIN } from '../../support/scratch.ts';

const CLAUDE_SKILL = '.claude/skills/swarmtop/SKILL.md';
const SHARED_SKILL = '.agents/skills/swarmtop/SKILL.md';

/** A project on a machine whose PATH has only git and these programs. */
function aProject(files = {}, programs = ['claude']) {
  const scratch = aScratch(files);
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  symlinkSync(git, join(scratch.bin, 'git'));
  for (const program of programs) scratch.write(join(scratch.bin, program), '#!/bin/sh\nexit 1\n', 0o755);
  scratch.env.PATH = scratch.bin;
  return scratch;
}

const resultsOf = ({ steps }) => steps.map(({ part, result }) => `${part}: ${result}`);
const ownFilesIn = ({ home }) => readdirSync(home).filter((name) => !['.cache', '.local'].includes(name));

test.each([
  [['mediator', '--agents', 'backend', 'frontend'], { agents: [{ id: 'backend' }, { id: 'frontend' }] }],
  [['bbs'], { messages: [] }],
  [['chat', '--agents', 'nova', 'atlas'], { queues: [{ order: ['nova', 'atlas'] }] }],
])('init %j makes a system with no problems, and a second run changes nothing', async (args, expected) => {
  const scratch = aProject();
  const [kind] = args;
  const preview = await scratch.json('init', ...args, '--dry-run');
  expect(scratch.tree()).toEqual({});

  expect(resultsOf(await scratch.json('init', ...args))).toEqual([`${kind}: done`, 'skill: done']);

  const made = scratch.tree();
  const shown = preview.steps.flatMap(({ paths }) => paths);
  expect(Object.keys(made).map(scratch.path)).toEqual(shown.sort());
  expect(await scratch.json('status')).toMatchObject({ sources: [{ kind }], problems: [], ...expected });
  expect(resultsOf(await scratch.json('init', ...args))).toEqual([`${kind}: already there`, 'skill: already there']);
  expect(scratch.tree()).toEqual(made);
  expect(ownFilesIn(scratch)).toEqual([]);
});

test('init sets up the top of the repository that it is run in', async () => {
  const scratch = aProject({ 'src/main.ts': '' });
  execFileSync('git', ['init', '--quiet'], { cwd: scratch.dir, env: scratch.env });
  await scratch.start(['init', 'mediator'], { cwd: scratch.path('src') }).ended;
  expect([scratch.has('.agent-team'), scratch.has('src/.agent-team')]).toEqual([true, false]);
});

test.each([
  [['claude'], [CLAUDE_SKILL]],
  [['codex', 'gemini'], [SHARED_SKILL]],
  [[], [SHARED_SKILL, CLAUDE_SKILL]],
])('with %j installed, the skill goes to %j', async (programs, paths) => {
  const scratch = aProject({}, programs);
  await scratch.json('init', 'skill');
  expect(Object.keys(scratch.tree())).toEqual(paths);
  for (const path of paths) expect(scratch.read(path)).toBe(SKILL);
});

test("a team, its agents and a skill that exist are the user's, and stay as they are", async () => {
  const scratch = aProject({ ...shopFiles(), [CLAUDE_SKILL]: 'My own words' });
  const before = scratch.tree();
  const { stderr } = await scratch.run('init', 'mediator', '--agents', 'backend', 'reviewer', '--yes');
  expect(stderr).toContain('SKILL.md has other text, which was kept');
  expect(scratch.tree()).toEqual({
    ...before,
    '.claude/agents/reviewer.md': expect.stringContaining('name: reviewer'),
  });
});

test('a system that is broken, or that lacks the named members, is not called already there', async () => {
  const broken = aProject({ 'collective_queue.json': '{oops', 'docs/bbs/lite-team-bbs.md': 'junk' });
  const before = broken.tree();
  const { code, stdout } = await broken.run('init', 'bbs', 'chat', '--agents', 'nova', '--no-skill');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/not done: .*bbs\.md.*\n.*not done: .*queue\.json/)]);
  expect(broken.tree()).toEqual(before);

  const chat = aProject();
  await chat.json('init', 'chat', '--agents', 'nova');
  expect((await chat.run('init', 'chat')).stdout).toContain('You are the chat member nova.');
  const again = await chat.run('init', 'chat', '--agents', 'nova', 'iris');
  expect(again).toMatchObject({ code: 3, stdout: expect.stringContaining('and iris could not be added') });
});

test("the tmux lines go after the user's own, once, and only with a yes", async () => {
  const own = 'set -g status-interval 1\nbind -n M-s choose-tree';
  const scratch = aProject({ '../home/.config/tmux/tmux.conf': own });
  const config = () => scratch.read('../home/.config/tmux/tmux.conf');
  expect(await scratch.run('init', 'tmux')).toMatchObject({ code: 2, stdout: expect.stringContaining('--yes') });
  expect(config()).toBe(own);

  await scratch.json('init', 'tmux', '--yes');
  await scratch.json('init', 'tmux', '--yes');

  expect(config().startsWith(`${own}\n`)).toBe(true);
  expect(config().match(/status-interval|M-s|swarmtop status/g)).toEqual(['status-interval', 'M-s', 'swarmtop status']);
});

test('--yes does not cover a file that a link puts outside the project', async () => {
  const scratch = aProject();
  mkdirSync(join(scratch.home, '.claude'));
  symlinkSync(join(scratch.home, '.claude'), scratch.path('.claude'));
  const { code, stdout } = await scratch.run('init', 'bbs', '--yes', '--json');
  expect([code, resultsOf(JSON.parse(stdout))]).toEqual([2, ['bbs: done', 'skill: not done']]);
  expect(readdirSync(join(scratch.home, '.claude'))).toEqual([]);
});

test('a step that fails is named with its cause, and the others are still done', async () => {
  const scratch = aProject({
    '.agent-team': 'a file is in the way',
    '../home/.config/swarmtop/config.json': '{"theme": ',
  });
  const { code, stdout, stderr } = await scratch.run('init', 'mediator', 'bbs');
  expect(code).toBe(1);
  expect(stdout).toMatch(/not done: an agent team\. \S+\.agent-team cannot be written: .*Nothing was written/);
  expect(stdout).toMatch(/ {2}done: a message board/);
  expect(stderr).toMatch(/config\.json:1: .*left as it is/);
  expect(scratch.read('../home/.config/swarmtop/config.json')).toBe('{"theme": ');
  expect(scratch.read('.agent-team')).toBe('a file is in the way');
});

test.each([
  [[], 2, 'Say what to set up'],
  [['--yes'], 2, 'Say what to set up'],
  [['kanban'], 2, '"kanban" is not something'],
  [['bbs', 'chat'], 2, 'A chat needs its members'],
  [['mediator', '--agents', '../x'], 2, 'cannot name an agent'],
  [['bbs', '--gate', 'make'], 2, '--gate does not apply'],
  [['mediator', '--dir', 'nowhere'], 2, 'not a folder'],
  [['mediator', 'bbs', '--read-only'], 3, '--read-only'],
  [['loop', '--no-skill'], 2, 'No git remote names the repository'],
])('init %j writes nothing', async (args, code, words) => {
  const scratch = aProject();
  const result = await scratch.run('init', ...args);
  expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringContaining(words)]);
  expect(readdirSync(scratch.dir)).toEqual([]);
});

function initAtTerminal(scratch, ...flags) {
  const screen = inTerminal(scratch, process.execPath, [BIN, 'init', ...flags], { rows: 150, cols: 200 });
  const answer = async (question, line) => {
    await screen.shows(question);
    screen.child.write(line);
  };
  return { screen, answer };
}

test('at a terminal it offers what fits, and makes only what gets a yes', async () => {
  const scratch = aProject({}, ['claude', 'tmux']);
  const { screen, answer } = initAtTerminal(scratch);
  await answer('Enter for none', '7\r');
  expect(screen.text()).toContain('the team loop needs a git remote');
  await answer('The choices are 1 to 3', '1\r');
  await answer("The agents' names", 'backend, frontend\r');
  await answer(/\+mode: observer.*Go ahead\?/s, 'y\r');
  await answer(/Add the skill.*Go ahead\?/s, 'y\r');
  await answer(/plugin.*\(outside this project\).*Go ahead\?/s, '\r');
  await answer(/\.tmux\.conf.*Go ahead\?/s, 'n\r');

  expect(await screen.ended).toMatchObject({ exitCode: 0 });
  expect(screen.text()).toMatch(/done: an agent team\n +done: the skill.*\n +declined: .*plugin.*\n +declined: /);
  expect([scratch.has('.claude/agents/frontend.md'), scratch.has(CLAUDE_SKILL)]).toEqual([true, true]);
  expect(ownFilesIn(scratch)).toEqual([]);
});

test('Ctrl-c ends it, and it says what it did and did not do', async () => {
  const scratch = aProject();
  const { screen, answer } = initAtTerminal(scratch);
  await answer('Enter for none', '2\r');
  await answer(/lite-team-bbs\.md.*Go ahead\?/s, 'y\r');
  await answer(/Add the skill.*Go ahead\?/s, '\x03');

  expect(await screen.ended).toMatchObject({ exitCode: 1 });
  expect(screen.text()).toMatch(/ done: a message board\n +not done: the skill.*interrupted\.\n +not done: .*plugin/);
  expect(Object.keys(scratch.tree())).toEqual(['docs/bbs/lite-team-bbs.md']);
});

test('started from the dashboard, it keeps its summary on screen after Ctrl-c too', async () => {
  const { screen, answer } = initAtTerminal(aProject(), '--pause');
  await answer('Enter for none', '2\r');
  await answer(/lite-team-bbs\.md.*Go ahead\?/s, '\x03');

  await answer(/not done: a message board.*Press Enter to go back/s, '\r');

  expect(await screen.ended).toMatchObject({ exitCode: 1 });
});
