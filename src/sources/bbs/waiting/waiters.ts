/** Which messages someone is waiting on, and whether that waiter has heard of a change. */
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { FreshFiles } from '../../../files/fresh.ts';
import type { Delivery, Outcome } from '../../../model/action.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import type { Change, Edit, Plan } from '../../../model/plan.ts';
import {
  DeliveryListener,
  type LiveMark,
  type MarkFields,
  removeDeadMarks,
} from '../../shared/waiting/waiter-marks.ts';
import type { Job } from '../../system.ts';
import type { MessageContent } from '../formats/board.ts';

/** Ids are used again after a deletion, so a question is known by its content. */
export const contentKey = ({ from, to, type, summary }: MessageContent): string =>
  fingerprint([from, to, type, summary]);

export const waitersFor = <Mark extends MarkFields>(
  marks: readonly Mark[],
  message: MessageContent & { id: string },
): Mark[] => marks.filter(({ key, id }) => key === contentKey(message) && (id === null || id === message.id));

/** A change that a waiter is there to hear cannot be taken back. */
export const WAITER_UNDO_REFUSAL = 'the role that waited may have had its answer';

/** A deletion leaves no trace on the board, so this empty file is the record that a question was closed on purpose. */
export const closingPath = (folder: string, key: string): string => join(folder, `.swarmtop-closed-${key}`);

/** Adds to a change what tells these waiters that there will be no reply. */
export function closingWaits(
  change: Change,
  folder: string,
  waiting: readonly (LiveMark & { from: string })[],
  listener: DeliveryListener,
): Change {
  const [first] = waiting;
  if (!first) return change;
  listener.listenTo(waiting);
  const paths = new Set(waiting.map(({ key }) => closingPath(folder, key)));
  return {
    ...change,
    edits: [...[...paths].map((path): Edit => ({ op: 'write', path, text: '' })), ...change.edits],
    final: WAITER_UNDO_REFUSAL,
    tell: { agent: first.from, line: `${first.id ?? 'Your question'} was closed with no reply.` },
  };
}

const copySchema = z.lazy(() => z.object({ from: z.string(), to: z.string(), summary: z.string() }));

/** The waiters whose question has left the board with no reply, each with its copy of the question. */
export const strandedWaiters = (marks: readonly LiveMark[]) =>
  marks.flatMap((mark) => {
    const copy = mark.told ? undefined : copySchema.safeParse(mark.missing).data;
    return copy && mark.id !== null ? { ...mark, ...copy, id: mark.id } : [];
  });

/** Commits a change. It counts as told only once a waiter that the plan gave to `listener` has printed it. */
export async function commitAndTell(
  job: Pick<Job, 'commit' | 'signal' | 'dryRun' | 'view'>,
  plan: (files: FreshFiles, listener: DeliveryListener) => Plan,
): Promise<Outcome & { change: Change }> {
  const listener = new DeliveryListener();
  const deliver = async ({ tell }: Change): Promise<Delivery> => {
    if (!listener.hasWaiters) return { told: false, note: 'a role reads the board only when asked to' };
    return (await listener.wasTold(job.signal))
      ? { told: true, note: `${tell?.agent} was waiting for it` }
      : { told: false, note: 'its waiter did not print it; the same `bbs add --wait` gets it' };
  };
  const committing = job.commit((files) => plan(files, listener), deliver);
  const close = () => listener.close();
  committing.then(({ delivery }) => delivery).then(close, close);
  const outcome = await committing;
  if (!job.dryRun) removeDeadMarks(job.view().source.path);
  return outcome;
}
