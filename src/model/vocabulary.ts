/** The name of a system, such as `mediator`. Another machine may send one that this swarmtop does not know. */
export type SourceKind = string;

export const TASK_STATUSES = [
  'backlog',
  'open',
  'active',
  'blocked',
  'review',
  'failed',
  'done',
  'skipped',
  'unknown',
] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export const isFinished = (status: TaskStatus): boolean => status === 'done' || status === 'skipped';

/** The name under which the owner appears in the agents' files. */
export const OWNER = 'user';

/** Reduces a status to snake case, so that `✅ In-Progress  # note` and `in_progress` are the same word. */
export function statusWord(text: string): string {
  if (/^[a-z_]+$/.test(text)) return text;
  return text
    .normalize('NFKC')
    .replace(/(^|\s)#.*$/s, '')
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean)
    .join('_');
}
