/** One agent's inbox file. */
import { basename } from 'node:path';
import { parseJson } from '../../files/json.ts';
import { ParseError } from '../../model/errors.ts';
import { isRecord, textOf } from '../../model/json-value.ts';
import { LIMITS } from '../../model/limits.ts';
import { oneLine, shorten } from '../../model/text.ts';
import { parseTime } from '../../model/time.ts';
import { nameOf } from './team-files.ts';

export interface Letter {
  /** Its place in the file, from 1. */
  number: number;
  from: string;
  to: string;
  /** `message`, or the type of the JSON in its text. */
  type: string;
  summary: string;
  body: string;
  sentMs: number | null;
  isRead: boolean;
  /** What ties an answer to its request. */
  request: string | null;
  /** It tells that its sender has stopped for good. */
  isFarewell: boolean;
  path: string;
}

export interface Mailbox {
  letters: Letter[];
  /** The places of the entries that are not messages. */
  unreadable: number[];
}

export const IDLE = 'idle_notification';
const FAREWELLS = ['shutdown_approved', 'teammate_terminated'];

export function parseMailbox(text: string, path: string): Mailbox {
  const entries = text.trim() === '' ? [] : parseJson(text);
  if (!Array.isArray(entries)) throw new ParseError(1, 'it does not hold a list of messages');
  if (entries.length > LIMITS.entries) throw new ParseError(null, `it holds more than ${LIMITS.entries} messages`);
  const to = basename(path, '.json');
  const mailbox: Mailbox = { letters: [], unreadable: [] };
  for (const [index, entry] of entries.entries()) {
    const content = isRecord(entry) ? (entry.text ?? entry.content ?? entry.summary) : undefined;
    if (!isRecord(entry) || content === undefined) mailbox.unreadable.push(index + 1);
    else mailbox.letters.push({ number: index + 1, to, path, ...letterOf(entry, content) });
  }
  return mailbox;
}

function letterOf(entry: Record<string, unknown>, content: unknown): Omit<Letter, 'number' | 'to' | 'path'> {
  const text = textOf(content) ?? '';
  const inner = isRecord(content) ? content : protocolIn(text);
  const type = textOf(inner.type) ?? 'message';
  const first = (...keys: string[]) => keys.map((key) => textOf(inner[key])).find((value) => value !== null);
  const said = first('planContent', 'plan', 'description', 'feedback', 'reason', 'content', 'message');
  const body = type === 'message' ? text : (said ?? text);
  const gist = type === 'message' ? text : [first('subject', 'tool_name'), said].filter(Boolean).join(': ');
  const headline = type === 'plan_approval_request' ? titleOf(gist) : gist.replace(/^#+ /, '');
  const summary = textOf(entry.summary) ?? (headline || type.replaceAll('_', ' '));
  return {
    from: nameOf(entry.from ?? inner.from) ?? 'unknown',
    type,
    summary: shorten(oneLine(summary.slice(0, 1000)), 200),
    body,
    sentMs: parseTime(entry.timestamp ?? inner.timestamp),
    isRead: entry.read === true || entry.read === 'true',
    request: first('requestId', 'request_id') ?? null,
    isFarewell:
      FAREWELLS.includes(type) || (type === 'shutdown_response' && (inner.approve ?? inner.approved) === true),
  };
}

/** A plan is a whole document. It goes by its first heading, or else its first line. */
function titleOf(markdown: string): string {
  const prose = markdown.split(/^(?:```|~~~)/m, 1)[0] ?? '';
  return /^#{1,6} +(\S.*)/m.exec(prose)?.[1] ?? /\S.*/.exec(prose)?.[0] ?? markdown;
}

function protocolIn(text: string): Record<string, unknown> {
  try {
    return text.startsWith('{') ? JSON.parse(text) : {};
  } catch {
    return {};
  }
}
