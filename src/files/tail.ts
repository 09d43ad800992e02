/** Reading logs from their end, so that their size does not matter. */
import { decodeLoosely, detectEncoding, type Encoding, encode } from './encoding.ts';
import { readRange, withRegularFile } from './read-bytes.ts';

export const TAIL_BYTES = 64 * 1024;

/** Whole lines of a file. */
export interface Stretch {
  text: string;
  /** The byte at which `text` starts: 0 when nothing comes before it. */
  start: number;
  encoding: Encoding;
}

export interface Window {
  bytes: Buffer;
  start: number;
  encoding: Encoding;
}

const OVERLAP = 256;

/** The last `size` bytes before `end`. If `known` is an earlier window of a file that only grew, reads the rest. */
export function readWindow(fd: number, end: number, size: number, known?: Window): Window & { read: number } {
  const start = Math.max(0, end - size + (end % 2));
  const knownEnd = known ? known.start + known.bytes.length : 0;
  if (known && known.bytes.length >= OVERLAP && start >= known.start && start < knownEnd && end > knownEnd) {
    const rest = readRange(fd, knownEnd - OVERLAP, end - knownEnd + OVERLAP);
    if (rest.subarray(0, OVERLAP).equals(known.bytes.subarray(-OVERLAP))) {
      const bytes = Buffer.concat([known.bytes.subarray(start - known.start), rest.subarray(OVERLAP)]);
      return { bytes, start, encoding: known.encoding, read: rest.length };
    }
  }
  const bytes = readRange(fd, start, end - start);
  return { bytes, start, encoding: detectEncoding(start === 0 ? bytes : readRange(fd, 0, 4)), read: bytes.length };
}

/** Drops the line that the window's start cuts, unless that line is all there is. */
export function stretchOf({ bytes, start, encoding }: Window): Stretch {
  if (start === 0) return { text: decodeLoosely(bytes, encoding).replace(/^\ufeff/, ''), start, encoding };
  const newline = encode('\n', { ...encoding, mark: false });
  let at = bytes.indexOf(newline);
  while (at !== -1 && at % newline.length !== 0) at = bytes.indexOf(newline, at + 1);
  const skipped = at === -1 || at + newline.length === bytes.length ? 0 : at + newline.length;
  return { text: decodeLoosely(bytes.subarray(skipped), encoding), start: start + skipped, encoding };
}

/** The page that ends at byte `before`, or at the file's end. `size` must be even. */
export function readPage(path: string, before = Number.POSITIVE_INFINITY, size = TAIL_BYTES): Stretch | null {
  return withRegularFile(path, (fd, stats) => stretchOf(readWindow(fd, Math.min(before, stats.size), size)));
}
