/** The lines of a Claude Code transcript, with only the fields that swarmtop reads. */
import { randomUUID } from 'node:crypto';

const USAGE = { input_tokens: 40, cache_read_input_tokens: 60, output_tokens: 10 };

const response = (block, stop_reason) => ({
  type: 'assistant',
  uuid: randomUUID(),
  message: { id: randomUUID(), model: 'claude-opus-5-6', usage: USAGE, content: [block], stop_reason },
});
const call = (id, name, input) => response({ type: 'tool_use', id, name, input }, 'tool_use');

export const claudeLines = {
  prompt: (content, promptSource = 'typed') => ({
    type: 'user',
    uuid: randomUUID(),
    promptSource,
    message: { content },
  }),
  call,
  bash: (id, command) => call(id, 'Bash', { command }),
  result: (id, content = '') => ({
    type: 'user',
    message: { content: [{ type: 'tool_result', tool_use_id: id, content }] },
  }),
  answer: (text) => response({ type: 'text', text }, 'end_turn'),
  end: { type: 'system', subtype: 'turn_duration' },
};

/** A string is written as it is. */
export const jsonLines = (...lines) =>
  lines.map((line) => (typeof line === 'string' ? line : `${JSON.stringify(line)}\n`)).join('');
