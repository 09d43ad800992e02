import { FolderWatcher } from '../../files/watch.ts';
import { SwarmError } from '../../model/errors.ts';
import type { View } from '../../model/snapshot.ts';
import { SECOND } from '../../model/time.ts';
import type { OpenSource } from '../read/open-source.ts';

/** Events make it prompt; looking again every second makes it certain. */
export async function waitFor<T>(
  open: OpenSource,
  check: (view: View) => T | undefined | Promise<T | undefined>,
  signal: AbortSignal,
  timeoutSeconds = Number.POSITIVE_INFINITY,
): Promise<T> {
  const deadline = Date.now() + timeoutSeconds * SECOND;
  let woken = false;
  let resume = () => {};
  const wake = () => {
    woken = true;
    resume();
  };
  // Taking the lock is a change too, and a check that takes it must not wake itself.
  const watcher = new FolderWatcher({ changed: (path) => path.includes('.swarmtop-') || wake(), reset: wake }, false);
  signal.addEventListener('abort', wake);
  try {
    for (;;) {
      if (signal.aborted) throw new SwarmError('failed', 'The wait was interrupted.');
      woken = false;
      const view = open.freshView();
      watcher.keep(new Set(open.source.folders()));
      const value = open.reader.unsettled ? undefined : await check(view);
      if (value !== undefined) return value;
      if (Date.now() >= deadline) throw new SwarmError('timeout', `No answer within ${timeoutSeconds} s.`);
      await new Promise<void>((resolve) => {
        const timer = setTimeout(
          resolve,
          woken || open.reader.unsettled ? 20 : Math.min(SECOND, deadline - Date.now()),
        );
        resume = () => {
          resume = () => {};
          clearTimeout(timer);
          setTimeout(resolve, 10);
        };
      });
    }
  } finally {
    signal.removeEventListener('abort', wake);
    watcher.close();
  }
}
