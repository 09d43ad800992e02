/** These run the macOS branches on this system. They show what swarmtop does there, not what macOS does. */
import { onTestFinished, test } from 'vitest';
import { FolderWatcher } from '../../src/files/watch.ts';
import { aScratch, eventually } from '../support/scratch.ts';

test.each([
  ['linux', false],
  ['darwin', true],
])('on %s, events show a change, and polling behind them is %s', async (platform, needsPolling) => {
  const actual = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value: platform });
  const scratch = aScratch();
  const changed = [];
  const watcher = new FolderWatcher({ changed: (path) => changed.push(path), reset() {} }, false);
  onTestFinished(() => {
    watcher.close();
    Object.defineProperty(process, 'platform', actual);
  });

  watcher.keep(new Set([scratch.dir]));

  await eventually(() => scratch.write('task.md', 'x') && changed).toContain(scratch.path('task.md'));
  await eventually(() => watcher.needsPolling).toBe(needsPolling);
});
