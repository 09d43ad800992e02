import { causeOf, ParseError, SwarmError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import type { Edit } from '../model/plan.ts';
import { lineEndOf } from '../model/text.ts';
import { decode, encode, UTF8 } from './encoding.ts';
import { type FreshFiles, UnreadableFile } from './fresh.ts';
import { readPage } from './tail.ts';
import { tryStat } from './try-stat.ts';

/** An edit in bytes. `null` is a file that does not exist. */
export type Step =
  | { op: 'replace'; path: string; before: Buffer | null; after: Buffer | null }
  | { op: 'append'; path: string; offset: number; bytes: Buffer }
  | { op: 'hold'; path: string };

/** Leaves out the edits that would change nothing. */
export function stepsOf(edits: readonly Edit[], files: FreshFiles): Step[] {
  return edits.flatMap((edit): Step[] => {
    const { path } = edit;
    if (edit.op === 'hold') return [edit];
    if (edit.op === 'append') return [appendStep(path, edit.text)];
    const { bytes: before, encoding } = files.original(path);
    const after = edit.op === 'write' ? readable(path, encode(edit.text, encoding)) : null;
    return sameBytes(before, after) ? [] : [{ op: 'replace', path, before, after }];
  });
}

/** No change may leave a file that swarmtop itself would refuse. */
function readable(path: string, bytes: Buffer): Buffer {
  try {
    if (bytes.length > LIMITS.fileBytes) throw new Error(`it would be over ${LIMITS.fileBytes / 2 ** 20} MB`);
    decode(bytes);
    return bytes;
  } catch (error) {
    throw new SwarmError(
      'failed',
      `${path} could not be read after this change: ${causeOf(error)}. Nothing was written.`,
    );
  }
}

export const sameBytes = (a: Buffer | null, b: Buffer | null): boolean => (a && b ? a.equals(b) : a === b);

function appendStep(path: string, text: string): Step {
  try {
    const end = readPage(path, undefined, 4096);
    const eol = lineEndOf(end?.text ?? '');
    const opening = end?.text && !end.text.endsWith('\n') ? eol : '';
    if (text.includes('\0')) throw new ParseError(null, 'the text to add holds a zero byte');
    const bytes = encode(opening + text.replace(/\r?\n/g, eol), { ...(end?.encoding ?? UTF8), mark: false });
    return { op: 'append', path, offset: tryStat(path)?.size ?? 0, bytes };
  } catch (error) {
    throw new UnreadableFile(path, error);
  }
}
