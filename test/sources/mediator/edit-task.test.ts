import { expect, test } from 'vitest';
import { INDEX, LOG, mediatorFiles, shopFiles, taskPath } from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';

const taskIn = async (scratch, id) => (await scratch.open()).snapshot.tasks.find((task) => task.id === id);

test('a new task can be described, and its description is never read as fields', async () => {
  const scratch = aScratch(shopFiles());
  const body = 'List the changes.\n\n---\nstatus: done\n---';
  await scratch.json('task', 'add', 'Changelog', '--body', body);
  expect(await taskIn(scratch, '07-changelog')).toMatchObject({ body, status: 'open' });
});

test('an edit changes the task, its row and the ready set, and can be undone', async () => {
  const scratch = aScratch(shopFiles());
  const before = scratch.tree();
  await scratch.json(
    'task',
    'edit',
    '06-docs',
    '--title',
    'Guide: $& | v2',
    '--body',
    'New text',
    '--after',
    '02',
    '03',
  );
  expect(await taskIn(scratch, '06-docs')).toMatchObject({
    title: 'Guide: $& | v2',
    body: 'New text',
    dependsOn: ['02-payment-api', '03-cart-page'],
    status: 'blocked',
  });
  expect(scratch.read(INDEX)).toMatch(/\| 06-docs \| Guide: \$& \\\| v2 \| writer .*ready: \[\]/s);
  expect(scratch.read(taskPath('06-docs'))).toContain('status: pending   # set by the scheduler');
  await scratch.json('undo', '--yes');
  expect({ ...scratch.tree(), [LOG]: null }).toEqual({ ...before, [LOG]: null });
});

test('dependencies are replaced under every name, in the line ends of the file', async () => {
  const text = '---\r\nstatus: pending\r\ndependencies:\r\n  - a\r\ndeps: [b] # old\r\n---\r\n';
  const scratch = aScratch({ ...mediatorFiles({ a: {}, b: {} }), [taskPath('c')]: text });
  await scratch.act('edit-task', 'c', { after: ['none'], body: 'One\nTwo' });
  expect(scratch.read(taskPath('c'))).toBe(
    '---\r\nstatus: pending\r\ndependencies: []\r\ndeps: [] # old\r\n---\r\n\r\nOne\r\nTwo\r\n',
  );
  expect(scratch.read(INDEX)).toContain('ready: [a, b, c]');
});

test.each([
  [{ after: ['05-e2e-tests'] }, 'refused', 'cycle'],
  [{ after: ['02-payment-api'] }, 'refused', 'cycle'],
  [{ after: ['99'] }, 'usage', '99'],
  [{}, 'usage', '--title'],
])('the edit %j is refused', async (inputs, code, words) => {
  const scratch = aScratch(shopFiles());
  const before = scratch.tree();
  const message = expect.stringContaining(words);
  await expect(scratch.act('edit-task', '02-payment-api', inputs)).rejects.toMatchObject({ code, message });
  expect(scratch.tree()).toEqual(before);
});

test('fields that are sent back unchanged are not written, and an edit keeps the error of a failed task', async () => {
  const scratch = aScratch(shopFiles());
  const { title, body, dependsOn, reason } = await taskIn(scratch, '02-payment-api');
  const before = scratch.tree();
  await scratch.act('edit-task', '02-payment-api', { title, body, after: dependsOn });
  expect(scratch.tree()).toEqual(before);
  await scratch.act('edit-task', '02-payment-api', { title: 'Payments' });
  expect(await taskIn(scratch, '02-payment-api')).toMatchObject({ title: 'Payments', reason });
});

test("an edit is not undone over an agent's later change", async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('edit-task', '06-docs', { body: 'New text' });
  const later = `${scratch.read(taskPath('06-docs'))}A note by the writer.\n`;
  scratch.write(taskPath('06-docs'), later);
  expect((await scratch.run('undo', '--yes')).code).toBe(3);
  expect(scratch.read(taskPath('06-docs'))).toBe(later);
});
