import { expect, test } from 'vitest';
import { claudeFiles, claudeLetter, claudeTask } from '../../support/claude-files.ts';
import { aScratch } from '../../support/scratch.ts';

const tasks = [claudeTask('1', { status: 'in_progress', owner: 'writer' })];
const read = async (inboxes) => (await aScratch(claudeFiles({ inboxes, tasks })).open()).snapshot;
const toLead = (...messages) => read({ 'team-lead': messages });
const permission = (tool_name, input, request_id = 'r1') => ({
  type: 'permission_request',
  request_id,
  tool_name,
  input,
});
const SANDBOX = { type: 'sandbox_permission_request', requestId: 's1', hostPattern: { host: 'cdn.example.org' } };
const FAILED = { type: 'idle_notification', idleReason: 'failed', failureReason: 'API Error: 500' };
const IDLE = { type: 'idle_notification', idleReason: 'available' };

test.each([
  ['Bash', { command: 'make\nmake install' }, 'command', 'Run make …', 'make\nmake install'],
  [
    'Edit',
    { file_path: '/srv/a.ini', old_string: 'size = 1\n', new_string: 'size = 2\nmode = 3\n' },
    'edit',
    'Edit /srv/a.ini',
    '--- /srv/a.ini\n+++ /srv/a.ini\n@@\n-size = 1\n+size = 2\n+mode = 3',
  ],
  [
    'MultiEdit',
    { file_path: 'a.ini', edits: [{ old_string: 'x', new_string: '', replace_all: true }] },
    'edit',
    'Edit a.ini',
    '--- a.ini\n+++ a.ini\n@@ everywhere in the file @@\n-x',
  ],
  [
    'Write',
    { file_path: 'b.txt', content: 'one' },
    'edit',
    'Write b.txt',
    '--- b.txt\n+++ b.txt\n@@ the whole file @@\n+one',
  ],
  [
    'WebFetch',
    { url: 'http://a.test' },
    'other',
    'Use WebFetch on http://a.test',
    'WebFetch\n{\n  "url": "http://a.test"\n}',
  ],
  ['Edit', { file_path: 'c', patch: 'p' }, 'other', 'Use Edit on c', 'Edit\n{\n  "file_path": "c",\n  "patch": "p"\n}'],
])('a request for %s says all that it would do', async (tool, input, type, summary, text) => {
  const { inbox } = await toLead(claudeLetter('writer', permission(tool, input)));
  expect(inbox).toMatchObject([{ tier: 1, kind: 'permission', title: `writer: ${summary}`, request: { type, text } }]);
  for (const line of text.split('\n')) expect(inbox[0].body).toContain(`    ${line}`);
});

test('a request with no sender is that of the agent which it names', async () => {
  const { inbox } = await toLead(claudeLetter(null, { ...permission('Bash', { command: 'ls' }), agent_id: 'writer' }));
  expect(inbox).toMatchObject([{ title: 'writer: Run ls' }]);
});

test("a teammate's question has its choices", async () => {
  const questions = [{ question: 'Which port?', options: [{ label: '80' }, { label: '443' }] }];
  const { inbox } = await toLead(claudeLetter('writer', permission('AskUserQuestion', { questions })));
  expect(inbox[0].request).toMatchObject({ type: 'question', choices: [{ label: '80' }, { label: '443' }] });
});

test('a request to leave the sandbox is a decision that names the host, until it is answered', async () => {
  const { inbox, agents } = await toLead(claudeLetter('writer', SANDBOX));
  expect(inbox).toMatchObject([{ tier: 1, title: 'writer: Connect to cdn.example.org', stops: ['docs/1'] }]);
  expect(inbox[0].request.text).toContain('cdn.example.org');
  expect(agents[1].state).toBe('waiting');

  const answer = claudeLetter('team-lead', { type: 'sandbox_permission_response', requestId: 's1' }, { minutes: 9 });
  expect((await read({ 'team-lead': [claudeLetter('writer', SANDBOX)], writer: [answer] })).inbox).toEqual([]);
});

test('requests of one step wait side by side, and each goes with its own answer', async () => {
  const asked = ['a', 'b'].map((name) => claudeLetter('writer', permission('Bash', { command: name }, name)));
  const titles = ({ inbox }) => inbox.map(({ title }) => title);
  expect(titles(await toLead(...asked))).toEqual(['writer: Run a', 'writer: Run b']);
  const answer = claudeLetter('team-lead', { type: 'permission_response', request_id: 'b' }, { minutes: 9 });
  expect(titles(await read({ 'team-lead': asked, writer: [answer] }))).toEqual(['writer: Run a']);
});

test('a permission no longer waits once its agent has ended its turn', async () => {
  const asked = claudeLetter('writer', permission('Bash', { command: 'ls' }));
  expect((await toLead(asked, claudeLetter('writer', IDLE, { minutes: 9 }))).inbox).toEqual([]);
});

test.each([true, false])('a teammate whose turn failed is a decision with the reason (read: %s)', async (isRead) => {
  const { inbox, agents } = await toLead(claudeLetter('writer', FAILED, { read: isRead }));
  expect(agents[1]).toMatchObject({ state: 'failed', activity: 'Failed: API Error: 500' });
  expect(inbox).toMatchObject([
    { tier: 1, kind: 'failed', agent: 'writer@docs', why: expect.stringContaining('API Error: 500'), holds: 1 },
  ]);
});

test('a failure is over once the teammate has been given a message, or has had another turn', async () => {
  const failed = claudeLetter('writer', FAILED);
  const again = claudeLetter('team-lead', 'Try again', { minutes: 5 });
  expect((await read({ 'team-lead': [failed], writer: [again] })).inbox).toEqual([]);
  expect((await toLead(failed, claudeLetter('writer', IDLE, { minutes: 5 }))).inbox).toEqual([]);
});

test('a task that an agent gave itself is no unread message, but one from the lead is', async () => {
  const assigned = (from) => claudeLetter(from, { type: 'task_assignment', subject: 'Task 1' }, { read: false });
  expect((await read({ writer: [assigned('writer')] })).inbox).toEqual([]);
  expect((await read({ writer: [assigned('team-lead')] })).inbox).toMatchObject([{ kind: 'unread' }]);
});
