/** A task's age is its file's age, which an undo would reset. So the undo's log line records the earlier time. */
import type { LoadedFile } from '../../files/reader.ts';
import { zoneShift } from '../../model/time-zones.ts';
import type { Log } from './formats/log-file.ts';
import type { TaskFile } from './formats/task-file.ts';

const dated = new WeakMap<LoadedFile<TaskFile>, LoadedFile<TaskFile>>();

/**
 * Gives a task its earlier time back, if an undo was the last change to its file. The result is the same object for as
 * long as the file and that time stay the same.
 */
export function withAgeBeforeUndo(log: Log, loaded: LoadedFile<TaskFile>): LoadedFile<TaskFile> {
  const undone = log.restored.size > 0 ? log.restored.get(loaded.value.id) : undefined;
  if (undone?.status !== loaded.value.status || zoneShift(undone.at, loaded.modifiedMs) === null) return loaded;
  const known = dated.get(loaded);
  const result = known?.modifiedMs === undone.since ? known : { ...loaded, modifiedMs: undone.since };
  dated.set(loaded, result);
  return result;
}
