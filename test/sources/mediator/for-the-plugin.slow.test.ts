/** What the agent-team plugin needs in the files that swarmtop writes. A strict YAML parser stands in for its reader. */
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { aRepository } from '../../support/git-repository.ts';
import { mediatorFiles, shopFiles, taskPath } from '../../support/mediator-files.ts';
import { aPond } from '../../support/pond-files.ts';
import { aScratch } from '../../support/scratch.ts';

const TASK = taskPath('01-api');
const frontMatterOf = (scratch) => parse(scratch.read(TASK).split(/^---\r?$/m)[1]);
const configOf = (scratch) => parse(/## team-config\s+```yaml([^`]*)```/.exec(scratch.read('README.md'))[1]);
const init = (scratch) => scratch.json('init', 'mediator', '--yes', '--no-skill');

test('init adds team-config to a README once, in its line ends', async () => {
  const scratch = aRepository({ 'README.md': '# Shop\r\n\r\nSells things.' });
  await init(scratch);
  const once = scratch.read('README.md');
  await init(scratch);

  expect(scratch.read('README.md')).toBe(once);
  expect(once).toMatch(/^# Shop\r\n\r\nSells things\.\r\n\r\n## team-config\r\n/);
  expect(configOf(scratch)).toMatchObject({
    kind: 'development',
    mode_default: 'observer',
    retry: { max_attempts: 3 },
  });
  expect((await scratch.json('status')).problems).toEqual([]);
});

test('outside git, init makes a README with a kind of team that needs no worktrees', async () => {
  const scratch = aScratch();
  await init(scratch);
  expect(configOf(scratch).kind).toBe('content');
});

test.each([
  [
    'a block',
    'outputs:\n  - old.ts\nquality_gate:  # by its agent\n  status: pending\n  notes:\n    - old\n  by: ci\n',
  ],
  ['one line', 'output: old.ts\nquality_gate: {status: pending, notes: [old], by: ci}\n'],
  ['one word', 'quality_gate: pending\n'],
  ['missing', ''],
])('complete sets the outputs and the gate where they are %s', async (_, fields) => {
  const scratch = aScratch({ [TASK]: `---\nid: 01-api\n${fields}status: in_progress\n---\n\nBody\n` });
  const report = ['--outputs', 'src/a b.ts', '文档.md', '--gate', 'failed', '--gate-note', 'Test: "a"\nfails'];

  const { warnings } = await scratch.json('task', 'complete', '01', ...report);

  const { outputs, output, quality_gate, status } = frontMatterOf(scratch);
  expect([status, outputs ?? output]).toEqual(['done', ['src/a b.ts', '文档.md']]);
  expect(quality_gate).toEqual({
    status: 'failed',
    notes: ['Test: "a"\nfails'],
    by: fields.includes('ci') ? 'ci' : undefined,
  });
  expect(warnings).toEqual(['The quality gate of 01-api says failed.']);
  expect(await scratch.json('inbox', 'list')).toMatchObject([{ kind: 'gate' }]);
});

test('edit sets the gate alone, and undo takes it back', async () => {
  const scratch = aScratch(mediatorFiles({ '01-api': { status: 'done', outputs: ['a.ts'] } }));
  const before = scratch.read(TASK);

  await expect(scratch.act('edit-task', '01', { 'gate-note': 'Why' })).rejects.toThrow('--gate-note goes with --gate');
  const { summary } = await scratch.act('edit-task', '01', { gate: 'passed', outputs: ['a.ts'] });

  expect(summary).toBe('Changed the quality gate of 01-api');
  expect(frontMatterOf(scratch)).toMatchObject({ outputs: ['a.ts'], quality_gate: { status: 'passed' } });
  await scratch.json('undo', '--yes');
  expect(scratch.read(TASK)).toBe(before);
});

test('Pond has no gate to set', async () => {
  const pond = aPond();
  await expect(pond.act('complete', 'claimed', { gate: 'passed' })).rejects.toThrow('Leave --gate out');
  await pond.act('complete', 'claimed');
});

test('an abort ends the follow-up to resume', async () => {
  const scratch = aScratch(shopFiles());
  const lines = async () => (await scratch.json('inbox', 'list')).flatMap(({ line }) => line ?? []);
  await scratch.json('task', 'skip', '02');
  expect(await lines()).toEqual([expect.stringMatching(/^\/agent-team:agent-team resume /)]);

  await scratch.json('abort', '--yes');

  expect(await lines()).toEqual([expect.stringContaining('The owner aborted the run')]);
});
