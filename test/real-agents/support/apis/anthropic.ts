import { resolve } from 'node:path';
import { callTool } from '../turns.ts';
import { type Body, describeQuestion, type ModelApi, newId, type Reply, sendEvents, sendJson } from './api.ts';

const USAGE = { input_tokens: 100, output_tokens: 10 };

function textsOf(content: Body): string[] {
  if (typeof content === 'string') return [content];
  return (content ?? []).flatMap((block: Body) => textsOf(block.text ?? block.content));
}

/** Claude Code shows the plan that is in its plan file, whose path it tells the model. */
function planFileOf(body: Body): string {
  const path = JSON.stringify(body)
    .match(/\/[^\s"`]*\/plans\/[\w-]+\.md/g)
    ?.at(-1);
  if (!path) throw new Error('Claude Code named no plan file. Start it with planMode: true.');
  return path;
}

function blocksOf(reply: Reply) {
  if ('text' in reply) return [{ start: { type: 'text', text: '' }, delta: { type: 'text_delta', text: reply.text } }];
  return reply.calls.map(({ name, input }) => ({
    start: { type: 'tool_use', id: newId('toolu'), name, input: {} },
    delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  }));
}

/** The Messages API, as Claude Code uses it. */
export const anthropic: ModelApi = {
  isConversation: ({ path, body }) => path.endsWith('/v1/messages') && body.tools?.length > 0,

  inputsOf: ({ body }) =>
    body.messages.filter(({ role }: Body) => role !== 'assistant').flatMap(({ content }: Body) => textsOf(content)),

  translate(turn, { body }, repository) {
    switch (turn.kind) {
      case 'run':
        return { calls: turn.commands.map((command) => ({ name: 'Bash', input: { command, description: 'Run it' } })) };
      case 'write':
        return {
          calls: [{ name: 'Write', input: { file_path: resolve(repository, turn.path), content: turn.content } }],
        };
      case 'ask': {
        const questions = turn.questions.map((question, index) => ({
          ...describeQuestion(question, index),
          multiSelect: question.multiSelect ?? false,
        }));
        return { calls: [{ name: 'AskUserQuestion', input: { questions } }] };
      }
      case 'plan':
        return {
          calls: [{ name: 'Write', input: { file_path: planFileOf(body), content: turn.text } }],
          followUp: callTool('ExitPlanMode', {}),
        };
    }
  },

  send(response, reply, { body }) {
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model: body.model, usage: USAGE };
    sendEvents(response, [
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      ...blocksOf(reply).flatMap(({ start, delta }, index) => [
        { type: 'content_block_start', index, content_block: start },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: 'text' in reply ? 'end_turn' : 'tool_use' }, usage: USAGE },
      { type: 'message_stop' },
    ]);
  },

  sendAside(response, request) {
    if (request.body.stream) return this.send(response, { text: 'Scripted work' }, request);
    const content = [{ type: 'text', text: 'Scripted work' }];
    const message = { id: newId('msg'), type: 'message', role: 'assistant', content, stop_reason: 'end_turn' };
    sendJson(response, 200, { ...message, model: request.body.model, usage: USAGE, input_tokens: USAGE.input_tokens });
  },

  sendError: (response, message) =>
    sendJson(response, 400, { type: 'error', error: { type: 'invalid_request_error', message } }),

  sendLimit: (response) =>
    sendJson(
      response,
      429,
      { type: 'error', error: { type: 'rate_limit_error', message: 'You have reached your usage limit.' } },
      { 'x-should-retry': 'false' },
    ),
};
