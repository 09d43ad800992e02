import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { shopFiles } from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';

test('a new agent is valid YAML, is listed, can be given a task, and can be undone', async () => {
  const scratch = aScratch(shopFiles());
  const description = 'Reviews: "all" of it\n---\nname: other';
  await scratch.json('agent', 'add', 'reviewer', '--description', description, '--writes', '**/*.md');

  const [, frontMatter] = scratch.read('.claude/agents/reviewer.md').split(/^---$/m);
  const role = 'Reviews: "all" of it --- name: other';
  expect(parse(frontMatter)).toEqual({ name: 'reviewer', description: role, files_scope: { write: ['**/*.md'] } });
  expect((await scratch.json('status')).agents).toContainEqual(expect.objectContaining({ id: 'reviewer', role }));
  await scratch.json('task', 'add', 'Review it', '--agent', 'reviewer', '--dry-run');

  await scratch.json('undo', '--yes');
  expect(scratch.has('.claude/agents/reviewer.md')).toBe(false);
});

test.each([
  ['Backend', 3],
  ['welder', 3],
  ['../escape', 2],
  ['user', 2],
  ['README', 2],
])('the name %s is refused', async (name, code) => {
  const scratch = aScratch({ ...shopFiles(), '.claude/agents/crew/metal.md': '---\nname: welder\n---\n' });
  const before = scratch.tree();
  expect((await scratch.run('agent', 'add', name)).code).toBe(code);
  expect(scratch.tree()).toEqual(before);
});
