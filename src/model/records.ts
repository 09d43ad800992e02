/** Constructors for the snapshot's records. They give a default to each field that a source does not set. */
import type { Agent, InboxItem, Message, Problem, Task } from './snapshot.ts';

type Given<T, Needed extends keyof T> = Pick<T, Needed> & Partial<Omit<T, 'is' | 'ref' | 'source'>>;

export function newTask(source: string, task: Given<Task, 'id' | 'title' | 'status'>): Task {
  return {
    is: 'task',
    ref: `${source}:${task.id}`,
    source,
    id: task.id,
    title: task.title,
    status: task.status,
    nativeStatus: task.nativeStatus ?? null,
    agent: task.agent ?? null,
    dependsOn: task.dependsOn ?? [],
    attempts: task.attempts ?? null,
    reason: task.reason ?? null,
    updatedAt: task.updatedAt ?? null,
    createdAt: task.createdAt ?? null,
    outputs: task.outputs,
    path: task.path ?? null,
    body: task.body ?? '',
    facts: task.facts ?? [],
  };
}

export function newAgent(source: string, agent: Given<Agent, 'id' | 'state'>): Agent {
  const unknown = { role: null, lastSeen: null, task: null, activity: null, folder: null, pane: null, tmux: null };
  const notRunning = { nativeState: null, program: null, project: null, branch: null, since: null, pid: null };
  const noConversation = { topic: null, prompt: null, step: null, model: null, tokens: null, overlaps: null };
  return {
    is: 'agent',
    ref: `${source}:${agent.id}`,
    source,
    name: agent.id,
    ...unknown,
    ...notRunning,
    ...noConversation,
    facts: [],
    ...agent,
  };
}

export function newMessage(
  source: string,
  message: Given<Message, 'id' | 'from' | 'to' | 'type' | 'summary'>,
): Message {
  return {
    is: 'message',
    ref: `${source}:${message.id}`,
    source,
    fields: {},
    sentAt: null,
    path: null,
    body: '',
    ...message,
  };
}

/**
 * A decision's `ref` is its subject's. Other items add their kind to it, since one subject can have several of them.
 */
export function newInboxItem(
  source: string,
  item: Given<InboxItem, 'tier' | 'kind' | 'subject' | 'subjectType' | 'title' | 'why' | 'options'>,
): InboxItem {
  const ref = item.tier === 1 ? `${source}:${item.subject}` : `${source}:${item.subject}@${item.kind}`;
  const unknown = { agent: null, project: null, line: null, since: null, path: null };
  return { is: 'item', ref, source, ...unknown, awaited: false, stops: [], holds: 0, advice: {}, body: '', ...item };
}

export function newProblem(source: string | null, problem: Given<Problem, 'path' | 'severity' | 'message'>): Problem {
  return { source, line: null, remedy: null, ...problem };
}

/** Describes a problem as `path:line: cause`, the way compilers do. */
export function describeProblem({ path, line, message }: Pick<Problem, 'path' | 'line' | 'message'>): string {
  return `${path}${line === null ? '' : `:${line}`}: ${message}`;
}
