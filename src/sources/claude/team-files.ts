/** The parsers of a team's config and task files. The format is undocumented, so little is insisted on. */
import { parseJson } from '../../files/json.ts';
import { ParseError } from '../../model/errors.ts';
import { isRecord, textOf } from '../../model/json-value.ts';

export interface Member {
  name: string;
  isLead: boolean;
  type: string | null;
  model: string | null;
  folder: string | null;
  pane: string | null;
}

export interface TeamConfig {
  description: string | null;
  members: Member[];
  /** How many members have no name. */
  nameless: number;
}

export interface TaskFile {
  id: string | null;
  subject: string | null;
  description: string;
  /** What its owner is doing, as Claude Code's spinner puts it. */
  activeForm: string | null;
  status: string | null;
  owner: string | null;
  blocks: string[];
  blockedBy: string[];
  /** It tracks an agent, and is no task. */
  isInternal: boolean;
}

/** `docs@my-team` is `docs`. */
export const nameOf = (value: unknown): string | null => textOf(value)?.replace(/(?<=.)@[^@]*$/, '') ?? null;

function parseObject(text: string): Record<string, unknown> {
  const value = parseJson(text);
  if (!isRecord(value)) throw new ParseError(1, 'it does not hold a JSON object');
  return value;
}

export function parseConfig(text: string): TeamConfig {
  const config = parseObject(text);
  const listed: unknown = config.members ?? [];
  if (!Array.isArray(listed)) throw new ParseError(null, '"members" is not a list');
  const members = listed.filter(isRecord).flatMap((member): Member[] => {
    const name = textOf(member.name) ?? nameOf(member.agentId);
    const pane = textOf(member.tmuxPaneId);
    if (name === null) return [];
    const isLead = (textOf(member.agentId) ?? name) === config.leadAgentId || name === nameOf(config.leadAgentId);
    const details = { type: textOf(member.agentType), model: textOf(member.model), folder: textOf(member.cwd) };
    return [{ name, isLead, ...details, pane: pane && /^%\d+$/.test(pane) ? pane : null }];
  });
  // A member that was started again is listed again, and the later entry has its pane.
  const unique = new Map(members.map((member) => [member.name, member]));
  const nameless = listed.length - members.length;
  return { description: textOf(config.description), members: [...unique.values()], nameless };
}

export function parseTask(text: string): TaskFile {
  const task = parseObject(text);
  const ids = (value: unknown) =>
    (typeof value === 'string' ? value.split(',') : [value].flat()).flatMap(
      (id) => textOf(id)?.replace(/^#/, '') ?? [],
    );
  return {
    id: textOf(task.id),
    subject: textOf(task.subject),
    description: textOf(task.description) ?? '',
    activeForm: textOf(task.activeForm),
    status: textOf(task.status),
    owner: nameOf(task.owner),
    blocks: ids(task.blocks),
    blockedBy: ids(task.blockedBy),
    isInternal: isRecord(task.metadata) && Boolean(task.metadata._internal),
  };
}
