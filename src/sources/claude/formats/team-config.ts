/** `teams/<team>/config.json`: who is in a team. */
import { ParseError } from '../../../model/errors.ts';
import { isRecord, textOf } from '../../../model/json-value.ts';
import type { RecordedProcess } from '../../../programs/recorded-process.ts';
import { recordedProcessOf } from '../../shared/claude-sessions.ts';
import { nameOf, parseObject } from './values.ts';

export interface Member {
  name: string;
  isLead: boolean;
  type: string | null;
  model: string | null;
  folder: string | null;
  pane: string | null;
  /** Whether it is in a turn; `false` means idle, not gone. Only a teammate with its own pane says. */
  isActive: boolean | null;
}

export interface TeamConfig {
  description: string | null;
  members: Member[];
  /** How many members have no name. */
  nameless: number;
  /** Older releases do not record it. */
  leadProcess: RecordedProcess | null;
}

export function parseConfig(text: string): TeamConfig {
  const config = parseObject(text);
  const listed: unknown = config.members ?? [];
  if (!Array.isArray(listed)) throw new ParseError(null, '"members" is not a list');
  const members = listed.filter(isRecord).flatMap((member) => memberOf(member, config.leadAgentId) ?? []);
  // A member that was started again is listed again, and the later entry has its pane.
  const unique = new Map(members.map((member) => [member.name, member]));
  return {
    description: textOf(config.description),
    members: [...unique.values()],
    nameless: listed.length - members.length,
    leadProcess: recordedProcessOf(config.leadProcess),
  };
}

function memberOf(member: Record<string, unknown>, leadId: unknown): Member | null {
  const name = textOf(member.name) ?? nameOf(member.agentId);
  if (name === null) return null;
  return {
    name,
    isLead: (textOf(member.agentId) ?? name) === leadId || name === nameOf(leadId),
    type: textOf(member.agentType),
    model: textOf(member.model),
    folder: textOf(member.cwd),
    // The field may also be empty, `leader` or `in-process`.
    pane: /^%\d+$/.exec(textOf(member.tmuxPaneId) ?? '')?.[0] ?? null,
    isActive: typeof member.isActive === 'boolean' ? member.isActive : null,
  };
}
