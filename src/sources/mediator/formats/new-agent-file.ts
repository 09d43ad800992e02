import { oneLine } from '../../../model/text.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { yamlValue } from './edit-fields.ts';

/** The first two stand for the owner, and a file with one of the other names defines no agent. */
const RESERVED_NAMES = [OWNER, 'owner', 'index', 'readme'];

interface NewAgent {
  name: string;
  description?: string;
  program?: string;
  capabilities?: readonly string[];
  /** Globs of the files that it may write. */
  writes?: readonly string[];
}

/** Says why a name cannot be an agent's, which is also its file's. */
export function checkAgentName(name: string): string | null {
  if (RESERVED_NAMES.includes(name.toLowerCase())) return `"${name}" is reserved. Give the agent another name.`;
  if (/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,49}$/u.test(name)) return null;
  return `"${name}" cannot name an agent. Use up to 50 letters, digits, hyphens and underscores.`;
}

/** A definition that the agent team reads, and that Claude Code also loads as a subagent. */
export function newAgentFile({ name, description, program, capabilities = [], writes = [] }: NewAgent): string {
  const list = (values: readonly string[]) => `[${values.map((value) => yamlValue(oneLine(value))).join(', ')}]`;
  const fields = [
    `name: ${yamlValue(name)}`,
    `description: ${yamlValue(oneLine(description ?? `The team's ${name} agent`))}`,
    ...(program ? [`program: ${yamlValue(oneLine(program))}`] : []),
    ...(capabilities.length > 0 ? [`capabilities: ${list(capabilities)}`] : []),
    ...(writes.length > 0 ? ['files_scope:', `  write: ${list(writes)}`] : []),
  ];
  return `---
${fields.join('\n')}
---

You are ${name}, a worker in this project's agent team. Do the task that you are given.
Unless your prompt says how to finish, follow the swarmtop skill's section for a worker, with \`--as ${name}\`.
`;
}
