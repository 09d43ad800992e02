import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Question, ToolCall, Turn } from '../turns.ts';

/** A request's JSON body. Each API reads the parts that it knows. */
// biome-ignore lint/suspicious/noExplicitAny: the bodies are other programs' formats, read loosely by a test double
export type Body = any;

export interface ModelRequest {
  path: string;
  body: Body;
}

/** A turn in the terms of one API. `followUp` is a further turn that it needs, which the model plays next. */
export type Reply = { text: string } | { calls: ToolCall[]; followUp?: Turn };

/** The turns that have content, which each API words in its own way. */
export type ContentTurn = Extract<Turn, { kind: 'run' | 'write' | 'ask' | 'plan' }>;

/** One vendor's wire format, and the names of its program's tools. */
export interface ModelApi {
  /** Whether the request belongs to the conversation. Programs also ask for titles, summaries and token counts. */
  isConversation(request: ModelRequest): boolean;
  /** What the user and the tools have told the model in this conversation so far. */
  inputsOf(request: ModelRequest): string[];
  translate(turn: ContentTurn, request: ModelRequest, repository: string): Reply;
  send(response: ServerResponse, reply: Reply, request: ModelRequest): void;
  /** Answers a request that is not part of the conversation. */
  sendAside(response: ServerResponse, request: ModelRequest): void;
  sendError(response: ServerResponse, message: string): void;
  sendLimit(response: ServerResponse): void;
}

export const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '')}`;

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** Sends server-sent events. An event with a `type` is also named by it. */
export function sendEvents(response: ServerResponse, events: Body[]) {
  const lines = events.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
  );
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(lines.join(''));
}

/** The fields that all three programs' question tools share. */
export const describeQuestion = ({ question, header, options }: Question, index: number) => ({
  question,
  header: header ?? `Topic ${index + 1}`,
  options: options.map((label) => ({ label, description: `Choose ${label}` })),
});
