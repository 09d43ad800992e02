import type { FolderWatcher } from '../../../files/watch.ts';
import { SECOND } from '../../../model/time.ts';

/** Calls `changed` when a file changes in one of the folders, which need not exist yet. Returns what stops it. */
export function watchFolders(folders: readonly string[], changed: () => void): () => void {
  let watcher: FolderWatcher | undefined;
  let isStopped = false;
  const keep = () => watcher?.keep(new Set(folders));
  const timer = setInterval(keep, 5 * SECOND).unref();
  void import('../../../files/watch.ts').then(({ FolderWatcher }) => {
    if (isStopped) return;
    watcher = new FolderWatcher({ changed, reset: changed }, false);
    keep();
  });
  return () => {
    isStopped = true;
    clearInterval(timer);
    watcher?.close();
  };
}
