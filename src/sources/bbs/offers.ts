import { listInput, type Offer, type Selection } from '../../model/action.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import type { Message, View } from '../../model/snapshot.ts';
import { plural, shorten } from '../../model/text.ts';
import { OWNER } from '../../model/vocabulary.ts';
import { BOARD_FOLDER, MOST } from './rules.ts';

type Listed = Pick<Message, 'id' | 'from' | 'to' | 'type' | 'summary'>;

const listOf = (messages: readonly Listed[]): string =>
  messages
    .map(({ id, from, to, type, summary }) => `\n  ${id}  ${from} → ${to}  ${type}  ${shorten(summary, 60)}`)
    .join('');

/** Names a set of messages, so that a clear deletes only what was confirmed. */
export const sealOf = (messages: readonly Listed[]): string =>
  fingerprint(messages.map(({ id, summary }) => [id, summary]));

export const fullBoard = (messages: readonly Listed[]): string =>
  `The board is full: it takes ${MOST.messages} messages. Handle or answer one first.${listOf(messages)}`;

export const notEmpty = (messages: readonly Listed[]): string =>
  `The board still holds ${plural(messages.length, 'message')}. Handle or clear them first.${listOf(messages)}`;

export function offer(action: string, { view, message, inputs = {} }: Selection): Offer {
  const { messages } = view;
  switch (action) {
    case 'reply':
    case 'handled':
    case 'bbs-show':
      return message ? messageOffer(action, message) : { refusal: 'No message is selected' };
    case 'post':
      if (messages.length >= MOST.messages) return { refusal: `The board is full: it takes ${MOST.messages} messages` };
      return {
        effect: `Put a message on the board of ${view.source.name}.`,
        preset: { from: OWNER, to: 'all', type: 'decision', overflow: true },
      };
    case 'clear':
      return {
        effect: `Delete ${plural(messages.length, 'message')} from the board; the history stays.${listOf(messages)}`,
        preset: { seen: sealOf(messages) },
      };
    case 'archive':
      return messages.length > 0
        ? { refusal: notEmpty(messages) }
        : archiveOffer(view, inputs['keep-details'] === true);
    case 'bbs-list':
      return { effect: 'Show the messages for one role, or all of them.' };
    case 'bbs-history':
      return { effect: 'Show the summaries of archived work.' };
    case 'bbs-init':
      return { refusal: `${view.source.name} has a board already` };
    default:
      return { refusal: `The board has no ${action}` };
  }
}

function messageOffer(action: string, { id, from, summary }: Message): Offer {
  const named = `${id} from ${from}: "${shorten(summary, 200)}"`;
  if (action === 'bbs-show') return { effect: `Show ${id} with its detail file.` };
  if (action === 'handled') return { effect: `Delete ${named}, with no reply.` };
  return { effect: `Answer ${named}. Your reply takes its place.`, preset: { overflow: true } };
}

function archiveOffer({ source }: View, keep: boolean): Offer {
  const topics = keep ? [] : listInput({ topics: source.details.topics as string[] }, 'topics');
  const files = topics.map((name) => `\n  ${BOARD_FOLDER}/${name}`).join('');
  const deletion =
    topics.length === 0 ? 'No file is deleted.' : `Delete ${plural(topics.length, 'topic file')}:${files}`;
  return {
    effect: `Add a line to the history, which keeps the newest ${MOST.history}. ${deletion}`,
    preset: { topics },
  };
}
