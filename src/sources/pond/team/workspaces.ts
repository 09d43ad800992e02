/** Each agent's folder, as OpenClaw works it out. */

import { join, resolve } from 'node:path';
import { textOf } from '../../../model/json-value.ts';
import { expandHome } from '../../../model/text.ts';
import type { OpenClawInstance } from '../../../programs/openclaw.ts';
import type { Environment } from '../../../programs/run.ts';
import { settingAt } from '../formats/config.ts';
import type { Member } from './roster.ts';

const VARIABLE = /\$(\$?)\{([A-Z_][A-Z0-9_]*)\}/g;

/** Each agent's folder by its id, or `null` where that depends on a variable that this process does not have. */
export function workspacesOf(
  members: readonly Member[],
  config: unknown,
  { state, home, isCurrent }: OpenClawInstance,
  env: Environment,
): Map<string, string | null> {
  const expand = (written: string) => {
    if ([...written.matchAll(VARIABLE)].some(([, escaped, name = '']) => !escaped && !env[name])) return null;
    const path = written.replace(VARIABLE, (whole, escaped, name) => (escaped ? whole.slice(1) : (env[name] ?? '')));
    return resolve(state, expandHome(path, home));
  };
  const shared = textOf(settingAt(config, 'agents', 'defaults', 'workspace'));
  const defaultMember = defaultAgent(members, config);
  const folderOf = (member: Member) => {
    const name = member.id.toLowerCase().replace(/[^\w-]/g, '-');
    if (member.workspace) return expand(member.workspace);
    if (member === defaultMember)
      return expand(shared ?? ((isCurrent && env.OPENCLAW_WORKSPACE_DIR?.trim()) || 'workspace'));
    return expand(shared ? join(shared, name) : `workspace-${name}`);
  };
  return new Map(members.map((member) => [member.id, folderOf(member)]));
}

/** The default agent, whose folder's name lacks its id. There is none if several `entries` have no `default`. */
function defaultAgent(members: readonly Member[], config: unknown): Member | undefined {
  if (members.length === 1) return members[0];
  if (settingAt(config, 'agents', 'ownership') === 'explicit') return undefined;
  const marked = members.find(({ isDefault }) => isDefault);
  return marked ?? (Array.isArray(settingAt(config, 'agents', 'list')) ? members[0] : undefined);
}
