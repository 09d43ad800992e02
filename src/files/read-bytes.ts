import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { errnoOf, ParseError } from '../model/errors.ts';
import { plural } from '../model/text.ts';

export const isMissing = (error: unknown): boolean => errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR';

/** Gives `null` for a missing file. It opens without blocking, so that a FIFO in a file's place hangs nothing. */
export function withRegularFile<T>(path: string, use: (fd: number, stats: Stats) => T): T | null {
  let fd: number;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
  try {
    const stats = fstatSync(fd);
    if (stats.isFile()) return use(fd, stats);
    throw new ParseError(null, stats.isDirectory() ? 'it is a folder, not a file' : 'it is not a regular file');
  } finally {
    closeSync(fd);
  }
}

/** Shorter than `length` where the file is. */
export function readRange(fd: number, start: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  let filled = 0;
  while (filled < length) {
    const count = readSync(fd, bytes, filled, length - filled, start + filled);
    if (count === 0) return bytes.subarray(0, filled);
    filled += count;
  }
  return bytes;
}

const inUnits = (bytes: number) =>
  bytes < 2 ** 20 ? `${Math.round(bytes / 2 ** 10)} KB` : `${Math.round(bytes / 2 ** 20)} MB`;

/** Near the limit, a rounded size would say nothing or mislead. */
export const describeOverLimit = (size: number, limit: number): string =>
  size < 2 * limit
    ? `${plural(size - limit, 'byte')} over the limit of ${inUnits(limit)}`
    : `${inUnits(size)}, over the limit of ${inUnits(limit)}`;

export function readWhole(fd: number, stats: Stats, limit: number): Buffer {
  if (stats.size <= limit) return readRange(fd, 0, stats.size);
  const message = `the file is ${describeOverLimit(stats.size, limit)}`;
  throw new ParseError(null, message, 'Move what is no longer needed to another file.');
}

export const readBytes = (path: string, limit: number): Buffer | null =>
  withRegularFile(path, (fd, stats) => readWhole(fd, stats, limit));
