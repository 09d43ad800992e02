/** What a waiter leaves in its user's state folder, so that the same command can take the question up again. */
import { readBytes } from '../../../files/read-bytes.ts';
import { tryRemove, writePrivately } from '../../../files/write-file.ts';
import { isRecord } from '../../../model/json-value.ts';
import { LIMITS } from '../../../model/limits.ts';

export interface QuestionNote {
  id: string;
  /** The git stashes that there were when it was asked. A newer one may hold the question. */
  stashes?: string[];
  /** Whatever else its source needs. */
  details?: unknown;
}

export function readNote(path: string): QuestionNote | null {
  try {
    const note: unknown = JSON.parse(readBytes(path, LIMITS.smallFileBytes)?.toString() ?? '');
    if (!isRecord(note) || typeof note.id !== 'string') return null;
    const stashes = Array.isArray(note.stashes) ? note.stashes.map(String) : undefined;
    return { id: note.id, stashes, details: note.details };
  } catch {
    return null;
  }
}

export function writeNote(path: string, note: QuestionNote | null): void {
  try {
    if (note) writePrivately(path, JSON.stringify({ version: 1, ...note }));
    else tryRemove(path);
  } catch {
    // The note only serves a later run, so a state folder that cannot be written must not end this one.
  }
}
