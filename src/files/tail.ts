/** Reading logs from their end, so that their size does not matter. */

import { LIMITS } from '../model/limits.ts';
import type { Problem } from '../model/snapshot.ts';
import { lineAt } from '../model/text.ts';
import { findConflict, MergeConflict } from './conflict-markers.ts';
import { decodeLoosely, type Encoding, encode, encodingOf, findUndecodable, UNDECODABLE } from './encoding.ts';
import { readRange, withRegularFile } from './read-bytes.ts';

export const TAIL_BYTES = 64 * 1024;

/** Whole lines of a file. */
export interface DecodedLines {
  text: string;
  /** The byte at which `text` starts: 0 when nothing comes before it. */
  start: number;
  encoding: Encoding;
  /** Set if some bytes do not decode. Many programs append to a log, so such bytes must not cost the rest of it. */
  damage: Pick<Problem, 'line' | 'message' | 'remedy'> | null;
}

/** The bytes of a file from `start` on, cut wherever that falls. */
export interface ByteRange {
  bytes: Buffer;
  start: number;
  encoding: Encoding;
}

/** This many known bytes are read again, to check that the file has only been added to. */
const OVERLAP = 256;

/** The last `size` bytes before `end`. If `known` is an earlier window of a file that only grew, reads the rest. */
export function readWindow(fd: number, end: number, size: number, known?: ByteRange): ByteRange & { read: number } {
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
  return { bytes, start, encoding: encodingOf(readRange(fd, 0, 3)), read: bytes.length };
}

/** Drops the line that the window's start cuts, unless that line is all there is. */
export function decodeWholeLines({ bytes, start, encoding }: ByteRange): DecodedLines {
  const newline = encode('\n', { ...encoding, mark: false });
  let at = start === 0 ? -1 : bytes.indexOf(newline);
  while (at !== -1 && at % newline.length !== 0) at = bytes.indexOf(newline, at + 1);
  let skipped = at === -1 || at + newline.length === bytes.length ? 0 : at + newline.length;
  if (skipped === 0 && start > 0) skipped = restOfCharacter(bytes, encoding);
  const lines = bytes.subarray(skipped);
  const text = decodeLoosely(lines, encoding.charset);
  const offset = findUndecodable(lines, text, { ...encoding, mark: encoding.mark && start === 0 });
  const remedy = 'The rest is read. Repair that part, and have its writer use the encoding of the rest.';
  const damage = { line: start === 0 ? lineAt(text, offset) : null, message: `part of ${UNDECODABLE}`, remedy };
  return { text: text.replaceAll('\0', ''), start: start + skipped, encoding, damage: offset === -1 ? null : damage };
}

/** How many bytes at the start belong to a character that began before them. */
function restOfCharacter(bytes: Buffer, { charset }: Encoding): number {
  if (charset === 'utf-8') return /^[\x80-\xbf]*/.exec(bytes.toString('latin1', 0, 3))?.[0].length ?? 0;
  const highByte = bytes[charset === 'utf-16le' ? 1 : 0] ?? 0;
  return highByte >= 0xdc && highByte <= 0xdf ? 2 : 0;
}

/** The log's earlier lines are read only when there is a conflict, to give its line number. */
export function checkNoConflictInLog(fd: number, { text, start, encoding }: DecodedLines): void {
  const offset = findConflict(text);
  if (offset === -1) return;
  if (start > LIMITS.fileBytes) throw new MergeConflict(null);
  const earlier = decodeLoosely(readRange(fd, 0, start), encoding.charset);
  throw new MergeConflict(lineAt(earlier + text, earlier.length + offset));
}

/** The page that ends at byte `before`, or at the file's end. `size` must be even. */
export function readPage(path: string, before = Number.POSITIVE_INFINITY, size = TAIL_BYTES): DecodedLines | null {
  return withRegularFile(path, (fd, stats) => decodeWholeLines(readWindow(fd, Math.min(before, stats.size), size)));
}
