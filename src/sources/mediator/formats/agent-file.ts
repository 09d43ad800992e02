import { stemOf } from '../layout.ts';
import { parseFrontMatter } from './front-matter.ts';
import { listOf, mapOf, textOf } from './values.ts';

export interface AgentFile {
  name: string;
  description: string;
  capabilities: string[];
  triggers: string[];
  write: string[];
  read: string[];
}

export function parseAgentFile(text: string, path: string): AgentFile {
  const { byKey } = parseFrontMatter(text);
  const scope = mapOf(byKey.get('files_scope'));
  return {
    name: textOf(byKey.get('name')).replace(/^@/, '') || stemOf(path),
    description: textOf(byKey.get('description'), true),
    capabilities: listOf(byKey.get('capabilities')),
    triggers: listOf(byKey.get('triggers')),
    write: listOf(scope.get('write')),
    read: listOf(scope.get('read')),
  };
}
