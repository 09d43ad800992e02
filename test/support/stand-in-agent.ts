/** A stand-in for an agent program: a real process with that program's name, which draws captured screens. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, ROOT } from './scratch.ts';

/** Draws the file that it is given whenever that changes. With `record`, it keeps Claude Code's record of a session. */
const PROGRAM = String.raw`#!/usr/bin/env node
const fs = require('node:fs');
const file = process.argv.at(-1);
const record = process.env.HOME + '/.claude/sessions/' + process.pid + '.json';
const quit = () => { fs.rmSync(record, { force: true }); process.exit(); };
process.on('SIGTERM', quit).on('SIGHUP', quit);
process.stdin.setRawMode(true).on('data', (keys) => fs.appendFileSync(file + '.keys', keys)).on('error', quit);
let drawn;
setInterval(() => {
  const text = fs.readFileSync(file, 'utf8');
  if (text === drawn || !text.endsWith('}')) return;
  const { title, screen, session, id } = JSON.parse((drawn = text));
  if (session) {
    fs.mkdirSync(process.env.HOME + '/.claude/sessions', { recursive: true });
    fs.writeFileSync(record, JSON.stringify({ pid: process.pid, cwd: process.cwd(), sessionId: 'session-' + process.pid, ...session }));
  }
  process.stdout.write('\x1b]2;' + title + '\x07\x1b[0m\x1b[2J\x1b[H' + screen.replaceAll('\n', '\r\n'), () =>
    fs.writeFileSync(file + '.drawn', id + ' ' + process.pid));
}, 50);`;

let count = 0;

/**
 * Starts the program that `fixture` is named after, from a shell in a new window. `command` may wrap its command line.
 * `session` holds the fields of Claude Code's record. The other options are those of `tmux.open`.
 */
export async function aStandIn(tmux, fixture, { session = null, command = (line) => line, ...options } = {}) {
  const { scratch } = tmux;
  const [program] = fixture.split('-');
  const file = join(scratch.base, `screen-${++count}`);
  if (!scratch.has(join(scratch.bin, program))) scratch.write(join(scratch.bin, program), PROGRAM, 0o755);
  const write = (name, fields, change = (screen) => screen) => {
    const [title, ...lines] = readFileSync(join(ROOT, `test/fixtures/screens/${name}.ansi`), 'utf8')
      .trimEnd()
      .split('\n');
    const id = ++count;
    scratch.write(file, JSON.stringify({ title, screen: change(lines.join('\n')), session: fields, id }));
    return () =>
      eventually(() => scratch.has(`${file}.drawn`) && scratch.read(`${file}.drawn`).startsWith(`${id} `)).toBe(true);
  };
  const isDrawn = write(fixture, session);
  const pane = tmux.open('exec sh', options);
  pane.type(command(`${program} ${file}`));
  pane.press('Enter');
  await isDrawn();
  const pid = Number(scratch.read(`${file}.drawn`).split(' ')[1]);
  const isRunning = () => scratch.has(`/proc/${pid}/stat`) && !/\) Z/.test(scratch.read(`/proc/${pid}/stat`));
  const ended = () => eventually(isRunning).toBe(false);
  return {
    pane,
    pid,
    ended,
    show: (name, fields = null, change = undefined) => write(name, fields, change)(),
    keys: () => (scratch.has(`${file}.keys`) ? scratch.read(`${file}.keys`) : ''),
    kill: (signal) => process.kill(pid, signal) && ended(),
  };
}
