import { type ErrorCode, SwarmError } from './errors.ts';

/** Text is written in the encoding that the file already has. */
export type Edit =
  /** Replaces or creates a file. `limit` is the size with which a new file will be read, if that is not the usual one. */
  | { op: 'write'; path: string; text: string; limit?: number }
  /** One append, given the file's line ends and started on a new line. */
  | { op: 'append'; path: string; text: string }
  | { op: 'remove'; path: string }
  /** An empty file that exists only while the other edits are made. */
  | { op: 'hold'; path: string };

/** Who should hear of a change. */
export interface AgentNotice {
  agent: string | null;
  /** What to say to the agent by hand, if nothing else reaches it. */
  line: string;
  /** For a decision on a whole source that outlasts a change of its mode or turn. Only one of its kind replaces it. */
  kind?: string;
  /** The line is a command of the agent's program, and is to be run where the program has it. */
  isCommand?: boolean;
  /** No earlier decision on the source is to be delivered after this one, as after an abort. */
  replacesAll?: boolean;
}

export interface Change {
  /** One line, in the past tense: `Skipped 01-api; 02-page is ready`. */
  summary: string;
  /** Applied in this order. */
  edits: Edit[];
  /** The id of the task or message concerned. */
  subject?: string;
  /** For a batch, which has no single subject: the ids of its tasks. */
  subjects?: string[];
  /** Fields for the `--json` result. */
  data?: Record<string, unknown>;
  tell?: AgentNotice;
  /** JSON that the source's own `undo` will be handed. */
  memo?: unknown;
  /** Why it cannot be taken back. */
  final?: string;
  /** Bookkeeping, such as a waiter's mark: left out of the audit trail. */
  quiet?: true;
  warnings?: string[];
}

/** Why a rule, an offer or a plan says no. `isRefusal` tests for one, and `throwIfRefused` throws it. */
export interface Refusal {
  refusal: string;
  /** It gives the exit code, and is `refused` unless it is set. */
  code?: ErrorCode;
}

export type Plan = Change | Refusal;

/** The system's rules forbid it. */
export const refuse = (refusal: string): Refusal => ({ refusal });

/** It names something that does not exist, or is not well formed. */
export const refuseAsUsageError = (refusal: string): Refusal => ({ refusal, code: 'usage' });

/** The owner decided about something that is no longer as they saw it. */
export const refuseAsChangedMeanwhile = (ref: string): Refusal =>
  refuse(`${ref} changed while you were deciding. Nothing was written; look again.`);

export const isRefusal = (value: unknown): value is Refusal =>
  typeof value === 'object' && value !== null && 'refusal' in value;

/** Throws a rule's refusal, and passes anything else on. It lets `offer` and `run` share one rule. */
export function throwIfRefused<Result>(result: Result): Exclude<Result, Refusal> {
  if (isRefusal(result)) throw new SwarmError(result.code ?? 'refused', result.refusal);
  return result as Exclude<Result, Refusal>;
}
