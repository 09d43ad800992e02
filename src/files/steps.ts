import { dirname } from 'node:path';
import { causeOf, ParseError, SwarmError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import type { Edit } from '../model/plan.ts';
import { lineEndOf } from '../model/text.ts';
import { checkNoConflict, escapeConflictMarkers, findConflict } from './conflict-markers.ts';
import { decode, decodeLoosely, encode, UTF8 } from './encoding.ts';
import { type FreshFiles, UnreadableFile } from './fresh.ts';
import { describeOverLimit, withRegularFile } from './read-bytes.ts';
import { checkNoConflictInLog, decodeWholeLines, readWindow, TAIL_BYTES } from './tail.ts';

/** One of a change's edits, worked out down to the bytes. `null` stands for a file that does not exist. */
export type WriteStep =
  | { op: 'replace'; path: string; before: Buffer | null; after: Buffer | null }
  | { op: 'append'; path: string; offset: number; bytes: Buffer }
  | { op: 'hold'; path: string };

/** Turns a plan's edits into steps, and leaves out those that would change nothing. */
export function stepsOf(edits: readonly Edit[], files: FreshFiles): WriteStep[] {
  return edits.flatMap((edit): WriteStep[] => {
    const { path } = edit;
    if (edit.op === 'hold') return [edit];
    if (edit.op === 'append') return [appendStep(path, escapeConflictMarkers(edit.text))];
    const { bytes: before, encoding } = files.original(path);
    if (before) checkReplaceable(path, before);
    const after = edit.op === 'write' ? checkedBytes(edit, encode(edit.text, encoding), files) : null;
    return sameBytes(before, after) ? [] : [{ op: 'replace', path, before, after }];
  });
}

/** A plan may replace a file that it cannot read, as a repair does. A git conflict is still for a person to resolve. */
function checkReplaceable(path: string, bytes: Buffer): void {
  try {
    checkNoConflict(decodeLoosely(bytes));
  } catch (error) {
    throw new UnreadableFile(path, error);
  }
}

/** No change may leave a file that swarmtop itself would refuse. */
function checkedBytes(
  { path, limit: ownLimit }: Extract<Edit, { op: 'write' }>,
  bytes: Buffer,
  files: FreshFiles,
): Buffer {
  try {
    const limit = ownLimit ?? files.limitOf(path);
    if (bytes.length > limit) throw new Error(`it would be ${describeOverLimit(bytes.length, limit)}`);
    const { text } = decode(bytes);
    if (findConflict(text) !== -1) throw new Error('the text would read as a git conflict; put it in a code block');
    files.parsers.get(path)?.(text, path);
    if (!files.original(path).bytes && files.list(dirname(path)).length >= LIMITS.entries) {
      throw new Error(`its folder would hold more than ${LIMITS.entries} files`);
    }
    return bytes;
  } catch (error) {
    if (error instanceof SwarmError) throw error;
    throw new SwarmError(
      'failed',
      `${path} could not be read after this change: ${causeOf(error)}. Nothing was written.`,
    );
  }
}

export const sameBytes = (a: Buffer | null, b: Buffer | null): boolean => (a && b ? a.equals(b) : a === b);

function appendStep(path: string, text: string): WriteStep {
  try {
    if (text.includes('\0')) throw new ParseError(null, 'the text to add holds a zero byte');
    const window = withRegularFile(path, (fd, { size }) => {
      const last = readWindow(fd, size, TAIL_BYTES);
      checkNoConflictInLog(fd, decodeWholeLines(last));
      return last;
    });
    if (!window) return { op: 'append', path, offset: 0, bytes: encode(text.replace(/\r?\n/g, '\n'), UTF8) };
    const end = decodeWholeLines(window);
    const eol = lineEndOf(end.text.slice(-4096));
    const encoding = { ...end.encoding, mark: false };
    const offset = window.start + window.bytes.length;
    // After half a character, every pair of our bytes would be read out of step.
    const padding = Buffer.alloc(encoding.charset === 'utf-8' ? 0 : offset % 2);
    const newline = encode('\n', encoding);
    const endsLine = window.bytes.subarray(-newline.length).equals(newline) || (end.text === '' && !end.damage);
    const opening = endsLine && padding.length === 0 ? '' : eol;
    const bytes = Buffer.concat([padding, encode(opening + text.replace(/\r?\n/g, eol), encoding)]);
    return { op: 'append', path, offset, bytes };
  } catch (error) {
    throw new UnreadableFile(path, error);
  }
}
