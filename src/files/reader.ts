import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { causeOf, ParseError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { newProblem } from '../model/records.ts';
import type { Problem } from '../model/snapshot.ts';
import { checkNoConflict } from './conflict-markers.ts';
import { decode } from './encoding.ts';
import { isMissing, readWhole, withRegularFile } from './read-bytes.ts';
import {
  type ByteRange,
  checkNoConflictInLog,
  type DecodedLines,
  decodeWholeLines,
  readWindow,
  TAIL_BYTES,
} from './tail.ts';
import { tryStat } from './try-stat.ts';

/** Throws a `ParseError` for a file that cannot be used. Results are cached by path, so use one parser a file. */
export type Parser<T> = (text: string, path: string) => T;

/** The same object for as long as the file stays the same. */
export interface LoadedFile<T> {
  value: T;
  modifiedMs: number;
  /** The file is bad now, and this is what it last held. */
  outdated?: true;
}

export interface FolderEntry {
  name: string;
  path: string;
  isFolder: boolean;
}

type Stamp = Pick<Stats, 'ino' | 'size' | 'mtimeMs' | 'ctimeMs'>;

type Flaw = Pick<Problem, 'line' | 'message' | 'remedy'>;

interface Cached {
  folder: string;
  /** What the file looked like when it was read; `null` when that is no proof that it is still the same. */
  stamp: Stamp | null;
  /** The reading in which it was last used, and the `epoch` in which it was last compared with the disk. */
  used: number;
  checked: number;
  text?: string;
  /** The size up to which it is read. */
  limit?: number;
  window?: ByteRange;
  /** The inode that `window` came from. A window that was pieced together from appends is read whole again at `dueAt`. */
  pieces?: { ino: number; dueAt: number | null };
  loaded: LoadedFile<unknown> | null;
  fault?: Flaw;
  /** What is wrong with a log that can still be read. */
  warning?: Flaw;
  /** Until then a fault, or emptiness, may just be a writer that has not finished. */
  settlesAt?: number;
}

/** Reads an open file into its cache entry. It says whether the file is complete, and throws if it is bad. */
type Fill = (cached: Cached, fd: number, stats: Stats) => boolean;

interface Listing {
  entries: FolderEntry[];
  names: Set<string>;
  used: number;
  checked: number;
}

/** How long a file may stay half-written before that is a problem. */
const SETTLE_MS = 400;
/** A file changed this recently can change again without its times moving. */
const TIMESTAMP_GRAIN_MS = 2000;
/** What looks like an append may have come with an edit further up that kept its length. */
const RECHECK_MS = 10_000;

const isDue = ({ pieces }: Cached) => pieces !== undefined && pieces.dueAt !== null && pieces.dueAt <= Date.now();
const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): Stamp => ({ ino, size, mtimeMs, ctimeMs });
const isSameStamp = (a: Stamp, b: Stamp) =>
  a.ino === b.ino && a.size === b.size && a.mtimeMs === b.mtimeMs && a.ctimeMs === b.ctimeMs;

/** Reads one source's files: parses only what changed, and keeps the last good value of a file that goes bad. */
export class Reader {
  /** What went wrong in this pass. */
  problems: Problem[] = [];
  /** A file looked half-written in this pass; read again shortly. */
  unsettled = false;
  readonly counts = { parsed: 0, bytes: 0, stats: 0 };
  /** Folders whose every change is reported through `changed`; their files need no `stat`. */
  trusted: ReadonlySet<string> = new Set();

  private readonly files = new Map<string, Cached>();
  private readonly listings = new Map<string, Listing>();
  /** A link's target can change without an event in the link's folder. */
  private readonly links = new Set<string>();
  private lastFolder = '';
  /** The last folder in this pass that was found to be watched. */
  private watchedFolder: string | null = null;
  private pass = 1;
  /** Counts the calls of `invalidate()`. A file that was checked in an earlier epoch must be checked again. */
  private epoch = 0;
  private usedInPass = 0;

  constructor(private readonly source: string | null) {}

  /** Runs one reading of the source, then forgets the files that it no longer asked for. */
  readAll<T>(read: () => T): T {
    this.pass++;
    this.usedInPass = 0;
    this.watchedFolder = null;
    this.problems = [];
    this.unsettled = false;
    const result = read();
    this.problems = withoutDuplicates(this.problems);
    if (this.usedInPass < this.files.size) {
      for (const [path, cached] of this.files) if (cached.used !== this.pass) this.files.delete(path);
    }
    for (const [path, listing] of this.listings) if (listing.used !== this.pass) this.listings.delete(path);
    return result;
  }

  /** Takes note of a watcher's event. */
  changed(path: string): void {
    const cached = this.files.get(path);
    if (cached) Object.assign(cached, { stamp: null, checked: -1 });
    const listing = this.listings.get(dirname(path));
    if (!listing) return;
    const stats = tryStat(path, lstatSync);
    if (stats?.isSymbolicLink()) this.links.add(path);
    if (listing.names.has(path.slice(path.lastIndexOf('/') + 1)) !== (stats !== null)) listing.checked = -1;
  }

  /** The next pass compares the files of `folder`, or every file, with the disk. */
  invalidate(folder?: string): void {
    if (folder === undefined) this.epoch++;
    else {
      for (const cached of this.files.values()) if (cached.folder === folder) cached.checked = -1;
      const listing = this.listings.get(folder);
      if (listing) listing.checked = -1;
    }
  }

  /** Whether its value for a file that it reads whole came from something other than these bytes. */
  differs(path: string, bytes: Buffer | null): boolean {
    const cached = this.files.get(path);
    return cached !== undefined && !cached.window && cached.text !== (bytes ? decode(bytes).text : undefined);
  }

  /** The size up to which this source reads a file. */
  readonly limitOf = (path: string): number => this.files.get(path)?.limit ?? LIMITS.fileBytes;

  /** `null` when the file is missing, or has never been good. */
  file<T>(path: string, parse: Parser<T>, limit: number = LIMITS.fileBytes): LoadedFile<T> | null {
    return this.load(path, limit, (cached, fd, stats) => {
      const bytes = readWhole(fd, stats, limit);
      this.counts.bytes += bytes.length;
      const { text } = decode(bytes);
      if (text.trim() === '' && isYoung(stats, cached)) return false;
      const same = text === cached.text && cached.loaded && !cached.loaded.outdated ? cached.loaded : null;
      if (same?.modifiedMs === stats.mtimeMs) return true;
      if (!same) this.counts.parsed++;
      checkNoConflict(text);
      cached.loaded = { value: same ? same.value : parse(text, path), modifiedMs: stats.mtimeMs };
      cached.text = text;
      return true;
    }) as LoadedFile<T> | null;
  }

  /** The end of a log of any size. After an append only the new bytes are read. */
  tail<T>(path: string, parse: (stretch: DecodedLines) => T): LoadedFile<T> | null {
    return this.load(path, undefined, (cached, fd, stats) => {
      if (stats.size === 0 && cached.loaded && isYoung(stats, cached)) return false;
      const known = cached.pieces?.ino === stats.ino && !isDue(cached) ? cached.window : undefined;
      const window = readWindow(fd, stats.size, TAIL_BYTES, known);
      this.counts.bytes += window.read;
      const dueAt = window.read < window.bytes.length ? (cached.pieces?.dueAt ?? Date.now() + RECHECK_MS) : null;
      cached.pieces = { ino: stats.ino, dueAt };
      if (cached.loaded?.modifiedMs === stats.mtimeMs && cached.window?.bytes.equals(window.bytes)) return true;
      this.counts.parsed++;
      const stretch = decodeWholeLines(window);
      checkNoConflictInLog(fd, stretch);
      cached.loaded = { value: parse(stretch), modifiedMs: stats.mtimeMs };
      cached.window = window;
      cached.warning = stretch.damage ?? undefined;
      return true;
    }) as LoadedFile<T> | null;
  }

  /** Sorted by name, and the same array while the names stay the same. Empty for a missing folder. */
  list(folder: string): readonly FolderEntry[] {
    const known = this.listings.get(folder);
    if (known) known.used = this.pass;
    if (known?.checked === this.epoch && this.trusted.has(folder)) return known.entries;
    let found: Dirent[];
    try {
      found = readdirSync(folder, { withFileTypes: true });
      if (found.length > LIMITS.entries) throw new Error(`the folder holds more than ${LIMITS.entries} files`);
    } catch (error) {
      if (isMissing(error)) found = [];
      else {
        this.problems.push(newProblem(this.source, { path: folder, severity: 'error', message: causeOf(error) }));
        return known?.entries ?? [];
      }
    }
    if (known && known.names.size === found.length && found.every(({ name }) => known.names.has(name))) {
      known.checked = this.epoch;
      return known.entries;
    }
    const entries = found.map((entry) => {
      const path = `${folder}/${entry.name}`;
      if (entry.isSymbolicLink()) this.links.add(path);
      const isFolder = entry.isSymbolicLink() ? (tryStat(path)?.isDirectory() ?? false) : entry.isDirectory();
      return { name: entry.name, path, isFolder };
    });
    entries.sort((a, b) => (a.name < b.name ? -1 : 1));
    const names = new Set(found.map(({ name }) => name));
    this.listings.set(folder, { entries, names, used: this.pass, checked: this.epoch });
    return entries;
  }

  private load(path: string, limit: number | undefined, fill: Fill): LoadedFile<unknown> | null {
    let cached = this.files.get(path);
    if (!cached) {
      // The files of one folder share one string for its path, which makes comparing it quick.
      const folder = path.slice(0, path.lastIndexOf('/'));
      if (folder !== this.lastFolder) this.lastFolder = folder;
      cached = {
        folder: this.lastFolder,
        stamp: null,
        used: 0,
        checked: -1,
        loaded: null,
        text: undefined,
        limit,
        window: undefined,
        pieces: undefined,
        fault: undefined,
        warning: undefined,
        settlesAt: undefined,
      };
      this.files.set(path, cached);
    }
    const firstUse = cached.used !== this.pass;
    if (firstUse) this.usedInPass++;
    cached.used = this.pass;
    if (firstUse && !this.isCurrent(path, cached)) this.refresh(path, cached, fill);
    if (cached.settlesAt !== undefined) this.unsettled = true;
    else if (cached.fault && firstUse) {
      this.problems.push(newProblem(this.source, { path, severity: 'error', ...cached.fault }));
    } else if (cached.warning && cached.loaded && firstUse) {
      this.problems.push(newProblem(this.source, { path, severity: 'warning', ...cached.warning }));
    }
    return cached.loaded;
  }

  private isCurrent(path: string, cached: Cached): boolean {
    if (cached.settlesAt !== undefined || isDue(cached)) return false;
    // Only a listing tells which files are links, so only listed folders are taken on trust.
    const { folder, stamp } = cached;
    if (folder !== this.watchedFolder && this.trusted.has(folder) && this.listings.has(folder))
      this.watchedFolder = folder;
    if (folder === this.watchedFolder && cached.checked === this.epoch && !this.links.has(path)) return true;
    if (!stamp) return false;
    this.counts.stats++;
    const stats = tryStat(path);
    if (!stats || !isSameStamp(stats, stamp)) return false;
    cached.checked = this.epoch;
    return true;
  }

  private refresh(path: string, cached: Cached, fill: Fill): void {
    let seen: Stats | undefined;
    let isSettled: boolean;
    try {
      const isComplete = withRegularFile(path, (fd, stats) => {
        seen = stats;
        return fill(cached, fd, stats);
      });
      if (isComplete === null) forgetMissingFile(path, cached);
      if (isComplete && cached.loaded?.outdated) cached.loaded = { ...cached.loaded, outdated: undefined };
      isSettled = isComplete !== false;
      if (isSettled) cached.fault = undefined;
    } catch (error) {
      // A file that was already a problem stays one while it is being rewritten.
      isSettled = cached.fault !== undefined || !seen || !isYoung(seen, cached);
      if (isSettled) recordFault(cached, error);
    }
    cached.settlesAt = isSettled ? undefined : (cached.settlesAt ?? Date.now() + SETTLE_MS);
    cached.stamp = seen && Date.now() - seen.ctimeMs > TIMESTAMP_GRAIN_MS ? stampOf(seen) : null;
    cached.checked = this.epoch;
  }
}

function forgetMissingFile(path: string, cached: Cached): void {
  if (tryStat(path, lstatSync)?.isSymbolicLink()) {
    throw new ParseError(null, 'it is a link to a file that does not exist', 'Correct the link, or delete it.');
  }
  Object.assign(cached, { loaded: null, text: undefined, window: undefined });
}

function recordFault(cached: Cached, error: unknown): void {
  const { line, remedy } = error instanceof ParseError ? error : { line: null, remedy: null };
  cached.fault = { line, message: causeOf(error), remedy };
  if (cached.loaded && !cached.loaded.outdated) cached.loaded = { ...cached.loaded, outdated: true };
}

/** A folder that cannot be read is one problem, however many of its files were asked for. */
function withoutDuplicates(problems: Problem[]): Problem[] {
  const once = new Map(problems.map((problem) => [`${problem.path}\0${problem.message}`, problem]));
  return [...once.values()].filter(({ path, message }) => !path || !once.has(`${dirname(path)}\0${message}`));
}

/** Whether a file was changed so recently that its writer may not have finished. File times are compared with the real clock. */
function isYoung(stats: Stats, cached: Cached): boolean {
  const now = Date.now();
  return Math.abs(now - stats.ctimeMs) < SETTLE_MS && now < (cached.settlesAt ?? Number.POSITIVE_INFINITY);
}
