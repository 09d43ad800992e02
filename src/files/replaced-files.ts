/**
 * A program that opened a file before swarmtop renamed another over it goes on writing to the old one. So the old one is
 * kept for a while under a second name, and a write to it is reported.
 */
import { linkSync, lstatSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { fingerprint } from '../model/fingerprint.ts';
import { LIMITS } from '../model/limits.ts';
import { newProblem } from '../model/records.ts';
import type { Problem } from '../model/snapshot.ts';
import { shorten } from '../model/text.ts';
import { MINUTE, SECOND } from '../model/time.ts';
import { decodeLoosely } from './encoding.ts';
import { readBytes } from './read-bytes.ts';
import { realPath } from './real-path.ts';
import { tryStat } from './try-stat.ts';
import { tryRemove } from './write-file.ts';

const KEPT_MS = 10 * MINUTE;
const LOOK_AGAIN_MS = 2 * SECOND;
const MOST_QUOTED = 1000;
/** The time at which it was replaced, its size and time of modification then, and its path with `%` for each slash. */
const NAME = /^(\d+)-(\d+-[\d.]+)-(.+)$/s;

const versionOf = ({ size, mtimeMs }: { size: number; mtimeMs: number }) => `${size}-${mtimeMs}`;

export class ReplacedFiles {
  /** A hard link cannot cross file systems, so the second place is among the source's own files. */
  private readonly places: string[];
  private last: { at: number; problems: Problem[] } | undefined;

  constructor(
    private readonly folder: string,
    stateFolder: string,
  ) {
    const own = `.swarmtop-replaced-${process.geteuid?.()}`;
    this.places = [join(stateFolder, 'replaced', fingerprint(folder)), join(folder, own)];
  }

  /** Call it before the last check of the file's bytes. It gives the second name, if the file system could make one. */
  keep(path: string): string | null {
    for (const place of this.places) {
      try {
        const name = `${Date.now()}-${versionOf(statSync(path))}-${relative(this.folder, path).replaceAll('/', '%')}`;
        if (!tryStat(place)) mkdirSync(place, { recursive: true, mode: 0o700 });
        linkSync(realPath(path), join(place, name));
        return join(place, name);
      } catch {
        tryRemove(place);
      }
    }
    return null;
  }

  /** A warning for each old file that has been written to. The others are removed once their time is up. */
  lostWrites(source: string): Problem[] {
    if (!this.last || performance.now() - this.last.at > LOOK_AGAIN_MS)
      this.last = { at: performance.now(), problems: this.places.flatMap((place) => this.lookIn(place, source)) };
    return this.last.problems;
  }

  private lookIn(place: string, source: string): Problem[] {
    if (!tryStat(place, lstatSync)?.isDirectory()) return [];
    const problems = namesIn(place).flatMap((name) => {
      const [, replacedAt, version, inside] = NAME.exec(name) ?? [];
      const old = join(place, name);
      const stats = tryStat(old, lstatSync);
      if (!inside || !stats?.isFile()) return [];
      // A file that has yet another name, as it has if the rename never came, has lost nothing.
      if (stats.nlink === 1 && versionOf(stats) !== version)
        return lostWrite(source, resolve(this.folder, inside.replaceAll('%', '/')), old);
      if (Math.abs(Date.now() - Number(replacedAt)) > KEPT_MS) tryRemove(old);
      return [];
    });
    if (place.startsWith(this.folder) && namesIn(place).length === 0) tryRemove(place);
    return problems;
  }
}

function lostWrite(source: string, path: string, old: string): Problem | [] {
  const present = new Set(linesOf(path));
  const lost = linesOf(old).filter((line) => !present.has(line));
  if (lost.length === 0) return [];
  return newProblem(source, {
    path,
    severity: 'warning',
    message: `a program that had the file open wrote to it after swarmtop had replaced it. The file lacks these lines of that copy: ${shorten(lost.join(' ↵ '), MOST_QUOTED)}`,
    remedy: `Take what you need from ${old}, and then delete that.`,
  });
}

function linesOf(path: string): string[] {
  try {
    return decodeLoosely(readBytes(path, LIMITS.fileBytes) ?? Buffer.alloc(0))
      .split(/\r?\n/)
      .filter(Boolean);
  } catch {
    return [];
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
