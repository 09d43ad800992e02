/** The copies in `.agent-team/snapshots/` that an office run takes of each file before it overwrites it. */
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { decode } from '../../../files/encoding.ts';
import { readBytes } from '../../../files/read-bytes.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { causeOf } from '../../../model/errors.ts';
import { LIMITS } from '../../../model/limits.ts';
import { MINUTE } from '../../../model/time.ts';
import { parseWrittenTime, type WrittenTime } from '../../../model/time-zones.ts';
import type { Layout } from '../layout.ts';
import { type AbortLeftovers, entriesOf } from './leftovers.ts';
import { ownerOfFolder, type RunRecords } from './run-records.ts';

const MANIFEST = 'MANIFEST.jsonl';
/** The time at the end of a folder's name: `20260105T093000`, `20260105-0930` or `2026-01-05T09-30-00Z`. */
const NAME_STAMP = /(\d{4})-?(\d\d)-?(\d\d)[T_ -]?(\d\d)[:-]?(\d\d)(?:[:-]?(\d\d))?(Z)?$/;

interface Copy {
  folder: string;
  snapshot: string;
  original: string;
  /** When it was taken, by the manifest or the folder's name. */
  stamp: WrittenTime | null;
  /** When the file system says it was made. A copy keeps its original's modification time, so that is no guide. */
  madeMs: number;
}

export function snapshotsOf({ project, snapshots }: Layout, run: RunRecords): AbortLeftovers {
  const notes: string[] = [];
  const folders = entriesOf(snapshots, notes).flatMap((entry) =>
    entry.isDirectory() ? join(snapshots, entry.name) : [],
  );
  const all = folders.flatMap((folder) => copiesIn(folder, project, notes));
  const runFolders = new Set(folders.filter((folder) => isFolderOfRun(folder, run)));
  const ofRun = new Set(all.filter((copy) => runFolders.has(copy.folder) && !isEarlier(copy, run)));
  const places = new Set([...ofRun].map(({ folder }) => folder));
  // A session's folder can hold copies from two runs.
  const others = all.flatMap((copy) =>
    ofRun.has(copy) ? [] : [places.has(copy.folder) ? copy.snapshot : copy.folder],
  );
  const copies = [...ofRun].filter(({ snapshot, original }) => {
    const isInside = original.startsWith(project + sep);
    if (!isInside) notes.push(`${snapshot} is left out: its manifest points outside the project, to ${original}.`);
    return isInside;
  });
  if (copies.length === 0) notes.push('This run has no snapshot, so the outputs need checking by hand.');
  return {
    places: [...places],
    others: [...new Set(others)],
    commands: latestFirst(copies).flatMap(({ snapshot, original }) => [
      ...(tryStat(dirname(original)) ? [] : [['mkdir', '-p', '--', dirname(original)]]),
      ['cp', '--', snapshot, original],
    ]),
    notes,
    rollbackHint: 'The agents wrote in the project itself. Copy the snapshots back; new files have none.',
  };
}

/** The scheduler's hook names its folder after the session and not after a task, and it always writes a manifest. */
function isFolderOfRun(folder: string, run: RunRecords): boolean {
  const owner = ownerOfFolder(basename(folder), run);
  return owner === 'this-run' || (owner === 'unnamed' && tryStat(join(folder, MANIFEST)) !== null);
}

/** Where a file was saved several times, the earliest copy must be the one that stays. */
function latestFirst(copies: readonly Copy[]): Copy[] {
  const takenMs = ({ stamp, madeMs }: Copy) => stamp?.ms ?? madeMs;
  return copies.toSorted((a, b) => takenMs(b) - takenMs(a) || b.madeMs - a.madeMs);
}

/** Copying it back would overwrite accepted work, so one sign that it is older than the run is enough. */
function isEarlier({ stamp, madeMs }: Copy, { start }: RunRecords): boolean {
  if (!start) return false;
  // The log's times stop at the minute.
  if (!stamp) return madeMs < start.ms + MINUTE;
  const endMs = stamp.hasZone === start.written.hasZone ? start.written.ms : start.ms;
  return stamp.ms < endMs + MINUTE || madeMs < start.ms - 5 * MINUTE;
}

export function copiesIn(folder: string, project: string, notes: string[]): Copy[] {
  const manifest = manifestOf(folder, project, notes);
  const folderStamp = stampIn(basename(folder));
  return filesUnder(folder, notes).map((snapshot) => {
    const listed = manifest.get(snapshot);
    const times = [tryStat(snapshot)?.ctimeMs, tryStat(dirname(snapshot))?.mtimeMs];
    return {
      folder,
      snapshot,
      original: resolve(project, listed?.original ?? relative(folder, snapshot)),
      stamp: listed?.stamp ?? folderStamp,
      madeMs: Math.min(...times.map((ms) => ms ?? 0)),
    };
  });
}

function stampIn(name: string): WrittenTime | null {
  const [, year, month, day, hour, minute, second = '00', zone = ''] = NAME_STAMP.exec(name) ?? [];
  const spelt = year && parseWrittenTime(`${year}-${month}-${day} ${hour}:${minute}:${second}${zone}`);
  return spelt || parseWrittenTime(/-(\d{10}|\d{13})$/.exec(name)?.[1]);
}

/** By snapshot. The manifest names a snapshot from the project, or from its own folder. */
function manifestOf(folder: string, project: string, notes: string[]): Map<string, Pick<Copy, 'original' | 'stamp'>> {
  const path = join(folder, MANIFEST);
  const entries = new Map<string, Pick<Copy, 'original' | 'stamp'>>();
  let lines: string[] = [];
  try {
    const bytes = readBytes(path, LIMITS.fileBytes);
    lines = bytes ? decode(bytes).text.split('\n') : [];
  } catch (error) {
    notes.push(`${path}: ${causeOf(error)}.`);
  }
  for (const [at, line] of lines.entries()) {
    if (line.trim() === '') continue;
    try {
      const { original, snapshot, ts } = JSON.parse(line);
      const entry = { original: resolve(project, original), stamp: parseWrittenTime(ts) };
      for (const base of [project, folder]) entries.set(resolve(base, snapshot), entry);
    } catch {
      notes.push(`${path}:${at + 1}: this line gives no original and snapshot.`);
    }
  }
  return entries;
}

function filesUnder(top: string, notes: string[]): string[] {
  const files: string[] = [];
  const folders = [top];
  for (const folder of folders) {
    for (const entry of entriesOf(folder, notes)) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      else if (!entry.isFile()) notes.push(`${path} is left out: it is not a regular file.`);
      else if (folder !== top || entry.name !== MANIFEST) files.push(path);
    }
  }
  return files;
}
