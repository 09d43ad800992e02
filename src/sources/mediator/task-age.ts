/** A task's age is its file's, which an undo would reset. The undo's log line keeps the earlier time. */
import type { Loaded } from '../../files/reader.ts';
import { MINUTE } from '../../model/time.ts';
import type { Log } from './formats/log-file.ts';
import type { TaskFile } from './formats/task-file.ts';

/** The log's times stop at the minute, and the file was written a moment after its line was worded. */
const SAME_CHANGE_MS = 2 * MINUTE;

const dated = new WeakMap<Loaded<TaskFile>, Loaded<TaskFile>>();

/** The same object for as long as the file and its date stay the same. */
export function withAgeBeforeUndo(log: Log, loaded: Loaded<TaskFile>): Loaded<TaskFile> {
  const undone = log.restored.get(loaded.value.id);
  if (undone?.status !== loaded.value.status || Math.abs(loaded.modifiedMs - undone.at) > SAME_CHANGE_MS) return loaded;
  const known = dated.get(loaded);
  const result = known?.modifiedMs === undone.since ? known : { ...loaded, modifiedMs: undone.since };
  dated.set(loaded, result);
  return result;
}
