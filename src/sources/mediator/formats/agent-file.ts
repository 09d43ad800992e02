import { stemOf } from '../layout.ts';
import { parseFrontMatter } from './front-matter.ts';
import { listOf, mapOf, textOf } from './values.ts';

export interface AgentFile {
  name: string;
  description: string;
  /** The agent program that `swarmtop run` starts for it. */
  program: string | null;
  /** The text below the front matter. */
  instructions: string;
  capabilities: string[];
  triggers: string[];
  write: string[];
  read: string[];
}

export function parseAgentFile(text: string, path: string): AgentFile {
  const { byKey, bodyStart } = parseFrontMatter(text);
  const scope = mapOf(byKey.get('files_scope'));
  return {
    name: textOf(byKey.get('name')).replace(/^@/, '') || stemOf(path),
    description: textOf(byKey.get('description'), true),
    program: textOf(byKey.get('program')).toLowerCase() || null,
    instructions: text.slice(bodyStart).trim().replaceAll('\r\n', '\n'),
    capabilities: listOf(byKey.get('capabilities')),
    triggers: listOf(byKey.get('triggers')),
    write: listOf(scope.get('write')),
    read: listOf(scope.get('read')),
  };
}

/** A subfolder also holds the agents' notes and templates. Only a file whose front matter has a name defines one. */
export function parseNestedAgentFile(text: string, path: string): AgentFile | null {
  return /^\ufeff?-{3}/m.test(text) && /^\W{0,2}name\W{0,2}[:：]/im.test(text) ? parseAgentFile(text, path) : null;
}
