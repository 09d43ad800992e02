import { type Body, describeQuestion, type ModelApi, newId, type Reply, sendEvents, sendJson } from './api.ts';

const USAGE = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };

function textsOf(content: Body): string[] {
  if (typeof content === 'string') return [content];
  return (content ?? []).flatMap((part: Body) => textsOf(part.text));
}

function patchThatAdds(path: string, content: string): string {
  const lines = content.replace(/\n$/, '').split('\n');
  return ['*** Begin Patch', `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), '*** End Patch\n'].join('\n');
}

/** An MCP server's tool, `mcp__SERVER__TOOL`, is called by its own name in its server's namespace. */
function named(full: string) {
  const [, namespace, name = full] = /^(mcp__.+?)__(.+)$/.exec(full) ?? [];
  return { namespace, name };
}

/** A tool whose input is a string, such as `apply_patch`, is a "custom" tool in this API. */
function itemsOf(reply: Reply) {
  if ('text' in reply) {
    return [
      { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text: reply.text }] },
    ];
  }
  return reply.calls.map(({ name, input }) =>
    typeof input === 'string'
      ? { type: 'custom_tool_call', call_id: newId('call'), name, input }
      : { type: 'function_call', call_id: newId('call'), ...named(name), arguments: JSON.stringify(input) },
  );
}

/** The Responses API, as Codex uses it. */
export const openai: ModelApi = {
  isConversation: ({ path, body }) => path.endsWith('/responses') && !body.text?.format,

  inputsOf: ({ body }) =>
    body.input
      .filter((item: Body) => item.role === 'user' || item.output !== undefined)
      .flatMap((item: Body) => textsOf(item.output ?? item.content)),

  translate(turn) {
    switch (turn.kind) {
      case 'run': {
        const escalated = { sandbox_permissions: 'require_escalated', justification: 'May I run it?' };
        return { calls: turn.commands.map((cmd) => ({ name: 'exec_command', input: { cmd, ...escalated } })) };
      }
      case 'write':
        return { calls: [{ name: 'apply_patch', input: patchThatAdds(turn.path, turn.content) }] };
      case 'ask': {
        const questions = turn.questions.map((question, index) => ({
          ...describeQuestion(question, index),
          id: `question_${index + 1}`,
        }));
        return { calls: [{ name: 'request_user_input', input: { questions } }] };
      }
      case 'plan':
        return { text: `<proposed_plan>\n${turn.text}\n</proposed_plan>` };
    }
  },

  send(response, reply) {
    const id = newId('resp');
    sendEvents(response, [
      { type: 'response.created', response: { id } },
      ...itemsOf(reply).map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id, usage: USAGE } },
    ]);
  },

  sendAside(response, request) {
    if (!request.path.endsWith('/responses')) return sendJson(response, 404, {});
    this.send(response, { text: JSON.stringify({ title: 'Scripted work' }) }, request);
  },

  sendError: (response, message) => sendJson(response, 400, { error: { type: 'invalid_request_error', message } }),

  sendLimit: (response) =>
    sendJson(response, 429, {
      error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at: Math.round(Date.now() / 1000) + 3600 },
    }),
};
