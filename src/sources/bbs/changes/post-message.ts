/** The plan that `add` and `reply` share: putting a message on the board, in the place of the one that it answers. */
import { join } from 'node:path';
import { LIMITS } from '../../../model/limits.ts';
import { type Edit, isRefusal, type Plan, refuse } from '../../../model/plan.ts';
import { shorten } from '../../../model/text.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { freeName } from '../../shared/free-name.ts';
import { type DeliveryListener, liveMarks } from '../../shared/waiting/waiter-marks.ts';
import { listMessages } from '../describe.ts';
import { editBlock, renderEntry } from '../formats/edit-board.ts';
import { backslashWarnings } from '../formats/escapes.ts';
import { replyRefusal } from '../permissions.ts';
import { BOARD_FOLDER, BOARD_LIMITS, OPTIONAL_FIELDS } from '../rules.ts';
import { findDetail } from '../topic-files.ts';
import { WAITER_UNDO_REFUSAL, waitersFor } from '../waiting/waiters.ts';
import type { Draft } from './draft.ts';
import { type FreshBoard, nestedMessageRefusal, writeBoard } from './fresh-board.ts';

/** One more than the day's highest number. What a reply answers counts too, so that it never takes that id. */
function nextId(date: string, used: readonly (string | undefined)[]): string {
  const prefix = `m-${date.replaceAll('-', '')}-`;
  const pattern = new RegExp(`${prefix}(\\d{1,15})`, 'gi');
  const numbers = [...used.join(' ').matchAll(pattern)].map((match) => Number(match[1]));
  return prefix + String(numbers.reduce((a, b) => Math.max(a, b), 0) + 1).padStart(2, '0');
}

/** `reserved` are ids that have left the board, but must not be used again. */
export function planPost(board: FreshBoard, draft: Draft, reserved: readonly string[] = []): Plan {
  const { postings } = board;
  const { from, to, type, summary, whole } = draft;
  const answers = draft.fields.reply_to;
  const original = postings.find(({ id }) => id === answers);
  if (!original && postings.length >= BOARD_LIMITS.messages) {
    return refuse(
      `The board is full: it takes ${BOARD_LIMITS.messages} messages. Handle or answer one first.${listMessages(postings)}`,
    );
  }
  const refusal = original && nestedMessageRefusal(board, original);
  if (refusal) return refusal;

  const used = postings.flatMap(({ id, fields }) => [id, fields.reply_to]);
  const id = nextId(draft.date, [...used, answers, ...reserved]);
  const fields = { ...draft.fields };
  const edits: Edit[] = [];
  if (whole !== null) {
    const name = `${freeName(id, (stem) => board.names.includes(`${stem}.md`))}.md`;
    fields.detail = `${BOARD_FOLDER}/${name}`;
    edits.push({ op: 'write', path: join(board.folder, name), text: `${whole}\n`, limit: LIMITS.smallFileBytes });
  }
  const optional = OPTIONAL_FIELDS.flatMap((key) => (fields[key] ? [[key, fields[key]] as const] : []));
  const entry = renderEntry([...Object.entries({ id, from, to, type, summary }), ...optional]);
  edits.push(writeBoard(board, editBlock(board.text, board.messageBlock, original ? [original] : [], entry)));

  const warnings = backslashWarnings([from, to, type, summary, ...Object.values(fields)]);
  if (answers && !original) warnings.push(`${answers} is not on the board, so nothing was replaced.`);
  const done = original ? `Answered ${original.id} from ${original.from} with ${id}` : `Posted ${id} to ${to}`;
  return {
    summary: whole === null ? done : `${done}; the whole text is in ${fields.detail}`,
    subject: id,
    data: { message: { id, from, to, type, summary, fields } },
    edits,
    warnings,
  };
}

/** Adds who may post it, and who should hear of it. */
export function planPostAndTell(
  board: FreshBoard,
  draft: Draft,
  listener: DeliveryListener,
  ownerNames: readonly string[],
  reserved: readonly string[] = [],
): Plan {
  const waiters = liveMarks(board.folder);
  const change = planPost(board, draft, [...reserved, ...waiters.flatMap(({ id }) => id ?? [])]);
  if (isRefusal(change)) return change;
  const { detail, reply_to: answers } = draft.fields;
  if (detail && findDetail(board.folder, detail).is === 'outside') {
    change.warnings?.push(`--detail is outside ${BOARD_FOLDER}/, so swarmtop will not show that file.`);
  }
  const original = board.postings.find(({ id }) => id === answers);
  const refusal = original && replyRefusal(draft.from, original, ownerNames);
  if (refusal) return refusal;
  // A waiter whose question has left the board still takes the owner's reply to its id.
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
  return { ...change, tell: { agent, line }, final: isHeard ? WAITER_UNDO_REFUSAL : undefined };
}
