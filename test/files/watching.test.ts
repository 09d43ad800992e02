import { renameSync, rmSync } from 'node:fs';
import { test } from 'vitest';
import { mediatorFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';

function watch(scratch, env) {
  const { seen } = scratch.start(['watch', '--json'], { env });
  const tasks = () => JSON.parse(seen.stdout.split('\n').at(-2) ?? '{"tasks": []}').tasks;
  return (...titles) => eventually(() => tasks().map(({ title }) => title)).toEqual(titles);
}

const save = (scratch, title) => scratch.write(taskPath('a'), taskFile('a', { title }));

test('a folder that is removed or moved, and made again at once or later, is still watched', async () => {
  const scratch = aScratch(mediatorFiles({ a: { title: 'First' } }));
  const shows = watch(scratch);
  await shows('First');
  const remove = (path) => rmSync(scratch.path(path), { recursive: true });
  const ways = {
    removed: () => remove('.agent-team/tasks'),
    moved: () => renameSync(scratch.path('.agent-team'), scratch.path('.old')),
    'with its project': () => remove('.'),
    later() {
      remove('.agent-team');
      return shows();
    },
  };
  for (const [name, takeAway] of Object.entries(ways)) {
    await takeAway();
    for (const title of [name, `${name}, edited`]) {
      save(scratch, title);
      await shows(title);
    }
  }
});

test("chokidar's own switch to polling hides no edit", async () => {
  const scratch = aScratch(mediatorFiles({ a: { title: 'First' } }));
  const shows = watch(scratch, { CHOKIDAR_USEPOLLING: '1' });
  await shows('First');
  for (const title of ['Second', 'Third', 'Fourth']) {
    save(scratch, title);
    await shows(title);
  }
});
