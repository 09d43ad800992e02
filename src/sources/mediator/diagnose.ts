import { FreshFiles, UnreadableFile } from '../../files/fresh.ts';
import { newProblem } from '../../model/records.ts';
import type { Problem } from '../../model/snapshot.ts';
import { shorten } from '../../model/text.ts';
import { readyAfter, rowOf } from './changes/plan-context.ts';
import { updateIndex } from './formats/index-file.ts';
import type { Team } from './read.ts';
import type { Board } from './view/board.ts';
import { resolverOf } from './view/dependencies.ts';

/** Warns where the index disagrees with the task files. The scheduler follows the index, not what the board shows. */
export function indexProblems(source: string, { layout }: Team, { files, tasks }: Board): Problem[] {
  const path = layout.index;
  const warn = (message: string, line: number | null = null) => [
    newProblem(source, {
      path,
      line,
      severity: 'warning',
      message,
      remedy: 'The scheduler trusts it: correct it by hand.',
    }),
  ];
  let text: string | null;
  try {
    text = new FreshFiles().text(path);
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    return [
      newProblem(source, { path, severity: 'error', message: 'it cannot be read as text, so no task can be changed' }),
    ];
  }
  if (text === null)
    return tasks.length > 0 ? warn('there is no index, which the plugin needs in order to resume') : [];
  const rows = files.flatMap(({ value: file }, at) =>
    file.status === null ? [] : rowOf(tasks[at]?.id ?? file.id, file, file),
  );
  const resolve = resolverOf(new Map(tasks.map((task) => [task.id, task])));
  const wanted = updateIndex(text, { rows, ready: readyAfter(tasks, []), resolve }).split('\n');
  const lines = text.split('\n');
  const at = wanted.findIndex((line, index) => line.trimEnd() !== lines[index]?.trimEnd());
  return at === -1
    ? []
    : warn(`by the task files this line should be: ${shorten(wanted[at]?.trim() ?? '', 200)}`, at + 1);
}
