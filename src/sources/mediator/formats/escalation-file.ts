/** `escalations/<id>.json`: a question to the owner and, in time, its answer. The format is our own. */
import { ParseError } from '../../../model/errors.ts';
import type { Reason } from '../vocabulary.ts';

const DECISIONS = ['retry', 'swap_agent', 'skip', 'user_takeover', 'abort'] as const;

export interface Answer {
  user_decision: (typeof DECISIONS)[number];
  new_agent?: string;
  note?: string;
}

export interface Decision {
  answer: Answer;
  at: string;
  /** The task as the decision left it. Once it has moved on from there, a failure is a new question. */
  left: { status: string | null; attempts: number | null };
}

export interface Escalation {
  version: 1;
  id: string;
  /** Counts up for each task. Only a task's latest escalation can still be answered. */
  number: number;
  kind: 'escalate';
  task_id: string;
  agent_name: string | null;
  reason: Reason;
  attempts: number;
  last_error: string | null;
  files_scope: string[];
  context: { project_dir: string; mode: string | null; kind: string | null };
  created_at: string;
  /** How many abort reports there were. One more means that the run was aborted, by whatever program. */
  abort_reports: number;
  waiter: { pid: number; host: string; name?: string } | null;
  decision: Decision | null;
  delivered_at: string | null;
}

const REMEDY = 'Delete it: the task stays failed, and can be escalated again.';
const isText = (value: unknown) => typeof value === 'string';

export function parseEscalation(text: string): Escalation {
  let stored: Partial<Escalation> | null;
  try {
    stored = JSON.parse(text);
  } catch {
    throw new ParseError(null, 'the escalation is not valid JSON', REMEDY);
  }
  if (typeof stored?.version === 'number' && stored.version > 1) {
    throw new ParseError(null, `the escalation has version ${stored.version}; this swarmtop reads 1`, 'Upgrade it.');
  }
  const { decision, waiter } = stored ?? {};
  const checks = {
    version: stored?.version === 1,
    id: isText(stored?.id),
    number: Number.isSafeInteger(stored?.number),
    task_id: isText(stored?.task_id),
    agent_name: stored?.agent_name === null || isText(stored?.agent_name),
    reason: isText(stored?.reason),
    last_error: stored?.last_error === null || isText(stored?.last_error),
    created_at: /^\d{4}-.*Z$/.test(String(stored?.created_at)) && Date.parse(String(stored?.created_at)) >= 0,
    waiter: waiter === null || (Number.isInteger(waiter?.pid) && Number(waiter?.pid) > 0 && isText(waiter?.name ?? '')),
    decision:
      decision === null || (DECISIONS.some((each) => each === decision?.answer?.user_decision) && decision?.left),
    delivered_at: stored?.delivered_at === null || isText(stored?.delivered_at),
  };
  const [wrong] = Object.entries(checks).find(([, holds]) => !holds) ?? [];
  if (wrong) throw new ParseError(null, `the escalation's ${wrong} is missing or wrong`, REMEDY);
  return stored as Escalation;
}

export const escalationText = (escalation: Escalation): string => `${JSON.stringify(escalation, null, 2)}\n`;
