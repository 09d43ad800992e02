import { appendFileSync, renameSync, rmSync } from 'node:fs';
import { onTestFinished, test } from 'vitest';
import { FolderWatcher } from '../../src/files/watch.ts';
import { mediatorFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';

function watch(scratch, env) {
  const { seen, child } = scratch.start(['watch', '--json'], { env });
  const tasks = () => JSON.parse(seen.stdout.split('\n').at(-2) ?? '{"tasks": []}').tasks;
  const shows = (...titles) => eventually(() => tasks().map(({ title }) => title)).toEqual(titles);
  return Object.assign(shows, { child });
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

test('a folder with a backslash in its name raises events', async () => {
  const scratch = aScratch({ 'a\\b/file': '' });
  const folder = scratch.path('a\\b');
  const changed = [];
  const watcher = new FolderWatcher({ changed: (path) => changed.push(path), reset() {} }, false);
  onTestFinished(() => watcher.close());
  watcher.keep(new Set([folder]));
  await eventually(() => watcher.reliable.has(folder)).toBe(true);

  scratch.write('a\\b/file', 'edited');

  await eventually(() => changed).toContain(`${folder}/file`);
});

test('an edit shows although its event was lost in a flood, while the process was stopped', async () => {
  const scratch = aScratch(mediatorFiles({ a: { title: 'First' } }));
  const shows = watch(scratch);
  await shows('First');
  save(scratch, 'Watched');
  await shows('Watched');

  shows.child.kill('SIGSTOP');
  for (let count = 0; count < 20_000; count++)
    appendFileSync(scratch.path(`.agent-team/tasks/noise-${count % 2}`), '.');
  save(scratch, 'Unheard');
  shows.child.kill('SIGCONT');

  await shows('Unheard');
});
