/** What two swarmtops say over ssh: one JSON value a line. Each end checks what the other sends. */
import type { Readable } from 'node:stream';
import * as z from 'zod';
import { isRecord } from '../../model/json-value.ts';
import { LIMITS } from '../../model/limits.ts';
import { snapshotSchema } from '../../model/snapshot.ts';

/** Both ends must have the same number, since an action runs under the far end's rules. An added field needs no new one. */
export const PROTOCOL = 2;
export const HEARTBEAT_MS = 10_000;
export const MAX_LINE_BYTES = 2 * LIMITS.fileBytes;

/** The id of a call. The host uses it as a file's name, so its characters are limited. */
const id = z.string().regex(/^[\w-]{1,64}$/);
const LATEST_MS = 2 ** 47;
const time = z.number().min(0).max(LATEST_MS);
const inputs = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).optional());

const requestSchema = z.object({
  /** `undo`, or an action's name. */
  action: z.string(),
  source: z.string().nullable(),
  target: z.string().nullable(),
  inputs,
  actor: z.object({
    name: z.string(),
    isOwner: z.boolean(),
    isCertain: z.boolean(),
    agentVariable: z.string().optional(),
    otherVariables: z.array(z.string()).optional(),
    through: z.string().optional(),
  }),
  row: z.object({ is: z.enum(['task', 'agent', 'message', 'item']), key: z.string() }).optional(),
  marked: z.array(z.string()).optional(),
  basis: z.string().optional(),
  confirmed: z.enum(['flag', 'terminal']).optional(),
  dryRun: z.boolean().optional(),
});

const helloSchema = z.object({
  type: z.literal('hello'),
  protocol: z.number(),
  /** The folders to read. They are not arguments of the ssh command, since no quoting suits every login shell. */
  folders: z.array(z.string()),
  /** Whether the host should also look where it does without `--dir`. */
  usual: z.boolean(),
  readOnly: z.boolean(),
  /**
   * Whether to keep sending snapshots. If not, one is sent, once the sources of the kinds in `fetch` are up to date.
   */
  live: z.boolean(),
  fetch: z.array(z.string()),
});

export const clientMessageSchema = z.discriminatedUnion('type', [
  helloSchema,
  z.object({ type: z.literal('perform'), id, request: requestSchema, canAsk: z.boolean() }),
  z.object({ type: z.literal('cancel'), id }),
  z.object({ type: z.literal('answer'), id, yes: z.boolean() }),
  /** Asks what became of an action whose reply was lost. */
  z.object({ type: z.literal('lookup'), id }),
]);

const outcomeSchema = z.object({
  summary: z.string(),
  json: z.unknown().optional(),
  data: z.record(z.string(), z.unknown()).optional(),
  text: z.string().optional(),
  markdown: z.literal(true).optional(),
  log: z.object({ earlier: inputs.nullable() }).optional(),
  diff: z.string().optional(),
  line: z.string().optional(),
  undoable: z.string().optional(),
  warnings: z.array(z.string()).optional(),
});

const doneSchema = z.object({ type: z.literal('done'), id, outcome: outcomeSchema, delivering: z.boolean() });
const errorSchema = z.object({
  type: z.literal('error'),
  id,
  code: z.enum(['failed', 'usage', 'refused', 'timeout']).catch('failed'),
  message: z.string(),
});
const deliverySchema = z.object({ type: z.literal('delivery'), id, told: z.boolean(), note: z.string() });

/** The messages that end an action, or tell whether its agent heard. */
export const replySchema = z.union([doneSchema, errorSchema, deliverySchema]);

const changeSchema = z.object({
  id: z.string(),
  at: time,
  actor: z.string(),
  through: z.string().optional(),
  action: z.string(),
  source: z.string(),
  place: z.string(),
  subject: z.string().nullable(),
  summary: z.string(),
  final: z.string().optional(),
  undoes: z.string().optional(),
});

export const serverMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready'), protocol: z.number(), now: time }),
  /** `changes` are the journal's entries that this connection has not yet been sent. */
  z.object({ type: z.literal('snapshot'), snapshot: snapshotSchema, changes: z.array(changeSchema) }),
  z.object({ type: z.literal('beat') }),
  z.object({ type: z.enum(['output', 'progress', 'event', 'ask']), id, text: z.string() }),
  doneSchema,
  errorSchema,
  deliverySchema,
]);

export type Hello = z.infer<typeof helloSchema>;
export type ClientMessage = z.infer<typeof clientMessageSchema>;
export type ServerMessage = z.infer<typeof serverMessageSchema>;
export type RemoteChange = z.infer<typeof changeSchema>;
export type Reply = z.infer<typeof replySchema>;

/** Gives `null` for a type of message that a later version has added. It throws the cause of any other fault. */
export function parseMessage<T>(schema: z.ZodType<T>, line: string): T | null {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new Error('a line that is not JSON');
  }
  checkSize(value, 0);
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  const hasNewType = issue?.code === 'invalid_union' && issue.path.join() === 'type';
  if (hasNewType && isRecord(value) && typeof value.type === 'string') return null;
  throw new Error(`a wrong ${issue?.path.join('.') || 'message'}: ${issue?.message}`);
}

function checkSize(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > LIMITS.jsonDepth) throw new Error(`JSON nested more than ${LIMITS.jsonDepth} deep`);
  const parts = Array.isArray(value) ? value : Object.values(value);
  if (parts.length > LIMITS.entries) throw new Error(`a list of more than ${LIMITS.entries} entries`);
  for (const part of parts) checkSize(part, depth + 1);
}

/** Splits a stream into lines. At a line that is too long it stops, so that a peer cannot use up the memory. */
export function readLines(stream: Readable, onLine: (line: string) => void, onTooLong: () => void): void {
  let parts: Buffer[] = [];
  let length = 0;
  stream.on('data', (chunk: Buffer) => {
    for (let start = 0; start < chunk.length && length <= MAX_LINE_BYTES; ) {
      const end = chunk.indexOf(10, start);
      const part = chunk.subarray(start, end === -1 ? undefined : end);
      parts.push(part);
      length += part.length;
      if (length > MAX_LINE_BYTES) onTooLong();
      if (end === -1 || length > MAX_LINE_BYTES) return;
      const line = Buffer.concat(parts).toString();
      parts = [];
      length = 0;
      start = end + 1;
      onLine(line);
    }
  });
}
