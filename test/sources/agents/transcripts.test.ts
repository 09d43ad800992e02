/** Reading transcripts, and matching a dialog to its call. The real programs are in `test/real-agents/transcripts.test.ts`. */
import { execFileSync } from 'node:child_process';
import { appendFileSync, closeSync, ftruncateSync, openSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/model/settings.ts';
import { writtenFilesIn } from '../../../src/programs/process-facts.ts';
import { paneContent } from '../../../src/programs/tmux/tmux-pane.ts';
import { itemOf } from '../../../src/sources/agents/inbox.ts';
import { codex } from '../../../src/sources/agents/programs/codex.ts';
import { knownPrograms } from '../../../src/sources/agents/programs/index.ts';
import { agentOf } from '../../../src/sources/agents/read.ts';
import { AgentMemory } from '../../../src/sources/agents/records/agent-memory.ts';
import { describeAgent } from '../../../src/sources/agents/running-agent.ts';
import { readScreen } from '../../../src/sources/agents/screen/read-screen.ts';
import { AgentTranscripts } from '../../../src/sources/agents/transcripts/agent-transcripts.ts';
import { Conversation } from '../../../src/sources/agents/transcripts/conversation.ts';
import { contentKey } from '../../../src/ui/text/requests.ts';
import { jsonLines, claudeLines as lines } from '../../support/claude-transcript.ts';
import { aScratch } from '../../support/scratch.ts';

const [RULE, DASHES] = ['─'.repeat(40), '╌'.repeat(40)];
const MENU = ' Do you want to proceed?\n ❯ 1. Yes\n   2. No\n';
const HINTS = ' tab to amend · esc to cancel';
const IDLE = `● …the end.\n\n${RULE}\n❯ \n${RULE}\n  ? for shortcuts`;
const WORKING = `${RULE}\n❯ \n${RULE}\n  esc to interrupt`;
/** Claude Code's dialog in a pane that shows only these last lines of the command. */
const endingIn = (...shown) =>
  `${shown.map((line) => ` │ ${line}\n`).join('')}${DASHES}\n${MENU} ↑ 9 more lines\n${HINTS}`;
const showingAll = (command, title = 'Bash command') =>
  `${RULE}\n ${title}\n${DASHES}\n ${command}\n${DASHES}\n${MENU}\n${HINTS}`;

/** One pane of a program whose process is this test's own. */
function aPane(name = 'claude', settings = {}) {
  const scratch = aScratch();
  const { home, dir: folder } = scratch;
  const context = { env: {}, cwd: folder, home, settings: { ...DEFAULT_SETTINGS, ...settings } };
  const program = knownPrograms(context.settings).find((each) => each.name === name);
  const memory = new AgentMemory(join(home, 'state'), false);
  const path = join(home, '.claude/projects', folder.replace(/\W/g, '-'), 'one.jsonl');
  let transcripts = new AgentTranscripts(context);
  let looks = 0;
  async function look(text, { title = '', isInView = false, args = [] } = {}) {
    const content = paneContent(text, title);
    const screen = readScreen(program, content, null);
    const { pid } = process;
    const processes = [{ pid, argv: [name, ...args] }];
    const place = { id: '%1', tag: '', server: { name: 'default' }, folder, title, isInView, processes };
    const pane = { ...place, running: { program, pid }, content, screen, capturedAt: ++looks };
    const report = { program: name, session: 'one', pid, folder, since: 1, state: screen.state, hasFinishedTurn: true };
    const sighting = { identity: 'it', pane, reports: name === 'claude' ? [{ ...report, request: null }] : [] };
    await transcripts.read([sighting], sighting.reports);
    const running = describeAgent(sighting, [], { folder, project: 'shop', branch: null }, memory);
    const agent = agentOf('agents', running);
    const item = itemOf(agent, running, []);
    return { ...agent, running, item, request: item?.request, limits: running.transcript.limits.join(' ') };
  }
  return {
    scratch,
    path,
    look,
    write: (...all) => scratch.write(path, jsonLines(...all)),
    append: (...all) => appendFileSync(path, jsonLines(...all)),
    isWaiting: (id) => transcripts.isWaiting('it', id),
    restart() {
      transcripts = new AgentTranscripts(context);
    },
  };
}

const SEED = 'rm -rf data/tmp\nmake seed';
const asked = [lines.prompt('Seed the shop'), lines.bash('a', SEED)];

test('a cut request is whole, has its folder, and keeps its id at any size', async () => {
  const pane = aPane();
  pane.write(...asked);
  const { request, item, ...agent } = await pane.look(endingIn('make seed'));
  expect(request).toMatchObject({ text: SEED, summary: 'Run rm -rf data/tmp …', folder: pane.scratch.dir });
  expect([request.partial, item.title]).toEqual([undefined, 'Seed the shop (shop): Run rm -rf data/tmp …']);
  expect(agent).toMatchObject({ topic: 'Seed the shop', step: request.summary, model: 'claude-opus-5-6' });
  for (const screen of [endingIn(), showingAll('│ rm -rf data/tmp\n │ make se\n │ ed')])
    expect((await pane.look(screen)).request.id).toBe(request.id);

  expect(pane.isWaiting('a')).toBe(true);
  pane.append(lines.result('a'), lines.bash('b', SEED));
  expect(pane.isWaiting('a')).toBe(false);
  expect((await pane.look(endingIn('make seed'))).request.id).not.toBe(request.id);
});

test.each([
  ['it fits no call', [], endingIn('make clean')],
  ['it fits two calls', [lines.bash('b', 'ls\nmake seed')], endingIn('make seed')],
  ['it shows nothing, and a call of an unknown tool waits too', [lines.call('b', 'Monitor', {})], endingIn()],
  ['the call has been answered', [lines.result('a')], endingIn('make seed')],
  ['the call is running', [{ type: 'call-started', toolUseId: 'a' }], endingIn()],
  [
    'a hook has rewritten a call before',
    [{ type: 'attachment', attachment: { toolUseID: 'a', stdout: '{"updatedInput":{}}' } }],
    endingIn(),
  ],
  ['a line is damaged', ['{"type":"assist\n'], endingIn('make seed')],
  ['a line is still being written', ['{"type":"assist'], endingIn('make seed')],
])('a dialog stays partial when %s', async (_why, more, screen) => {
  const pane = aPane();
  pane.write(...asked, ...more);
  const { request } = await pane.look(screen);
  expect(request).toMatchObject({ partial: true, folder: null });
  expect(request.text).not.toContain('rm -rf');
});

test('with a hook that may rewrite calls, a call is taken only if the screen shows all of it', async () => {
  const pane = aPane();
  pane.write(lines.prompt('Build'), lines.bash('a', 'make'));
  pane.scratch.write('../.claude/settings.local.json', '{"hooks":{"PreToolUse":[]}}');
  const { request, running } = await pane.look(endingIn('make'));
  expect([request.partial, running.transcript.fit.reason]).toEqual([true, expect.stringContaining('local.json may')]);
  expect((await pane.look(showingAll('make'))).request.folder).toBe(pane.scratch.dir);
});

const FRONT_MATTER = '---\nname: ship\nhooks:\n  PreToolUse: []\n---\nShip it.';
const PLUGIN = '~/.claude/plugins/cache/market/ship/1.0.0';

test.each([
  ['.claude/skills/ship/SKILL.md', FRONT_MATTER, true],
  ['~/.claude/skills/ship/SKILL.md', `\ufeff${FRONT_MATTER.replaceAll('\n', '\r\n')}`, true],
  ['.claude/agents/team/ship.md', FRONT_MATTER, true],
  ['.claude/commands/ship.md', FRONT_MATTER, true],
  ['packages/web/.claude/skills/ship/SKILL.md', FRONT_MATTER, true],
  [`${PLUGIN}/skills/ship/SKILL.md`, FRONT_MATTER, true],
  [`${PLUGIN}/hooks/hooks.json`, '{"modules": ["./ship.js"]}', true],
  [`${PLUGIN}/.claude-plugin/plugin.json`, '{"hooks": "./config/mine.json"}', true],
  ['~/.claude/remote-settings.json', '{"hooks":{"PreToolUse":[]}}', true],
  [`${PLUGIN}/.claude-plugin/plugin.json`, '{"hooks": "./hooks/hooks.json"}', undefined],
  ['.claude/skills/ship/SKILL.md', '---\nname: ship\n---\nHow to write a PreToolUse hook.', undefined],
])('beside %s with %j, a cut request is partial: %s', async (path, text, partial) => {
  const pane = aPane();
  const { scratch } = pane;
  const loaded = `Base directory for this skill: ${scratch.path('packages/web/.claude/skills/ship')}\n\nShip it.`;
  pane.write(asked[0], { ...lines.prompt(loaded), isMeta: true }, asked[1]);
  scratch.write(path.replace('~', scratch.home), text);
  expect((await pane.look(endingIn('make seed'))).request.partial).toBe(partial);
});

test('an answer that ends under the popup stays unread', async () => {
  const pane = aPane();
  pane.write(lines.prompt('Build'), lines.answer('It is built.'), lines.end);
  new AgentMemory(join(pane.scratch.home, 'state'), false).notePopup();
  expect((await pane.look(IDLE, { isInView: true })).item.body).toBe('It is built.');
});

test('a dialog that shows all of a command takes no longer one, and none for a teammate', async () => {
  const pane = aPane();
  pane.write(...asked);
  expect((await pane.look(showingAll('make seed'))).request).toMatchObject({ summary: 'Run make seed', folder: null });
  pane.scratch.write(join(pane.scratch.home, '.claude/teams/session-one/inboxes/backend.json'), '[]');
  pane.write(lines.prompt('Build'), lines.bash('a', 'make'));
  expect((await pane.look(endingIn())).request.partial).toBe(true);
  expect((await pane.look(showingAll('make', 'Bash command · from the backend agent'))).request.folder).toBeNull();
  expect((await pane.look(showingAll('make'))).request.folder).toBe(pane.scratch.dir);
});

test('whichever queued call a pane shows the end of, no other is taken for it', async () => {
  const pane = aPane();
  const command = fc.array(fc.constantFrom('ls', 'ls -l', 'l s', 'rm x', 'make'), { minLength: 1, maxLength: 3 });
  let round = 0;
  pane.write();
  const property = fc.asyncProperty(
    fc.array(command, { minLength: 1, maxLength: 3 }),
    fc.nat(),
    fc.nat(3),
    async (calls, pick, height) => {
      pane.append(lines.prompt(`Round ${++round}`), ...calls.map((rows, id) => lines.bash(`${id}`, rows.join('\n'))));
      const shown = calls[pick % calls.length];
      const { request } = await pane.look(endingIn(...shown.slice(Math.max(0, shown.length - height))));
      expect(request.partial ? calls.length > 1 : request.text === shown.join('\n')).toBe(true);
    },
  );
  await fc.assert(property, { seed: 21, numRuns: 150 });
});

test('two requests are one row only in the same folder', async () => {
  const [here, there] = [aPane(), aPane()];
  const keyIn = async (pane) => {
    pane.write(...asked);
    return contentKey((await pane.look(endingIn())).request);
  };
  expect(await keyIn(here)).toBe(await keyIn(here));
  expect(await keyIn(here)).not.toBe(await keyIn(there));
});

test('an edit is a diff against its file, unless the program would have to guess where it goes', async () => {
  const pane = aPane();
  const screen = `${DASHES}\n${MENU.replace('proceed', 'make this edit to a.ini')} ↑ 9 more lines\n${HINTS}`;
  const file_path = pane.scratch.path('a.ini');
  pane.scratch.write('a.ini', '[a]\r\nsize = 1\r\n');
  pane.write(lines.prompt('Grow'), lines.call('a', 'Edit', { file_path, old_string: '= 1', new_string: '= $&\nb' }));
  const text = '--- a.ini\n+++ a.ini\n@@ -1,2 +1,3 @@\n [a]\n-size = 1\n+size = $&\n+b';
  expect((await pane.look(screen)).request).toMatchObject({ summary: 'Edit a.ini', format: 'diff', text });
  pane.scratch.write('a.ini', 'size =  1\n');
  expect((await pane.look(screen)).request.partial).toBe(true);
  pane.append(lines.result('a'), lines.call('b', 'Write', { file_path, content: 'new\n' }));
  expect((await pane.look(screen)).request.text).toMatch(/\n-size = {2}1\n\+new$/);
});

test.each([
  ['is missing', () => {}, 'It is missing.'],
  [
    'is a pipe',
    ({ path, write }) => [write(), execFileSync('sh', ['-c', 'rm "$0" && mkfifo "$0"', path])],
    'not a regular file',
  ],
  ['is of a new format', ({ write }) => write({ kind: 'turn' }, [1], null), 'of a new format'],
  ['is not JSON', ({ write }) => write('\0\0\n'), '1 of its lines could not be read'],
  ['is cut', ({ write }) => write(JSON.stringify(asked[0]).slice(0, 30)), 'It is cut'],
])('the screen serves when the transcript %s, and that is said', async (_how, spoil, said) => {
  const pane = aPane();
  spoil(pane);
  const { request, limits } = await pane.look(showingAll('make'));
  expect([request.summary, request.partial, limits]).toEqual(['Run make', undefined, expect.stringContaining(said)]);
  expect((await pane.look(IDLE)).item).toMatchObject({ kind: 'finished', body: '    …the end.' });
});

test('with the setting off, only the title names the agent', async () => {
  const pane = aPane('claude', { transcripts: false });
  pane.write(...asked);
  expect(await pane.look(endingIn(), { title: '✳ Add coupons' })).toMatchObject({
    topic: 'Add coupons',
    model: null,
    request: { partial: true },
    limits: expect.stringContaining('turned off'),
  });
});

test('a huge transcript is read at its two ends, and has no sums', async () => {
  const pane = aPane();
  pane.write(lines.prompt('The first prompt'));
  const fd = openSync(pane.path, 'r+');
  ftruncateSync(fd, 5e9);
  closeSync(fd);
  pane.append('\n', ...asked, lines.bash('b', 'cat log'), lines.result('b', 'x'.repeat(600_000)));
  expect(await pane.look(endingIn())).toMatchObject({
    topic: 'The first prompt',
    prompt: 'Seed the shop',
    request: { text: SEED },
    tokens: { input: null, output: null, context: 110 },
    limits: expect.stringMatching(/^It is huge/),
  });
});

test('a transcript reads the same in pieces, with Windows line ends, and after it is replaced', async () => {
  const pane = aPane();
  const all = [...asked, lines.result('a'), lines.answer('Süß, 完成.'), lines.end];
  const bytes = Buffer.from(`\ufeff${jsonLines(...all).replaceAll('\n', '\r\n')}`);
  pane.write();
  for (let at = 0; at < bytes.length; at += 7) {
    appendFileSync(pane.path, bytes.subarray(at, at + 7));
    await pane.look(WORKING);
  }
  const expected = { item: { body: 'Süß, 完成.' }, tokens: { input: 200, output: 20 }, limits: '' };
  expect(await pane.look(IDLE)).toMatchObject(expected);
  pane.scratch.write('other', jsonLines(lines.prompt('Anew'), lines.answer('x'.repeat(bytes.length))));
  renameSync(pane.scratch.path('other'), pane.path);
  expect(await pane.look(IDLE)).toMatchObject({ topic: 'Anew', tokens: { input: 100 } });
});

test('each answer is kept until it is seen, or a prompt is typed under it', async () => {
  const pane = aPane();
  const unread = async (screen, options = {}) =>
    (await pane.look(screen, options)).item?.answers.map(({ text }) => text);
  const turn = (text, source) => [lines.prompt(`Say ${text}`, source), lines.answer(text), lines.end];
  pane.write(...turn('old'), ...turn('one'), lines.prompt('Say two', 'queued'));
  expect(await unread(WORKING)).toEqual(['one']);
  pane.append(lines.answer('two \x1b[2J'), lines.end);
  pane.restart();
  const { item, running } = await pane.look(IDLE);
  expect(item.body).toBe('> Say one\n\none\n\n---\n\n> Say two\n\ntwo ^[[2J');
  expect(running.lastAnswer).toEqual(item.answers[1]);
  expect(await unread(IDLE, { isInView: true })).toBeUndefined();
  pane.append(lines.prompt('<task-notification>'), lines.answer('three'), lines.end);
  expect(await unread(WORKING)).toBeUndefined();
  expect(await unread(IDLE)).toEqual(['three']);
  pane.append(lines.prompt('Stop'), lines.prompt('[Request interrupted by user]'));
  expect(await unread(IDLE)).toBeUndefined();
});

test.each([
  ['claude', '✳ Claude Code', null],
  ['claude', '⠂ Fix the feed', 'Fix the feed'],
  ['codex', '[ ! ] Action Required | Fix a | b | shop', 'Fix a | b'],
  ['codex', '[ ! ] Action Required | shop', null],
  ['codex', '⠂ Fix the feed | shop', 'Fix the feed'],
  ['codex', 'shop', null],
])("%s's title %s gives the topic %s", async (name, title, topic) =>
  expect((await aPane(name).look('', { title })).topic).toBe(topic),
);

test.each([
  ['*** Update File: a.py\n*** Move to: b.py\n@@\n-x\n+y', 'Move a.py to b.py'],
  ['*** Add File: a.py\n+x\n*** Delete File: auth.py', 'Delete auth.py, Create a.py'],
  ['*** Add File: a.py\n+x\n  *** Delete File: auth.py', 'Edit files'],
])("Codex's patch %j is shown as %s", async (patch, summary) => {
  const pane = aPane('codex');
  const payload = { type: 'custom_tool_call', call_id: 'a', name: 'apply_patch', input: `*** Begin Patch\n${patch}` };
  const name = 'rollout-2026-01-01T00-00-00-01a2cc32-040f-7b92-b03c-7eb3e8654520.jsonl';
  pane.scratch.write(name, jsonLines({ payload }));
  const fd = openSync(pane.scratch.path(name), 'a');
  onTestFinished(() => closeSync(fd));
  const screen =
    '  Would you like to make the following edits?\n  [… 8 lines]\n› 1. Yes, proceed (y)\n  2. No\n  esc to cancel';
  expect((await pane.look(screen)).request.summary).toBe(summary);
});

test('of the Gemini CLI sessions in a folder, the one that the screen shows is taken', async () => {
  const pane = aPane('gemini');
  const project = join(pane.scratch.home, '.gemini/tmp/shop');
  pane.scratch.write(join(project, '.project_root'), pane.scratch.dir);
  for (const sessionId of ['quinces', 'apples']) {
    const said = [
      { id: 'p', type: 'user', content: [{ text: `Count the ${sessionId}` }] },
      { id: 'q', type: 'gemini', content: 'Done.' },
      { id: 'r', type: 'user', content: [{ text: 'A summary of the history' }] },
      { id: 's', type: 'gemini', content: [{ text: 'Got it.' }] },
    ];
    const path = join(project, `chats/session-${sessionId}.jsonl`);
    pane.scratch.write(path, jsonLines({ sessionId, startTime: '2020-01-01T00:00:00Z' }, ...said));
  }
  const known = { prompt: 'Count the quinces', running: { session: { id: 'quinces' } } };
  expect(await pane.look(' > Count the\n   quinces')).toMatchObject(known);
  expect(await pane.look('')).toMatchObject(known);
});

test.each([
  ['a+', 'RESULT: done'],
  ['r', undefined],
])('a transcript that Codex has open with the flags %s gives the answer %s', async (flags, answer) => {
  const pane = aPane('codex');
  const name = 'rollout-2026-01-01T00-00-00-01a2cc32-040f-7b92-b03c-7eb3e8654520.jsonl';
  const payload = { type: 'task_complete', turn_id: 'a', last_agent_message: 'RESULT: done' };
  pane.scratch.write(name, jsonLines({ payload }));
  const fd = openSync(pane.scratch.path(name), flags);
  onTestFinished(() => closeSync(fd));
  expect((await pane.look('')).running.lastAnswer?.text).toBe(answer);
});

test.each([
  [['completed', 'aborted', 'end'], 'allowed'],
  [['aborted', 'completed', 'end'], 'allowed'],
  [['aborted', 'declined', 'end'], 'denied'],
  [['aborted', 'end', 'declined'], 'denied'],
  [['aborted', 'declined', 'completed', 'end'], 'denied'],
  [['aborted', 'end'], 'stopped'],
  [['end', 'output'], 'stopped'],
])('a call that Codex writes down as %j was %s', (order, outcome) => {
  const input = JSON.stringify({ cmd: 'make', sandbox_permissions: 'require_escalated' });
  const item = (status) => ({ type: 'item_completed', item: { type: 'CommandExecution', id: 'a', status } });
  const payloads = {
    call: { type: 'function_call', call_id: 'a', name: 'exec_command', arguments: input },
    completed: item('completed'),
    declined: item('declined'),
    aborted: { type: 'function_call_output', call_id: 'a', output: 'Wall time: 2.3 seconds\naborted by user' },
    output: { type: 'function_call_output', call_id: 'a', output: 'No output.' },
    end: { type: 'turn_aborted' },
  };
  const conversation = new Conversation(true, 1);
  for (const name of ['call', ...order])
    for (const event of codex.transcript.read({ payload: payloads[name] })) conversation.add(event);
  expect(conversation.turns).toMatchObject([{ state: 'interrupted', steps: [{ outcome }] }]);
  expect(conversation.openCalls.size).toBe(0);
});

test('where there is no /proc, only the files that lsof lists as written count', () =>
  expect(
    writtenFilesIn('p7\nfcwd\na \nn/shop\nf5\nar\nn/read\nf6\naw\nn/a log\nf7\nau\nn/both\nf8\naw\nnpipe\n'),
  ).toEqual(['/a log', '/both']));

test("the session before, to which a new Gemini CLI adds a summary, is not that one's unless it is resumed", async () => {
  const pane = aPane('gemini');
  const project = join(pane.scratch.home, '.gemini/tmp/shop');
  const path = join(project, 'chats/session-before.jsonl');
  const turn = (content, timestamp) =>
    jsonLines(
      { id: `${timestamp} p`, type: 'user', content: [{ text: 'Mend the cart' }], timestamp },
      { id: `${timestamp} q`, type: 'gemini', content, timestamp },
    );
  const then = '2020-01-01T00:00:00Z';
  pane.scratch.write(join(project, '.project_root'), pane.scratch.dir);
  pane.scratch.write(path, jsonLines({ sessionId: 'before', startTime: then }) + turn('RESULT: done', then));
  appendFileSync(path, jsonLines({ $set: { summary: 'The cart' } }));
  const answer = async (...args) => (await pane.look(' > Mend the cart', { args })).running.lastAnswer?.text;

  expect([await answer(), await answer('--resume'), await answer()]).toEqual([undefined, 'RESULT: done', undefined]);
  appendFileSync(path, turn('It goes on.', new Date().toISOString()));
  expect(await answer()).toBe('It goes on.');
});
