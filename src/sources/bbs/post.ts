/** Posting and deleting, with who hears of it. */
import type { FreshFiles } from '../../files/fresh.ts';
import type { Actor, Delivery } from '../../model/action.ts';
import { type Change, isRefusal, type Plan, refuse } from '../../model/plan.ts';
import { shorten } from '../../model/text.ts';
import { OWNER } from '../../model/vocabulary.ts';
import { deletionRefusal, replyRefusal } from './authority.ts';
import type { Draft } from './draft.ts';
import { type FreshBoard, freshBoard, planHandled, planPost } from './plans.ts';
import { BOARD_FOLDER } from './rules.ts';
import { findDetail } from './topics.ts';
import { liveWaiters, waitsFor } from './waiters.ts';

const HEARD = 'the role that waited has had its answer';

/** A change that a waiter hears cannot be taken back, which is also how this knows. */
export const deliver = async ({ final, tell }: Change): Promise<Delivery> =>
  final === HEARD
    ? { told: true, note: `${tell?.agent} was waiting for it` }
    : { told: false, note: 'a role reads the board only when asked to' };

export function post(board: FreshBoard, draft: Draft): Plan {
  const waiters = liveWaiters(board.folder);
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
  const isHeard = original !== undefined && waitsFor(waiters, original);
  if (!isHeard && draft.from !== OWNER) return change;
  const what = answers ? `the answer to ${answers}` : `a ${draft.type} from ${draft.from}`;
  const file = board.path.slice(board.folder.length + 1);
  const line = `Read ${change.subject} in ${BOARD_FOLDER}/${file}, ${what}: ${shorten(draft.summary, 200)}`;
  const agent = draft.to === 'all' ? null : draft.to;
  return { ...change, tell: { agent, line }, final: isHeard ? HEARD : undefined };
}

export function handled(files: FreshFiles, folder: string, id: string | null, actor: Actor): Plan {
  const board = freshBoard(files, folder);
  const posting = board.postings.find((candidate) => candidate.id === id);
  if (!posting) return refuse(`${id} is no longer on the board.`);
  const change = deletionRefusal(actor, posting) ?? planHandled(board, posting);
  if (isRefusal(change) || !waitsFor(liveWaiters(folder), posting)) return change;
  return { ...change, final: HEARD, tell: { agent: posting.from, line: `${id} was closed with no reply.` } };
}
