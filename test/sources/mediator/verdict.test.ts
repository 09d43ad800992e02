import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LOG, mediatorFiles } from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';

const CANDIDATE = '.agent-team/candidate.md';
const aResult = () => aScratch({ ...mediatorFiles({ a: { status: 'done' } }), [CANDIDATE]: 'quality: passed\n' });
const inboxOf = async (scratch) => (await scratch.open()).snapshot.inbox;

test('an accept confirms, changes only the log, and waits as a follow-up until the scheduler applies it', async () => {
  const scratch = aResult();
  const before = scratch.tree();
  expect(await scratch.run('candidate', 'accept')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('passed'),
  });
  expect((await scratch.run('candidate', 'accept', '--yes', '--as', 'backend')).code).toBe(3);
  expect(scratch.tree()).toEqual(before);

  expect(await scratch.json('candidate', 'accept', '--yes')).toMatchObject({
    told: false,
    line: '/agent-team:agent-team accept',
  });

  expect({ ...scratch.tree(), [LOG]: null }).toEqual({ ...before, [LOG]: null });
  expect(await inboxOf(scratch)).toMatchObject([{ tier: 3, line: '/agent-team:agent-team accept' }]);
  expect((await scratch.run('candidate')).stdout).toContain('quality: passed');
  appendFileSync(scratch.path(LOG), '- apply strategy=pr-style: merged\n');
  expect(await inboxOf(scratch)).toEqual([]);
  expect((await scratch.run('candidate', 'reject', '--yes')).code).toBe(3);
});

test('a reject takes the place of an accept that was not delivered', async () => {
  const scratch = aResult();
  await scratch.json('candidate', 'accept', '--yes');
  await scratch.json('candidate', 'reject', '--note', 'Wrong\ntotals', '--yes');
  expect(await inboxOf(scratch)).toMatchObject([{ tier: 3, line: '/agent-team:agent-team reject Wrong totals' }]);
});

test('a verdict is only for the result that the owner saw', async () => {
  const scratch = aResult();
  const seen = await scratch.see('accept');
  await scratch.json('candidate', 'accept', '--yes');

  scratch.write(CANDIDATE, 'quality: failed\n');

  expect(await inboxOf(scratch)).toMatchObject([{ tier: 1, options: ['candidate', 'accept', 'reject', 'dismiss'] }]);
  await expect(scratch.act('accept', null, {}, { seen })).rejects.toThrow('changed while you were deciding');
});

test("a verdict is not for commits that came later, and holds when git packs or deletes the result's branch", async () => {
  const scratch = aResult();
  const identity = ['-c', 'user.name=t', '-c', 'user.email=t@example.com'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: scratch.dir, env: scratch.env });
  const commit = () => git('commit', '-q', '--allow-empty', '-m', 'More');
  git('init', '-q', '-b', 'agent-team/integration-shop');
  commit();
  const seen = await scratch.see('accept');
  commit();
  await expect(scratch.act('accept', null, {}, { seen })).rejects.toThrow('changed while you were deciding');

  await scratch.act('accept');
  git('pack-refs', '--all');
  expect(await inboxOf(scratch)).toMatchObject([{ tier: 3 }]);
  commit();
  expect(await inboxOf(scratch)).toMatchObject([{ tier: 1, kind: 'review' }]);

  await scratch.act('reject');
  git('switch', '-q', '-c', 'main');
  git('branch', '-q', '-D', 'agent-team/integration-shop');
  expect(await inboxOf(scratch)).toEqual([]);
});

test.each(['result.diff', '.agent-team/forks/backend-a/draft.md'])('a verdict is not for a later %s', async (path) => {
  const scratch = aScratch({
    ...mediatorFiles({ a: { status: 'done', outputs: ['draft.md'] } }),
    [CANDIDATE]: 'quality: passed\nartifacts: [result.diff]\n',
    [path]: 'seen',
  });
  const seen = await scratch.see('accept');
  scratch.write(path, 'not seen');
  await expect(scratch.act('accept', null, {}, { seen })).rejects.toThrow('changed while you were deciding');
});
