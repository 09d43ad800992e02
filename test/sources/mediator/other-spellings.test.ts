/** Projects that are laid out or spelt otherwise than the scheduler's own example. */
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { agentFile, mediatorFiles, taskPath } from '../../support/mediator-files.ts';
import { aScratch, eventually } from '../../support/scratch.ts';

const task = (...lines) => `---\n${lines.join('\n')}\n---\n`;
const read = async (files) => (await aScratch(files).open()).snapshot;

test.each([
  'dependencies:\n  - 01-base',
  'dependsOn: [01]',
  'Depends On: 01-base.md',
  'deps: tasks/01-base.md',
  'blocked_by: T1',
  'depends_on: []\nprerequisites: [01-base]',
])('a task with %j waits', async (field) => {
  const { tasks, inbox } = await read({
    [taskPath('01-base')]: task('task_id: T1', 'status: pending'),
    [taskPath('02-top')]: task('status: pending', field),
  });
  expect(tasks).toMatchObject([{ status: 'open' }, { status: 'blocked', dependsOn: ['01-base'] }]);
  expect(inbox).toEqual([]);
});

test('a field is read and changed under the name that its file gives it', async () => {
  const before = task('name: Paint', 'assignee: backend', 'state: failed');
  const scratch = aScratch({ ...mediatorFiles({}), [taskPath('01-paint')]: before });
  expect((await scratch.open()).snapshot.tasks).toMatchObject([{ title: 'Paint', agent: 'backend', status: 'failed' }]);
  await scratch.act('swap', '01-paint', { agent: 'tester' });
  expect(scratch.read(taskPath('01-paint'))).toBe(task('name: Paint', 'assignee: tester', 'state: pending'));
});

test('agents are found in subfolders, where notes and a link back define nobody', async () => {
  const scratch = aScratch({
    ...mediatorFiles({ '01-pipe': { owner: 'plumber', status: 'in_progress' } }, { agents: { writer: {} } }),
    '.claude/agents/trades/wet/pipes.md': agentFile('plumber'),
    '.claude/agents/trades/notes.md': '# How we name agents\n',
    '.claude/agents/trades/writer.md': agentFile('writer', { description: 'An older copy' }),
  });
  symlinkSync('..', scratch.path('.claude/agents/trades/all'));
  const { agents, inbox, problems } = (await scratch.open()).snapshot;
  expect(agents).toMatchObject([
    { id: 'writer', role: 'writer' },
    { id: 'plumber', state: 'active' },
  ]);
  expect([...inbox, ...problems]).toEqual([]);
});

test('a definition that is added to a subfolder shows while it is watched', async () => {
  const scratch = aScratch({ ...mediatorFiles({}), '.claude/agents/trades/a.md': agentFile('plumber') });
  const { seen } = scratch.start(['watch', '--json']);
  await eventually(() => seen.stdout).toContain('plumber');
  scratch.write('.claude/agents/trades/b.md', agentFile('roofer'));
  await eventually(() => seen.stdout).toContain('roofer');
});
