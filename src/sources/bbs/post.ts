/** Posting and deleting, with who hears of it. */
import type { FreshFiles } from '../../files/fresh.ts';
import type { Actor, Delivery, Outcome } from '../../model/action.ts';
import { type Change, isRefusal, type Plan, refuse } from '../../model/plan.ts';
import { shorten } from '../../model/text.ts';
import { OWNER } from '../../model/vocabulary.ts';
import { DeliveryListener, liveMarks } from '../shared/waiting/waiter-marks.ts';
import type { Job } from '../system.ts';
import { deletionRefusal, replyRefusal } from './authority.ts';
import type { Draft } from './draft.ts';
import { type FreshBoard, freshBoard, planHandled, planPost } from './plans.ts';
import { BOARD_FOLDER } from './rules.ts';
import { findDetail } from './topics.ts';
import { waitersFor } from './waiters.ts';

/** A change that a waiter is there to hear cannot be taken back. */
const HEARD = 'the role that waited may have had its answer';

/** Commits a change. It counts as told only once a waiter that the plan gave to `listener` has printed it. */
export async function commitAndTell(
  job: Job,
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
  return committing;
}

export function post(board: FreshBoard, draft: Draft, listener: DeliveryListener): Plan {
  const waiters = liveMarks(board.folder);
  const reserved = waiters.flatMap(({ id }) => id ?? []);
  const change = planPost(board, draft, reserved);
  if (isRefusal(change)) return change;
  const { detail, reply_to: answers } = draft.fields;
  if (detail && findDetail(board.folder, detail).is === 'outside') {
    change.warnings?.push(`--detail is outside ${BOARD_FOLDER}/, so swarmtop will not show that file.`);
  }
  const original = board.postings.find(({ id }) => id === answers);
  const refusal = original && replyRefusal(draft.from, original);
  if (refusal) return refusal;
  // While git has displaced a question, its waiter still takes the owner's reply to its id.
  const waiting = original
    ? waitersFor(waiters, original)
    : waiters.filter(({ id }) => id === answers && draft.from === OWNER);
  listener.listenTo(waiting);
  const isHeard = waiting.length > 0;
  if (!isHeard && draft.from !== OWNER) return change;
  const what = answers ? `the answer to ${answers}` : `a ${draft.type} from ${draft.from}`;
  const file = board.path.slice(board.folder.length + 1);
  const line = `Read ${change.subject} in ${BOARD_FOLDER}/${file}, ${what}: ${shorten(draft.summary, 200)}`;
  const agent = draft.to === 'all' ? null : draft.to;
  return { ...change, tell: { agent, line }, final: isHeard ? HEARD : undefined };
}

export function handled(
  files: FreshFiles,
  folder: string,
  id: string | null,
  actor: Actor,
  listener: DeliveryListener,
): Plan {
  const board = freshBoard(files, folder);
  const posting = board.postings.find((candidate) => candidate.id === id);
  if (!posting) return refuse(`${id} is no longer on the board.`);
  const change = deletionRefusal(actor, posting) ?? planHandled(board, posting);
  const waiting = waitersFor(liveMarks(folder), posting);
  if (isRefusal(change) || waiting.length === 0) return change;
  listener.listenTo(waiting);
  return { ...change, final: HEARD, tell: { agent: posting.from, line: `${id} was closed with no reply.` } };
}
