/** Messages in words, for commands' output and for prompts. */
import type { Message } from '../../model/snapshot.ts';
import { shorten } from '../../model/text.ts';

export type MessageSummary = Pick<Message, 'id' | 'from' | 'to' | 'type' | 'summary'>;

export function describeMessage({ id, from, to, type, summary, fields, body }: Message, withDetail = false): string {
  const rest = Object.entries(fields).map(([key, value]) => `  ${key}: ${value}`);
  const detail = withDetail && body !== '' ? ['', body.trimEnd()] : [];
  return [`${id}  ${from} → ${to}  ${type}`, `  ${summary}`, ...rest, ...detail].join('\n');
}

export const quoteMessage = ({ id, from, summary }: MessageSummary): string =>
  `${id} from ${from}: "${shorten(summary, 200)}"`;

/** One indented line for each message, to follow a sentence. */
export const listMessages = (messages: readonly MessageSummary[]): string =>
  messages
    .map(({ id, from, to, type, summary }) => `\n  ${id}  ${from} → ${to}  ${type}  ${shorten(summary, 60)}`)
    .join('');
