import { newInboxItem } from '../../model/records.ts';
import type { InboxItem, Message } from '../../model/snapshot.ts';
import { shorten } from '../../model/text.ts';
import { editedItem } from '../shared/waiting/pass-on.ts';
import type { LiveMark } from '../shared/waiting/waiter-marks.ts';
import { includesOwner } from './roles.ts';
import { BOARD_LIMITS } from './rules.ts';
import { contentKey, strandedWaiters, waitersFor } from './waiting/waiters.ts';

const NEEDS_NO_ANSWER = new Set(['handoff', 'verify', 'reply', 'answer', 'info', 'note']);

export function inboxOf(
  source: string,
  path: string,
  messages: readonly Message[],
  waiters: readonly LiveMark[],
  ownerNames: readonly string[],
): InboxItem[] {
  const answered = new Set(messages.map(({ fields }) => fields.reply_to));
  const items = messages
    .filter(({ to }) => includesOwner(to, ownerNames))
    .map((one) => messageItem(one, answered.has(one.id), waitersFor(waiters, one).length > 0));
  items.push(...strandedItems(source, path, messages, waiters));
  return messages.length < BOARD_LIMITS.messages ? items : [...items, fullItem(source, path, messages)];
}

/** Another message may have the question's id by now, so its content is part of the item's name. */
export const strandedSubject = ({ id, key }: LiveMark): string => `${id}-${key.slice(-4)}`;

function strandedItems(source: string, path: string, messages: readonly Message[], marks: readonly LiveMark[]) {
  const stranded = strandedWaiters(marks).filter(({ key }) => !messages.some((one) => contentKey(one) === key));
  return [...new Map(stranded.map((mark) => [strandedSubject(mark), mark]))].map(
    ([subject, { id, from, to, summary }]) =>
      editedItem(
        source,
        { subject, subjectType: 'source', title: summary, agent: from, since: null, path },
        {
          waiter: from,
          change: `${id} to ${to}, "${shorten(summary, 200)}", was deleted or reworded`,
          answer: 'that there is no reply',
        },
      ),
  );
}

function messageItem(message: Message, isAnswered: boolean, awaited: boolean): InboxItem {
  const { source, id, from, type, summary, fields, sentAt, path, body } = message;
  const kind = /^\p{L}{1,12}$/u.test(type) ? type.toLowerCase() : 'message';
  const reply = `your answer takes its place, addressed to ${from}`;
  const advice =
    isAnswered || NEEDS_NO_ANSWER.has(kind)
      ? { handled: isAnswered ? 'it has been answered already' : 'it asks for no answer', reply }
      : { reply, handled: 'delete it with no answer' };
  const need = fields.need ? ` Needs: ${fields.need}` : '';
  return newInboxItem(source, {
    tier: 1,
    kind,
    subject: id,
    subjectType: 'message',
    title: summary || id,
    why: `${from} ${kind === 'question' ? 'asks you' : 'writes to you'}: ${summary}${need}`,
    agent: from,
    awaited,
    options: Object.keys(advice),
    advice,
    since: sentAt,
    path,
    body,
  });
}

function fullItem(source: string, path: string, messages: readonly Message[]): InboxItem {
  return newInboxItem(source, {
    tier: 2,
    kind: 'full',
    subject: 'board',
    subjectType: 'source',
    title: 'The board is full',
    why: `It holds ${messages.length} messages and takes ${BOARD_LIMITS.messages}. No role can post until one is handled.`,
    options: ['bbs-list', 'clear'],
    advice: { 'bbs-list': 'see which have been handled', clear: 'delete them all' },
    path,
  });
}
