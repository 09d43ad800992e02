import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { abort, ODD_NAMES as NAMES } from '../../support/mediator-abort.ts';
import { INDEX, indexFile, LOG, SHOP_TASKS, STATE, shopFiles, taskPath } from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';

test('abort skips what is pending, leaves the rest, and can be undone', async () => {
  const scratch = aScratch({ ...shopFiles(), [taskPath('07-cut')]: '---\nstatus: pending' });
  const before = scratch.tree();
  expect((await scratch.run('abort')).code).toBe(2);
  const { report } = await abort(scratch);
  const after = Object.entries(SHOP_TASKS).map(([id, task]) => [id, { status: 'skipped', ...task }]);
  expect(scratch.read(INDEX)).toBe(indexFile(Object.fromEntries(after)));
  expect((await scratch.open()).views[0].tasks.map(({ nativeStatus }) => nativeStatus)).toEqual(
    after.map(([, { status }]) => status),
  );
  expect(scratch.read(STATE)).toBe('mode: commander\npending_spawn: []\n');
  expect(scratch.read(LOG)).toMatch(/abort skipped=3 .*abort-report-\d{8}T\d{6}\.md\n$/);
  expect(report).toContain('| 06-docs | Write the API guide | writer | skipped | pending |');
  expect(report).toMatch(/rollback_hint: .*no git repository.*unreadable: 07-cut.*nothing to run/s);
  expect(report).not.toContain('Check the');
  await scratch.json('undo', '--yes');
  expect({ ...scratch.tree(), [LOG]: null }).toEqual({ ...before, [LOG]: null });
});

test.each(['content', 'research'])('%s: the commands remove each fork and nothing else', async (kind) => {
  const scratch = aScratch(shopFiles({ kind }));
  for (const name of NAMES) scratch.write(`.agent-team/forks/frontend-03-cart-page-${name}/draft.md`, 'Draft');
  const { cleanUp } = await abort(scratch);
  const kept = Object.keys(scratch.tree()).filter((path) => !path.includes('/forks/'));
  expect(readdirSync(scratch.path('.agent-team/forks'))).toHaveLength(4);
  cleanUp();
  expect(Object.keys(scratch.tree())).toEqual(kept);
});

test('office: the commands copy each snapshot back, never to outside the project', async () => {
  const folder = '.agent-team/snapshots/s1';
  const scratch = aScratch(shopFiles({ kind: 'office' }));
  for (const name of NAMES) scratch.write(`${folder}/docs/${name}`, 'old').write(`docs/${name}`, 'new');
  const entries = [
    { original: 'gone/plan.txt', snapshot: `${folder}/1.bak` },
    { original: '../outside', snapshot: '2.bak' },
  ];
  scratch.write(`${folder}/1.bak`, 'plan').write(`${folder}/2.bak`, 'x');
  scratch.write(`${folder}/MANIFEST.jsonl`, `${entries.map((entry) => JSON.stringify(entry)).join('\n')}\n{cut`);
  const { report, cleanUp } = await abort(scratch);
  expect(scratch.read('docs/plain')).toBe('new');
  expect(report).toMatch(/MANIFEST.jsonl:3: .*points outside the project/s);
  cleanUp();
  expect(NAMES.map((name) => scratch.read(`docs/${name}`))).toEqual(NAMES.map(() => 'old'));
  expect(scratch.read('gone/plan.txt')).toBe('plan');
  expect(['../outside', 'oops', 'MANIFEST.jsonl'].filter(scratch.has)).toEqual([]);
});

test('office with no snapshot says that the outputs need checking', async () => {
  expect((await abort(aScratch(shopFiles({ kind: 'office' })))).report).toContain('need checking by hand');
});

test('worktrees that cannot be listed are left to be checked, not called clean', async () => {
  const { report } = await abort(aScratch({ ...shopFiles(), '.git': 'gitdir: missing' }));
  expect(report).toMatch(/could not be listed .*Check the worktrees by hand/s);
  expect(report).not.toContain('nothing to run');
});
