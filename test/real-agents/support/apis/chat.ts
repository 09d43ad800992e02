import type { ToolCall } from '../turns.ts';
import { type Body, type ContentTurn, type ModelApi, newId, sendEvents, sendJson } from './api.ts';

const USAGE = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };

const textOf = (content: Body): string =>
  typeof content === 'string' ? content : (content ?? []).map((part: Body) => part.text).join('\n');

/** The Chat Completions API, which most programs speak. `callsFor` words a turn in one program's tools. */
export const chatApi = (callsFor: (turn: ContentTurn, repository: string) => ToolCall[]): ModelApi => ({
  isConversation: ({ body }) => body.tools?.length > 0,

  inputsOf: ({ body }) =>
    body.messages
      .filter(({ role }: Body) => role === 'user' || role === 'tool')
      .map(({ content }: Body) => textOf(content)),

  translate: (turn, _request, repository) => ({ calls: callsFor(turn, repository) }),

  send(response, reply, { body }) {
    const calls = ('calls' in reply ? reply.calls : []).map(({ name, input }, index) => ({
      index,
      id: newId('call'),
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    const message = { role: 'assistant', ...('text' in reply ? { content: reply.text } : { tool_calls: calls }) };
    const finish_reason = 'text' in reply ? 'stop' : 'tool_calls';
    const common = { id: newId('chat'), created: 1, model: body.model };
    if (!body.stream)
      return sendJson(response, 200, { ...common, choices: [{ index: 0, message, finish_reason }], usage: USAGE });
    const chunk = { ...common, object: 'chat.completion.chunk' };
    sendEvents(response, [
      { ...chunk, choices: [{ index: 0, delta: message }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage: USAGE },
    ]);
  },

  sendAside(response, request) {
    if (!request.body.messages) return sendJson(response, 404, {});
    this.send(response, { text: 'Scripted work' }, request);
  },

  sendError: (response, message) => sendJson(response, 400, { error: { message } }),
  sendLimit: (response) => sendJson(response, 429, { error: { message: 'Rate limit reached' } }),
});
