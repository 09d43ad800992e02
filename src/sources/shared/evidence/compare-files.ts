/** Unified diffs of files that git does not track: untracked files, forks and snapshots. */
import type { Stats } from 'node:fs';
import { lstat, readdir, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import { isMissing } from '../../../files/read-bytes.ts';
import { causeOf } from '../../../model/errors.ts';
import { listSome, plural } from '../../../model/text.ts';
import { DIFF_LIMITS, type Diff, type FilePair } from '../work.ts';

/** Finding the shortest diff takes time in the square of this. Past it, the file shows as replaced whole. */
const MOST_EDITS = 2000;
/** git calls a file binary if there is a zero byte among this many. */
const SNIFFED_BYTES = 8000;
const MOST_WALKED = 100_000;

interface Version {
  mode: string;
  /** `null` for a file that is too large to read. */
  bytes: Buffer | null;
  stats: Stats;
}

/** A link is its target's name, as in git, so that a link out of the project shows nothing from there. */
async function versionAt(path: string | null): Promise<Version | null> {
  if (path === null) return null;
  const stats = await lstat(path).catch((error) => (isMissing(error) ? null : Promise.reject(error)));
  if (stats?.isSymbolicLink()) return { mode: '120000', bytes: await readlink(path, 'buffer'), stats };
  if (!stats?.isFile()) return null;
  const bytes = stats.size > DIFF_LIMITS.fileBytes ? null : await readFile(path);
  return { mode: stats.mode & 0o100 ? '100755' : '100644', bytes, stats };
}

/** A name with a line break or a quote in it is quoted, as git does, so that it cannot pass for a line of the diff. */
function quoted(name: string): string {
  const octal = (char: string) =>
    [...Buffer.from(char)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  return /[\p{Cc}"\\]/u.test(name) ? `"${name.replace(/["\\]/g, '\\$&').replace(/\p{Cc}/gu, octal)}"` : name;
}

/** A name that is not UTF-8 is listed with a replacement character, and no file can be opened by that. */
const isUndecodable = (name: string): boolean => name.includes('\uFFFD');

function isSame(before: Version | null, after: Version | null): boolean {
  if (!before || !after) return before === after;
  if (before.bytes && after.bytes) return before.bytes.equals(after.bytes);
  return before.stats.size === after.stats.size && Math.abs(before.stats.mtimeMs - after.stats.mtimeMs) < 1000;
}

function wholeFileHunk(before: string, after: string): string {
  const side = (text: string, sign: string) => {
    const lines = text === '' ? [] : text.replace(/\n$/, '').split('\n');
    const unended = text !== '' && !text.endsWith('\n') ? '\\ No newline at end of file\n' : '';
    return {
      range: `${sign}${Math.min(lines.length, 1)},${lines.length}`,
      text: lines.map((line) => `${sign}${line}\n`).join('') + unended,
    };
  };
  const [removed, added] = [side(before, '-'), side(after, '+')];
  return `@@ ${removed.range} ${added.range} @@\n${removed.text}${added.text}`;
}

function patchOf(name: string, before: Version | null, after: Version | null): string {
  const [a, b] = [quoted(`a/${name}`), quoted(`b/${name}`)];
  const [from, to] = [before ? a : '/dev/null', after ? b : '/dev/null'];
  const header = `diff --git ${a} ${b}\n${before ? '' : `new file mode ${after?.mode}\n`}${after ? '' : `deleted file mode ${before?.mode}\n`}`;
  const isBinary = (version: Version | null) =>
    version && (version.bytes?.subarray(0, SNIFFED_BYTES).includes(0) ?? true);
  if (isBinary(before) || isBinary(after)) return `${header}Binary files ${from} and ${to} differ\n`;
  const [old = '', now = ''] = [before?.bytes?.toString(), after?.bytes?.toString()];
  if (old === now) return header;
  const shortest =
    before && after && structuredPatch('', '', old, now, '', '', { context: 3, maxEditLength: MOST_EDITS });
  return `${header}--- ${from}\n+++ ${to}\n${shortest ? formatPatch(shortest, OMIT_HEADERS) : wholeFileHunk(old, now)}`;
}

export async function compareFiles(pairs: readonly FilePair[], signal: AbortSignal): Promise<Diff> {
  const diff: Diff = { text: '', notes: [] };
  const unread: string[] = [];
  let shown = 0;
  for (const [index, { name, before, after }] of pairs.entries()) {
    signal.throwIfAborted();
    if (diff.text.length > DIFF_LIMITS.characters || shown === DIFF_LIMITS.files) {
      diff.notes.push(
        `The diff is too large to show whole: ${plural(pairs.length - index, 'more file')} not compared.`,
      );
      break;
    }
    try {
      const versions = await Promise.all([versionAt(before), versionAt(after)]);
      if (isUndecodable(name) && versions.every((version) => version === null))
        unread.push(`${name} (its name is not UTF-8)`);
      if (isSame(...versions)) continue;
      diff.text += patchOf(name, ...versions);
      shown++;
    } catch (error) {
      unread.push(`${name} (${causeOf(error)})`);
    }
  }
  if (unread.length > 0) diff.notes.push(`Could not be read: ${listSome(unread)}.`);
  return diff;
}

interface Folders {
  original: string;
  copy: string;
  /** Names that are never compared, at any depth. */
  ignored: readonly string[];
  /** Whether a path that the copy lacks is only named in a note, and not shown as deleted. */
  mayBeUncopied(name: string): boolean;
}

export async function compareFolders(sides: Folders, signal: AbortSignal): Promise<Diff> {
  const found = { folder: [''], file: [] as string[], uncopied: [] as string[] };
  const notes: string[] = [];
  for (const folder of found.folder) {
    signal.throwIfAborted();
    if (found.file.length > MOST_WALKED) {
      notes.push(`Only the first ${MOST_WALKED} files were compared.`);
      break;
    }
    for (const [name, kind] of await entriesOfBoth(sides, folder, notes)) found[kind].push(name);
  }
  if (found.uncopied.length > 0)
    notes.push(`Hidden or ignored, and not in the copy: ${listSome(found.uncopied.sort(), 10)}.`);
  const pairs = found.file
    .sort()
    .map((name) => ({ name, before: join(sides.original, name), after: join(sides.copy, name) }));
  const diff = await compareFiles(pairs, signal);
  return { text: diff.text, notes: [...notes, ...diff.notes] };
}

async function entriesOfBoth({ original, copy, ignored, mayBeUncopied }: Folders, folder: string, notes: string[]) {
  const [before, after] = await Promise.all([original, copy].map((top) => entriesIn(join(top, folder), notes)));
  if (!before || !after) return [];
  const entries = [...new Set([...before.keys(), ...after.keys()])].filter((entry) => !ignored.includes(entry));
  return entries.map((entry) => {
    const name = join(folder, entry);
    if (!after.has(entry) && mayBeUncopied(name)) return [name, 'uncopied'] as const;
    const isFile = before.get(entry) === 'file' || after.get(entry) === 'file' || isUndecodable(entry);
    return [name, isFile ? 'file' : 'folder'] as const;
  });
}

/** Empty for a folder that is missing, and `null`, with a note, for one that cannot be read. */
async function entriesIn(folder: string, notes: string[]): Promise<Map<string, 'folder' | 'file'> | null> {
  try {
    const entries = await readdir(folder, { withFileTypes: true });
    return new Map(entries.map((entry) => [entry.name, entry.isDirectory() ? 'folder' : 'file']));
  } catch (error) {
    if (isMissing(error)) return new Map();
    notes.push(`${folder}: ${causeOf(error)}.`);
    return null;
  }
}
