/** The agents that a project defines, in `.claude/agents` and the folders below it. */
import { realpathSync } from 'node:fs';
import type { Reader } from '../../../files/reader.ts';
import { LIMITS } from '../../../model/limits.ts';
import { type AgentFile, parseAgentFile, parseNestedAgentFile } from '../formats/agent-file.ts';
import { isDefinition } from '../layout.ts';

interface AgentDefinitions {
  agents: AgentFile[];
  /** Every folder that was looked in. */
  folders: string[];
}

export function readAgentDefinitions(top: string, reader: Reader): AgentDefinitions {
  const folders = [top];
  const entered = new Set<string>();
  const byName = new Map<string, AgentFile>();
  for (const folder of folders) {
    const entries = reader.list(folder);
    const files = entries.filter(({ name, isFolder }) => isDefinition(name) && (folder === top || !isFolder));
    const found = files.flatMap(({ path }) => readDefinition(path, folder === top, reader) ?? []);
    // Of two definitions with one name, the one nearer the top counts.
    for (const [name, agent] of new Map(found.map((each) => [each.name.toLowerCase(), each]))) {
      if (!byName.has(name)) byName.set(name, agent);
    }
    const inner = entries.filter(({ name, isFolder }) => isFolder && name[0] !== '.' && name !== 'node_modules');
    if (inner.length > 0) enterOnce(folder, entered);
    folders.push(...inner.map(({ path }) => path).filter((path) => enterOnce(path, entered)));
  }
  return { agents: [...byName.values()], folders };
}

/** An agent whose file cannot be read is a problem, but it is not gone. */
function readDefinition(path: string, isAtTop: boolean, reader: Reader): AgentFile | null {
  const loaded = reader.file(path, isAtTop ? parseAgentFile : parseNestedAgentFile, LIMITS.smallFileBytes);
  return loaded ? loaded.value : parseAgentFile('---\n---\n', path);
}

/** Whether a folder is new. A link may lead back to one that has been read. */
function enterOnce(folder: string, entered: Set<string>): boolean {
  try {
    const real = realpathSync.native(folder);
    return !entered.has(real) && Boolean(entered.add(real));
  } catch {
    return false;
  }
}
