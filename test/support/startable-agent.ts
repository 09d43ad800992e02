/** A cheap program named `claude` that swarmtop can start. It notes how it was started, and draws captured screens. */
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { eventually, ROOT } from './scratch.ts';

/** It draws the fixture that `screen-FOLDER` names, or else a finished turn. It keeps a record and a transcript. */
const PROGRAM = String.raw`#!/usr/bin/env node
const fs = require('node:fs');
const { HOME } = process.env;
const args = process.argv.slice(2);
const folder = process.cwd();
const sessionId = args[args.findIndex((word) => /^--(resume|session-id)$/.test(word)) + 1];
const write = (path, text) => {
  fs.mkdirSync(require('node:path').dirname(path), { recursive: true });
  fs.writeFileSync(HOME + '/draft' + process.pid, text);
  fs.renameSync(HOME + '/draft' + process.pid, path);
};
const own = (kind) => HOME + '/' + kind + '-' + folder.split('/').at(-1);
const record = HOME + '/.claude/sessions/' + process.pid + '.json';
const quit = () => { fs.rmSync(record, { force: true }); process.exit(); };
process.on('SIGTERM', quit).on('SIGHUP', quit);
process.stdin.setRawMode(true).on('error', quit).on('data', (keys) => {
  fs.appendFileSync(own('keys'), keys);
  if (String(keys) === '\x1b') write(own('screen'), 'claude-interrupted');
});
write(HOME + '/.claude/projects/' + folder.replace(/\W/g, '-') + '/' + sessionId + '.jsonl', '');
let drawn;
const draw = () => {
  const name = fs.existsSync(own('screen')) ? fs.readFileSync(own('screen'), 'utf8') : 'claude-reply';
  if (name === drawn || name === '') return;
  const [title, ...lines] = fs.readFileSync(FIXTURES + (drawn = name) + '.ansi', 'utf8').trimEnd().split('\n');
  const status = { 'claude-working': 'busy', 'claude-command': 'waiting' }[name] ?? 'idle';
  write(record, JSON.stringify({ pid: process.pid, cwd: folder, sessionId, status }));
  process.stdout.write('\x1b]2;' + title + '\x07\x1b[0m\x1b[2J\x1b[H' + lines.join('\r\n'));
};
draw();
setInterval(draw, 100);
write(HOME + '/starts/' + Date.now() + '-' + process.pid, JSON.stringify({ args, folder, env: process.env, pid: process.pid }));`;

/** Installs the program. No tmux server runs until swarmtop starts one, which ends with the test. */
export function withStartableAgent(scratch) {
  const fixtures = JSON.stringify(join(ROOT, 'test/fixtures/screens/'));
  scratch.write(join(scratch.bin, 'claude'), PROGRAM.replace('FIXTURES', fixtures), 0o755);
  const at = (name) => join(scratch.home, name);
  const tmux = (...args) =>
    spawnSync('tmux', ['-u', '-L', 'default', ...args], { env: scratch.env, encoding: 'utf8' }).stdout.trimEnd();
  onTestFinished(() => void tmux('kill-server'));
  /** How the program was started each time, oldest first. */
  const starts = () =>
    (scratch.has(at('starts')) ? readdirSync(at('starts')).sort() : []).map((name) =>
      JSON.parse(scratch.read(at(`starts/${name}`))),
    );
  const agent = async (name) => (await scratch.json('agent', 'list')).find(({ id }) => id === name);
  const becomes = (name, state) => eventually(async () => (await agent(name))?.nativeState).toBe(state);
  /** Starts an agent in a worktree, writes these files there, and gives the worktree. */
  const startIn = async (name, files = {}, ...flags) => {
    const { folder } = await scratch.json('agent', 'start', '--name', name, '--worktree', ...flags);
    for (const [path, text] of Object.entries(files)) scratch.write(join(folder, path), text);
    await becomes(name, 'idle');
    return folder;
  };
  const show = (folder, fixture) => scratch.write(at(`screen-${basename(folder)}`), fixture);
  const keysIn = (folder) =>
    scratch.has(at(`keys-${basename(folder)}`)) ? scratch.read(at(`keys-${basename(folder)}`)) : '';
  return Object.assign(scratch, { tmux, starts, agent, becomes, startIn, show, keysIn });
}
