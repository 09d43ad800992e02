/** `escalations/<id>.json`: a question to the owner and, in time, its answer. The format is our own. */
import * as z from 'zod/mini';
import { ParseError } from '../../../model/errors.ts';
import type { Reason } from '../vocabulary.ts';

const maybeText = z.nullable(z.string());
/** A field that may be missing or wrong without making the file unusable. */
const unchecked = <Value>() => z.catch(z.custom<Value>(), undefined as Value);

const decisionSchema = z.lazy(() =>
  z.object({
    answer: z.object({
      user_decision: z.enum(['retry', 'swap_agent', 'skip', 'user_takeover', 'abort']),
      new_agent: z.optional(unchecked<string>()),
      note: z.optional(unchecked<string>()),
    }),
    at: unchecked<string>(),
    /** The task as the decision left it. Once it has moved on from there, a failure is a new question. */
    left: z.object({ status: unchecked<string | null>(), attempts: unchecked<number | null>() }),
  }),
);

export const escalationSchema = z.lazy(() =>
  z.object({
    version: z.literal(1),
    id: z.string(),
    /** Counts up for each task. Only a task's latest escalation can still be answered. */
    number: z.int(),
    kind: unchecked<'escalate'>(),
    task_id: z.string(),
    agent_name: maybeText,
    reason: z.custom<Reason>((reason) => typeof reason === 'string'),
    attempts: unchecked<number>(),
    last_error: maybeText,
    files_scope: unchecked<string[]>(),
    context: unchecked<{ project_dir: string; mode: string | null; kind: string | null }>(),
    created_at: z.string().check(z.refine((time) => /^\d{4}-.*Z$/.test(time) && Date.parse(time) >= 0)),
    /** How many abort reports there were. One more means that the run was aborted, by whatever program. */
    abort_reports: unchecked<number>(),
    waiter: z.nullable(
      z.object({ pid: z.int().check(z.positive()), host: unchecked<string>(), name: z.nullish(z.string()) }),
    ),
    decision: z.nullable(decisionSchema),
    delivered_at: maybeText,
  }),
);

export type Escalation = z.infer<typeof escalationSchema>;
export type Decision = z.infer<typeof decisionSchema>;
export type Answer = Decision['answer'];

const REMEDY = 'Delete it: the task stays failed, and can be escalated again.';

/** Gives the value as it is stored, so that writing it back keeps the fields that this version does not know. */
export function parseEscalation(text: string): Escalation {
  let stored: Escalation;
  try {
    stored = JSON.parse(text);
  } catch {
    throw new ParseError(null, 'the escalation is not valid JSON', REMEDY);
  }
  if (typeof stored?.version === 'number' && stored.version > 1) {
    throw new ParseError(null, `the escalation has version ${stored.version}; this swarmtop reads 1`, 'Upgrade it.');
  }
  const [issue] = escalationSchema.safeParse(stored).error?.issues ?? [];
  if (!issue) return stored;
  throw new ParseError(null, `the escalation's ${String(issue.path[0] ?? 'version')} is missing or wrong`, REMEDY);
}

export const escalationText = (escalation: Escalation): string => `${JSON.stringify(escalation, null, 2)}\n`;
