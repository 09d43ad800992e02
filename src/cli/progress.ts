import type { Task } from '../model/snapshot.ts';

/** Such as `2/6 done, 1 skipped`. Skipped work was given up, so it never counts as done. */
export function describeProgress(tasks: readonly Task[]): string {
  const count = (wanted: Task['status']) => tasks.filter(({ status }) => status === wanted).length;
  const skipped = count('skipped');
  return `${count('done')}/${tasks.length} done${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}
