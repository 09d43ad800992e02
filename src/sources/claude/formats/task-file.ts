/** `tasks/<team or session>/<n>.json`: one task. */
import { isRecord, textOf } from '../../../model/json-value.ts';
import { nameOf, parseObject } from './values.ts';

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

export function parseTask(text: string): TaskFile {
  const task = parseObject(text);
  return {
    id: textOf(task.id),
    subject: textOf(task.subject),
    description: textOf(task.description) ?? '',
    activeForm: textOf(task.activeForm),
    status: textOf(task.status),
    owner: nameOf(task.owner),
    blocks: idsIn(task.blocks),
    blockedBy: idsIn(task.blockedBy),
    isInternal: isRecord(task.metadata) && Boolean(task.metadata._internal),
  };
}

function idsIn(value: unknown): string[] {
  const listed = typeof value === 'string' ? value.split(',') : [value].flat();
  return listed.flatMap((id) => textOf(id)?.replace(/^#/, '') ?? []);
}
