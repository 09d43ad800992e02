/** Where OpenCode, GitHub Copilot CLI, Qwen Code or Pi may have rewritten a call, a cut request is not completed from its record. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/model/settings.ts';
import { paneContent } from '../../../src/programs/tmux/tmux-pane.ts';
import { BUILT_IN } from '../../../src/sources/agents/programs/index.ts';
import { readScreen } from '../../../src/sources/agents/screen/read-screen.ts';
import { AgentTranscripts } from '../../../src/sources/agents/transcripts/agent-transcripts.ts';
import { aScratch } from '../../support/scratch.ts';

const LONG = `${Array.from({ length: 60 }, (_, at) => `echo line${at}`).join('\n')}\ntouch long`;

/** What is read for a captured screen in the folder `web`, while the program's record has one open call, or is missing. */
async function look(scratch, fixture, use) {
  const real = BUILT_IN.find(({ name }) => fixture.startsWith(`${name}-`));
  const record = {
    find: async () => (use ? [{ path: 'record', session: 'one', owner: 'own', row: {} }] : []),
    read: () => [
      { is: 'prompt', id: 'p', text: 'Tidy', at: 1 },
      { is: 'call', id: 'a', use },
    ],
  };
  const program = { ...real, transcript: { ...real.transcript, ...record } };
  const [title, ...lines] = readFileSync(
    new URL(`../../fixtures/screens/${fixture}.ansi`, import.meta.url),
    'utf8',
  ).split('\n');
  const content = paneContent(lines.join('\n'), title);
  const { pid } = process;
  const pane = {
    folder: scratch.path('web'),
    processes: [{ pid, argv: [program.name] }],
    running: { program, pid },
    content,
    screen: readScreen(program, content, null),
  };
  const sighting = { identity: 'it', pane, reports: [] };
  const context = { env: { PATH: scratch.path('bin') }, home: scratch.home, settings: DEFAULT_SETTINGS };
  await new AgentTranscripts(context).read([sighting], []);
  return { ...sighting.transcript, request: sighting.transcript.fit?.request ?? pane.screen.request };
}

const command = (text) => ({ type: 'command', command: text, details: [] });
const HOOKS = '{"hooks":{"PreToolUse":[]}}';
const FRONT_MATTER = '---\nname: ship\nhooks:\n  PreToolUse: []\n---\nShip it.';

test.each([
  ['opencode', 'opencode.json', '{"plugin": ["shorten-output"]}'],
  ['opencode', '~/.config/opencode/opencode.jsonc', '{"plugin": [\n  // Mine\n  "shorten-output"]}'],
  ['opencode', '.opencode/plugins/mine.ts', "export * from 'shorten-output';"],
  ['opencode', '~/.config/opencode/tools/bash.js', 'export default {};'],
  ['copilot', '.github/hooks/mine.json', '{"hooks":{"preToolUse":[]}}'],
  ['copilot', '.claude/settings.local.json', HOOKS],
  ['copilot', '~/.copilot/settings.json', HOOKS],
  ['copilot', '~/.copilot/installed-plugins/market/ship/hooks.json', HOOKS],
  ['qwen', '.qwen/settings.json', HOOKS],
  ['qwen', '~/.qwen/extensions/ship/hooks/hooks.json', HOOKS],
  ['qwen', '~/.qwen/skills/ship/SKILL.md', FRONT_MATTER],
  ['qwen', '.qwen/agents/ship.md', FRONT_MATTER],
])("%s's cut command is whole, until %s may rewrite it", async (name, path, text) => {
  const scratch = aScratch();
  scratch.write('web/opencode.json', '{"plugin": [ ]}');
  const read = () => look(scratch, `${name}-command-long`, command(LONG));
  const before = (await read()).request;
  expect([before.text, before.partial]).toEqual([LONG, undefined]);

  scratch.write(path.replace('~', scratch.home), text);

  const { request, fit } = await read();
  expect([request.partial, fit.reason]).toEqual([true, expect.stringContaining(`${path.replace('~', '')} may`)]);
});

test("Pi's record is believed only for a command that its screen shows whole", async () => {
  const scratch = aScratch();
  const request = async (fixture, use) => (await look(scratch, fixture, use)).request;
  const edit = { type: 'edit', changes: [{ verb: 'Create', path: 'touch one', hunks: '+oak' }] };

  expect(await request('pi-command', command('touch one'))).toMatchObject({ type: 'command', text: 'touch one' });
  expect(await request('pi-command-long', command(LONG))).toMatchObject({ partial: true });
  for (const use of [command('touch one two'), edit])
    expect(await request('pi-command', use)).toMatchObject({ type: 'other', summary: 'Allow touch one' });
});

test("a missing sqlite3 is named as the reason why OpenCode's record is not read", async () => {
  const scratch = aScratch();
  const limits = async () => (await look(scratch, 'opencode-reply', null)).limits;

  expect(await limits()).toEqual(['Reading it takes the sqlite3 command, which is not on the PATH.']);
  scratch.write('bin/sqlite3', '#!/bin/sh\n', 0o755);
  expect(await limits()).toEqual(['It is missing.']);
});
