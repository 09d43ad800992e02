import { resolve } from 'node:path';
import { callTool } from '../turns.ts';
import { type Body, describeQuestion, type ModelApi, type Reply, sendEvents, sendJson } from './api.ts';

function responseOf(reply: Reply) {
  const parts =
    'text' in reply
      ? [{ text: reply.text }]
      : reply.calls.map(({ name, input }) => ({ functionCall: { name, args: input } }));
  return {
    candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
  };
}

/** The Gemini API, as Gemini CLI uses it. */
export const google: ModelApi = {
  isConversation: ({ path }) => path.endsWith(':streamGenerateContent'),

  inputsOf: ({ body }) =>
    body.contents
      .filter(({ role }: Body) => role === 'user')
      .flatMap(({ parts }: Body) => parts)
      .map((part: Body) => part.text ?? JSON.stringify(part.functionResponse?.response)),

  translate(turn, _request, repository) {
    switch (turn.kind) {
      case 'run':
        return { calls: turn.commands.map((command) => ({ name: 'run_shell_command', input: { command } })) };
      case 'write':
        return {
          calls: [{ name: 'write_file', input: { file_path: resolve(repository, turn.path), content: turn.content } }],
        };
      case 'ask': {
        const questions = turn.questions.map((question, index) => ({
          ...describeQuestion(question, index),
          type: 'choice',
          multiSelect: question.multiSelect ?? false,
        }));
        return { calls: [{ name: 'ask_user', input: { questions } }] };
      }
      case 'plan':
        // In plan mode, a relative path is in Gemini CLI's own plans folder.
        return {
          calls: [{ name: 'write_file', input: { file_path: 'plan.md', content: turn.text } }],
          followUp: callTool('exit_plan_mode', { plan_filename: 'plan.md' }),
        };
    }
  },

  send: (response, reply) => sendEvents(response, [responseOf(reply)]),

  sendAside(response) {
    const text = JSON.stringify({ reasoning: 'Scripted', next_speaker: 'user' });
    sendJson(response, 200, { ...responseOf({ text }), totalTokens: 100 });
  },

  sendError: (response, message) =>
    sendJson(response, 400, { error: { code: 400, status: 'INVALID_ARGUMENT', message } }),

  sendLimit(response) {
    const violations = [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }];
    const details = [{ '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations }];
    const message = 'You exceeded your current quota.';
    sendJson(response, 429, { error: { code: 429, status: 'RESOURCE_EXHAUSTED', message, details } });
  },
};
