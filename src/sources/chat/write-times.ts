/**
 * When each member last wrote. The chat's times have no zone, and each member may be in its own. So they are checked
 * against the two things that are certain: when the files were saved, and the order of the entries.
 */

import type { LoadedFile } from '../../files/reader.ts';
import { foldName } from '../../model/text.ts';
import { MINUTE } from '../../model/time.ts';
import { isNotAfter, possibleShifts, timeInLikelyZone, type WrittenTime, zoneShift } from '../../model/time-zones.ts';
import type { ChatEntry } from './formats/entries.ts';
import type { QueueFile } from './formats/queue.ts';

/** An entry that seems this much older than the one above it is from another zone, and not from a slow clock. */
const OUT_OF_ORDER_MS = 20 * MINUTE;

type Log = LoadedFile<ChatEntry[]>;

/** What to add to an author's times, for those whose zone shows in a file's own time. The keys are folded names. */
type Shifts = Map<string, number>;

export interface WriteTimes {
  /** The true time of each entry of the log, in the same order. */
  entries: (number | null)[];
  lastWriteOf(name: string): number | null;
}

export function writeTimesOf(queue: LoadedFile<QueueFile> | null, log: Log | null): WriteTimes {
  const shifts = measuredShifts(queue, log);
  const entries = log ? entryTimes(log, shifts) : [];
  const lastWriteOf = (name: string) => {
    const at = log?.value.findLastIndex(({ author }) => foldName(author) === foldName(name)) ?? -1;
    const [heading, enteredMs = null] = [log?.value[at]?.time, entries[at]];
    const written = queue && lastWriteIn(queue.value, name)?.time;
    if (!queue || !written) return enteredMs;
    // A member writes its heading and its `last_write` from one clock, so one correction serves for both.
    const isSameTurn = heading && enteredMs !== null && Math.abs(heading.ms - written.ms) < OUT_OF_ORDER_MS;
    const tried = isSameTurn ? [enteredMs - heading.ms] : shiftsToTry(name, shifts);
    return timeInLikelyZone(written, queue.modifiedMs, tried);
  };
  return { entries, lastWriteOf };
}

/** A member's entry in `last_write`: the latest, if its name is there in several spellings. */
export function lastWriteIn({ lastWrite }: QueueFile, name: string): { text: string; time: WrittenTime } | undefined {
  const own = [...lastWrite].flatMap(([key, entry]) => (entry && foldName(key) === foldName(name) ? entry : []));
  return own.sort((a, b) => b.time.ms - a.time.ms)[0];
}

/** The last entry was written when the log was saved, and the last name's `last_write` when the queue was. */
function measuredShifts(queue: LoadedFile<QueueFile> | null, log: Log | null): Shifts {
  const shifts: Shifts = new Map();
  const entry = log?.value.at(-1);
  const inLog = log && entry?.time && !entry.time.hasZone ? zoneShift(entry.time, log.modifiedMs) : null;
  if (entry && inLog !== null) shifts.set(foldName(entry.author), inLog);

  const order = queue?.value.order.map(foldName) ?? [];
  const last = order.at(-1);
  // If the log shows that another member wrote last, a pass put this one at the end, and that sets no time.
  if (!queue || last === undefined || order.some((name) => shifts.has(name))) return shifts;
  const written = lastWriteIn(queue.value, last)?.time;
  const inQueue = written && !written.hasZone ? zoneShift(written, queue.modifiedMs) : null;
  return inQueue === null ? shifts : shifts.set(last, inQueue);
}

/** A member whose own zone does not show is in this one or in another member's. The latest reading is tried first. */
function shiftsToTry(name: string, shifts: Shifts): number[] {
  const own = shifts.get(foldName(name));
  return own === undefined ? [0, ...shifts.values()].sort((a, b) => b - a) : [own, 0];
}

function entryTimes({ value: entries, modifiedMs }: Log, shifts: Shifts): (number | null)[] {
  const times = entries.map(
    ({ author, time }) => time && timeInLikelyZone(time, modifiedMs, shiftsToTry(author, shifts)),
  );
  let aboveMs = 0;
  return entries.map(({ author, time }, at) => {
    let ms = times[at] ?? null;
    if (!time || ms === null) return null;
    if (ms < aboveMs - OUT_OF_ORDER_MS && !shifts.has(foldName(author))) {
      ms = earliestBetween(time, aboveMs - MINUTE, modifiedMs) ?? ms;
    }
    // A time that had to be taken from the file is only an upper bound, and says nothing about the next entry.
    if (ms !== modifiedMs) aboveMs = ms;
    return ms;
  });
}

/** The time, read in the zone that puts it soonest after `afterMs` and not after its file was saved. */
function earliestBetween(time: WrittenTime, afterMs: number, fileMs: number): number | undefined {
  return possibleShifts(time)
    .map((shift) => time.ms + shift)
    .sort((a, b) => a - b)
    .find((ms) => ms >= afterMs && isNotAfter(ms, fileMs));
}
