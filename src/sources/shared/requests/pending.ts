/**
 * A pending question belongs to a process that is blocked until it gets an answer, such as `swarmtop ask` or a hook
 * of Claude Code. The two sides meet in a private folder of swarmtop's state, with no daemon between them:
 *
 * - `<id>.json` is the question. The waiting process writes it once, and removes it when it ends.
 * - `<id>.answer` settles the question. It can be created only once, by whoever answers first or by the waiting
 *   process when it gives up. After passing the answer on, the waiting process replaces it with a receipt.
 *
 * This file reads the questions. `pending-wait.ts` is the waiting side, and `pending-answer.ts` the answering side.
 */
import * as z from 'zod/mini';
import type { Reader } from '../../../files/reader.ts';
import { StateStore } from '../../../files/state-store.ts';
import { LIMITS } from '../../../model/limits.ts';
import { SECOND } from '../../../model/time.ts';
import { processState, type RecordedProcess } from '../../../programs/recorded-process.ts';

/** A waiting process touches its question this often, for readers outside its container, which cannot see it. */
export const HEARTBEAT_MS = 5 * SECOND;

const maybeText = z.nullable(z.string());

const questionSchema = z.lazy(() =>
  z.object({
    /** When it was asked, in milliseconds. */
    since: z.number(),
    waiter: z.object({ pid: z.int().check(z.positive()), start: maybeText, host: maybeText, namespace: maybeText }),
    /** What is asked. Its fields are the business of the folder's owner. */
    question: z.record(z.string(), z.unknown()),
  }),
);

export type PendingQuestion = z.infer<typeof questionSchema> & { id: string; folder: string };

/** A question can hold a whole file that an agent wants to write. */
export const questionsIn = (folder: string) => new StateStore(folder, questionSchema, LIMITS.fileBytes);

const settlementSchema = z.object({
  state: z.enum(['answered', 'delivered', 'withdrawn']),
  answer: z.optional(z.unknown()),
});

export const settlementsIn = (folder: string) => new StateStore(folder, settlementSchema, LIMITS.fileBytes, '.answer');

export const removeQuestion = ({ folder, id }: PendingQuestion): void => questionsIn(folder).remove(id);

/** The unanswered questions whose process still waits, oldest first. */
export function readPending(reader: Reader, folder: string): PendingQuestion[] {
  const questions = questionsIn(folder);
  const names = reader.list(folder).map(({ name }) => name);
  return names
    .flatMap((name) => /^([\w-]+)\.json$/.exec(name)?.[1] ?? [])
    .filter((id) => !names.includes(`${id}.answer`))
    .flatMap((id) => {
      const loaded = reader.file(questions.pathOf(id), questions.parse);
      return loaded?.value && isWaiting(loaded.value.waiter, loaded.modifiedMs) ? { id, folder, ...loaded.value } : [];
    })
    .sort((a, b) => a.since - b.since);
}

export function isWaiting(waiter: RecordedProcess, touchedMs: number): boolean {
  const state = processState(waiter);
  return state === 'unknown' ? Date.now() - touchedMs < 3 * HEARTBEAT_MS : state === 'running';
}
