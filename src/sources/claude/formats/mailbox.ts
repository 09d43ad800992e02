/** `teams/<team>/inboxes/<name>.json`: one agent's messages. A message's text may itself be JSON with a `type`. */
import { basename } from 'node:path';
import { parseJson } from '../../../files/json.ts';
import { ParseError } from '../../../model/errors.ts';
import { isRecord, textOf } from '../../../model/json-value.ts';
import { LIMITS } from '../../../model/limits.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import { parseTime } from '../../../model/time.ts';
import { describeToolCall, planRequest, type ToolRequest } from '../../shared/requests/tool-use.ts';
import { nameOf } from './values.ts';

export type RequestKind = 'plan' | 'permission' | 'sandbox';

/** What a message says about the agents' state. `id` ties an answer to its request. */
export type MailMeaning =
  | { is: 'request'; kind: RequestKind; id: string | null; request: ToolRequest }
  | { is: 'answer'; kind: RequestKind; id: string | null }
  | { is: 'idle' }
  | { is: 'failed'; reason: string | null }
  | { is: 'shut-down' }
  | { is: 'other' };

export interface Mail {
  /** Its place in the file, from 1. */
  number: number;
  /** The current release gives each message an id, and removes it from the file once it is delivered. */
  id: string | null;
  from: string;
  to: string;
  /** `message`, or the type of the JSON in its text. */
  type: string;
  meaning: MailMeaning;
  summary: string;
  body: string;
  sentMs: number | null;
  isRead: boolean;
  path: string;
}

export interface Mailbox {
  messages: Mail[];
  /** The places of the entries that are not messages. */
  unreadable: number[];
}

type Fields = Record<string, unknown>;

export function parseMailbox(text: string, path: string): Mailbox {
  const entries = text.trim() === '' ? [] : parseJson(text);
  if (!Array.isArray(entries)) throw new ParseError(1, 'it does not hold a list of messages');
  if (entries.length > LIMITS.entries) throw new ParseError(null, `it holds more than ${LIMITS.entries} messages`);
  const to = basename(path, '.json');
  const mailbox: Mailbox = { messages: [], unreadable: [] };
  for (const [index, entry] of entries.entries()) {
    const content = isRecord(entry) ? (entry.text ?? entry.content ?? entry.summary) : undefined;
    if (!isRecord(entry) || content === undefined) mailbox.unreadable.push(index + 1);
    else mailbox.messages.push({ number: index + 1, to, path, ...mailOf(entry, content) });
  }
  return mailbox;
}

function mailOf(entry: Fields, content: unknown): Omit<Mail, 'number' | 'to' | 'path'> {
  const text = textOf(content) ?? '';
  const fields = isRecord(content) ? content : fieldsIn(text);
  const type = textOf(fields.type) ?? 'message';
  const meaning = meaningOf(type, fields);
  const { headline, body } = type === 'message' ? { headline: text, body: text } : wordsOf(meaning, fields, text);
  const summary = textOf(entry.summary) ?? (headline.replace(/^#+ /, '') || type.replaceAll('_', ' '));
  return {
    id: textOf(entry.msg_id),
    from: nameOf(textOf(entry.from) ?? firstText(fields, 'from', 'agent_id', 'workerName')) ?? 'unknown',
    type,
    meaning,
    summary: shorten(oneLine(summary.slice(0, 1000)), 200),
    body,
    sentMs: parseTime(entry.timestamp ?? fields.timestamp),
    isRead: entry.read === true || entry.read === 'true',
  };
}

function meaningOf(type: string, fields: Fields): MailMeaning {
  const id = firstText(fields, 'requestId', 'request_id');
  switch (type) {
    case 'plan_approval_request':
      return { is: 'request', kind: 'plan', id, request: planRequest(proseIn(fields) ?? '') };
    case 'permission_request':
      return { is: 'request', kind: 'permission', id, request: permissionRequest(fields) };
    case 'sandbox_permission_request':
      return { is: 'request', kind: 'sandbox', id, request: sandboxRequest(fields) };
    case 'plan_approval_response':
      return { is: 'answer', kind: 'plan', id };
    case 'permission_response':
      return { is: 'answer', kind: 'permission', id };
    case 'sandbox_permission_response':
      return { is: 'answer', kind: 'sandbox', id };
    case 'idle_notification':
      if (fields.idleReason !== 'failed' && fields.completedStatus !== 'failed') return { is: 'idle' };
      return { is: 'failed', reason: textOf(fields.failureReason) };
    case 'shutdown_approved':
    case 'teammate_terminated':
      return { is: 'shut-down' };
    case 'shutdown_response':
      return (fields.approve ?? fields.approved) === true ? { is: 'shut-down' } : { is: 'other' };
    default:
      return { is: 'other' };
  }
}

function permissionRequest(fields: Fields): ToolRequest {
  const request = describeToolCall(firstText(fields, 'tool_name', 'toolName') ?? 'a tool', fields.input);
  const description = textOf(fields.description);
  if (request.type !== 'other' || description === null) return request;
  return { ...request, text: `${description}\n${request.text}` };
}

function sandboxRequest({ hostPattern, host }: Fields): ToolRequest {
  const named = textOf(isRecord(hostPattern) ? hostPattern.host : (hostPattern ?? host)) ?? 'a host that is not named';
  return {
    type: 'other',
    summary: shorten(oneLine(`Connect to ${named}`), 200),
    text: `Connect to ${named}, which its sandbox does not allow.`,
  };
}

function wordsOf(meaning: MailMeaning, fields: Fields, text: string): { headline: string; body: string } {
  if (meaning.is === 'request') return { headline: meaning.request.summary, body: markdownOf(meaning.request, fields) };
  if (meaning.is === 'failed') {
    const reason = meaning.reason ?? 'No reason was given.';
    return { headline: `Failed: ${reason}`, body: reason };
  }
  const prose = proseIn(fields);
  return {
    headline: [firstText(fields, 'subject', 'tool_name'), prose].filter(Boolean).join(': '),
    body: prose ?? text,
  };
}

/** A plan is Markdown already. Any other request is indented as code, so that it shows exactly as it is. */
function markdownOf({ type, text }: ToolRequest, fields: Fields): string {
  if (type === 'plan') return text;
  const code = text.replace(/^/gm, '    ');
  const description = type === 'other' ? null : textOf(fields.description);
  return description === null ? code : `${code}\n\nThe agent says: ${oneLine(description)}`;
}

const proseIn = (fields: Fields) =>
  firstText(fields, 'planContent', 'plan', 'description', 'feedback', 'reason', 'content', 'message');

const firstText = (fields: Fields, ...keys: string[]): string | null =>
  keys.map((key) => textOf(fields[key])).find((value) => value !== null) ?? null;

function fieldsIn(text: string): Fields {
  try {
    return text.startsWith('{') ? JSON.parse(text) : {};
  } catch {
    return {};
  }
}
