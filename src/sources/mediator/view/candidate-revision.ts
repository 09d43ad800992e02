/** The version of a result, which covers the work behind it. A verdict is only for the version that the owner saw. */
import { join, resolve } from 'node:path';
import { branchesBelow } from '../../../files/git-repository.ts';
import type { Reader } from '../../../files/reader.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import type { TaskFile } from '../formats/task-file.ts';
import type { Layout } from '../layout.ts';

const NO_WORK = fingerprint([]);

/** A hash of `candidate.md`, a hyphen, and a hash of the merger's branches, its diff files and the forks' outputs. */
export function candidateRevision(text: string, layout: Layout, tasks: readonly TaskFile[], reader: Reader): string {
  const patches = diffFilesIn(text).map((name) => resolve(layout.project, name));
  const outputs = reader.list(layout.forks).flatMap(({ name, path }) => {
    const own = tasks.filter(({ id }) => name.endsWith(`-${id}`));
    return own.flatMap((task) => task.outputs.map((output) => join(path, output)));
  });
  const tips = branchesBelow(layout.project, 'agent-team').map(String).sort();
  const work = [...tips, ...[...patches, ...outputs].flatMap(fileVersion)];
  return `${fingerprint(text)}-${fingerprint(work)}`;
}

/** Whether a verdict on `judged` still stands. The scheduler removes the work when it acts, which is no new result. */
export const isJudged = (revision: string, judged: string | null): boolean =>
  revision === judged || revision === `${judged?.split('-')[0]}-${NO_WORK}`;

export const diffFilesIn = (text: string): string[] => [...new Set(text.match(/[^\s"'`,[\]{}]+\.(?:diff|patch)\b/g))];

function fileVersion(path: string): string[] {
  const stats = tryStat(path);
  return stats ? [`${path} ${stats.size} ${stats.mtimeMs}`] : [];
}
