import type { LoadedFile } from '../../files/reader.ts';
import type { Task } from '../../model/snapshot.ts';
import { toIso } from '../../model/time.ts';
import { timeInLikelyZone, zoneShift } from '../../model/time-zones.ts';
import type { TaskFile } from './formats/task-file.ts';

/**
 * A file's tasks, each with a time. Pond's own times are exact, but an agent that edits the file may leave one out or
 * write it as text with no zone. The newest of those was written when the file was saved, which shows the zone.
 */
export function datedTasks({ value: { tasks, zoneless }, modifiedMs }: LoadedFile<TaskFile>): Task[] {
  const timeOf = ({ updatedAt }: Task) => ({ ms: Date.parse(updatedAt ?? ''), hasZone: false });
  const [newest] = tasks.flatMap((task) => (zoneless.has(task.id) ? timeOf(task) : [])).sort((a, b) => b.ms - a.ms);
  const shift = newest ? zoneShift(newest, modifiedMs) : null;
  return tasks.map((task) => {
    if (task.updatedAt === null) return { ...task, updatedAt: toIso(modifiedMs) };
    return zoneless.has(task.id)
      ? { ...task, updatedAt: toIso(timeInLikelyZone(timeOf(task), modifiedMs, [shift, 0])) }
      : task;
  });
}
