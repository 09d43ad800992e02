// biome-ignore-all lint/suspicious/noControlCharactersInRegex: these tests look for control characters
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { statusLine } from '../../src/cli/status-line.ts';
import { aQuestion, boardFiles } from '../support/bbs-files.ts';
import { chatFiles, entryText, LOG } from '../support/chat-files.ts';
import { mediatorFiles } from '../support/mediator-files.ts';
import { anOpenClaw } from '../support/openclaw-stand-in.ts';
import { pondFiles, pondTask } from '../support/pond-files.ts';
import { aScratch } from '../support/scratch.ts';

const SHELL = '#(touch oops) $(touch oops) `touch oops`; %Y';
const NASTY = `${SHELL} \u001b]0;title\u0007\u001b[2J\u009b31m\u0008 end`;
const CONTROL = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f]/;

const nastyFiles = () => ({
  ...mediatorFiles(
    { m1: { title: JSON.stringify(NASTY), status: 'failed', body: NASTY }, m2: { status: NASTY } },
    { log: NASTY },
  ),
  ...pondFiles({
    tasks: [pondTask('p1', { title: NASTY, status: 'failed', failureReason: NASTY, claimedByAgentId: 'coder' })],
  }),
  ...boardFiles([aQuestion(1, { summary: NASTY, from: NASTY })]),
  ...chatFiles(),
  [LOG]: entryText('nova', NASTY),
  [`.agent-team/tasks/${NASTY}.md`]: 'No front matter',
});

test.each([
  'status',
  'status --json',
  'task list',
  'task show p1',
  'inbox list',
  'bbs show m-20261201-01',
  'chat show',
  'team-log',
  'doctor',
  'task retry m1 --dry-run',
  'task claim p1 --agent coder',
])('`%s` prints no control character of an agent', async (words) => {
  const scratch = aScratch(nastyFiles());

  const { stdout, stderr } = await scratch.run(...words.split(' '));

  if (!words.includes('claim')) expect(stdout).toContain('touch');
  expect(stdout + stderr).not.toMatch(CONTROL);
  expect(scratch.has('oops')).toBe(false);
});

test("the status line holds nothing that tmux's formats expand", async () => {
  const line = statusLine((await aScratch(nastyFiles()).open()).snapshot);

  expect(line).toContain('touch oops');
  expect(line).not.toMatch(/[#%\n]/);
  expect(line).not.toMatch(CONTROL);
});

test('a notice is one argument and one line, and the abort report holds no control character', async () => {
  const scratch = aScratch(nastyFiles());
  const openclaw = anOpenClaw(scratch);

  await (await scratch.act('retry', 'p1', { note: `${NASTY}\n--help` })).delivery;
  const { data } = await scratch.act('abort', null, {}, { source: 'mediator' });

  expect(openclaw.notices().length).toBeGreaterThan(0);
  for (const { text } of openclaw.notices()) {
    expect(text).toContain(SHELL);
    expect(text).not.toMatch(/\p{Cc}/u);
  }
  expect(scratch.read(data.report)).toContain('touch oops');
  expect(scratch.read(data.report)).not.toMatch(CONTROL);
  expect(scratch.has('oops')).toBe(false);
});

test("a host is never an option of ssh, and its folder is never the remote shell's to expand", async () => {
  const scratch = aScratch();
  // This ssh connects to nothing: it runs the remote command here, as sshd would there.
  scratch.write(join(scratch.bin, 'ssh'), '#!/bin/sh\ntouch called\nfor last; do :; done\nexec sh -c "$last"\n', 0o755);
  scratch.write(join(scratch.bin, 'swarmtop'), '#!/bin/sh\ntouch reached\n', 0o755);

  const { stdout, stderr } = await scratch.run('status', '--host=-oProxyCommand=touch oops');
  expect(stdout + stderr).toContain('USER@HOST');
  expect(scratch.has('called')).toBe(false);

  await scratch.run('status', '--host', `box:/srv/it's ${SHELL}`);
  expect(['reached', 'oops'].map(scratch.has)).toEqual([true, false]);
});

test("no secret of OpenClaw's config or of the environment reaches any output or any file of ours", async () => {
  const secret = 'sk-live-9f8e7d6c5b4a39281706';
  const config = `{ gateway: { auth: { token: '${secret}' } }, agents: { list: [{ id: 'main', apiKey: '${secret}' }, { id: 'coder' }] } }`;
  const scratch = aScratch({ ...pondFiles(), ...boardFiles(), 'openclaw.json': config });
  Object.assign(scratch.env, { OPENCLAW_GATEWAY_TOKEN: secret, GITHUB_TOKEN: secret, SWARMTOP_DEBUG: '1' });
  anOpenClaw(scratch, { gateway: 'unauthorized' });
  const commands = [
    'task claim open --agent coder --json',
    `bbs add --from dev --to test --type bug --summary ${secret}`,
    'status --json',
    'doctor',
    'log --json',
  ];
  const outputs = [];
  for (const words of commands) outputs.push(await scratch.run(...words.split(' ')));
  scratch.write('openclaw.json', config.replace(`${secret}'`, secret));
  outputs.push(await scratch.run('doctor'));

  expect(outputs.map(({ code }) => code)).toEqual([0, 3, 0, 0, 0, 1]);
  const state = readdirSync(scratch.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const kept = state.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
  const decoded = kept.flatMap((text) => text.match(/(?<="(?:before|after)":")[^"]+/g) ?? []).map(atob);
  expect(decoded).toHaveLength(2);
  const { 'openclaw.json': _, ...project } = scratch.tree();
  expect(JSON.stringify([outputs, kept, decoded, project]).includes(secret)).toBe(false);
});
