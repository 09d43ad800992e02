/** Reads one of the daemon's threads: its status, the end of its last turn, and its open requests. */
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { SECOND } from '../../../../model/time.ts';
import { type DaemonConnection, type DaemonMessage, DaemonRefusal } from './connection.ts';
import { EDIT_APPROVAL, isForThePerson, type OpenRequest } from './requests.ts';

const threadSchema = z.object({
  id: z.string(),
  cwd: z.string(),
  /** Codex uses such threads for its own purposes, such as thinking of a title. */
  ephemeral: z.nullish(z.boolean()),
  /** Set for a subagent. */
  parentThreadId: z.nullish(z.string()),
  status: z.object({ type: z.string(), activeFlags: z.optional(z.array(z.string())) }),
});

const turnSchema = z.object({
  id: z.string(),
  status: z.string(),
  /** In seconds, as is `completedAt`. */
  startedAt: z.nullish(z.number()),
  completedAt: z.nullish(z.number()),
  error: z.nullish(z.object({ message: z.string(), codexErrorInfo: z.optional(z.unknown()) })),
  items: z.array(z.record(z.string(), z.unknown())),
});

const turnPageSchema = z.object({ data: z.array(turnSchema) });

export type Thread = z.infer<typeof threadSchema>;
export type Turn = z.infer<typeof turnSchema>;

export const isAsking = ({ status }: Thread): boolean =>
  status.type === 'active' && Boolean(status.activeFlags?.some((flag) => flag.startsWith('waitingOn')));

export async function listLoadedThreads(daemon: DaemonConnection): Promise<string[]> {
  return z.object({ data: z.array(z.string()) }).parse(await daemon.call('thread/loaded/list', {})).data;
}

export async function readThread(daemon: DaemonConnection, threadId: string): Promise<Thread> {
  return z.object({ thread: threadSchema }).parse(await daemon.call('thread/read', { threadId })).thread;
}

/** A summary of the turn, with the agent's last message. `null` before the first prompt. */
export async function readLastTurn(daemon: DaemonConnection, threadId: string): Promise<Turn | null> {
  try {
    const page = await daemon.call('thread/turns/list', { threadId, limit: 1, itemsView: 'summary' });
    return turnPageSchema.parse(page).data[0] ?? null;
  } catch (error) {
    if (error instanceof DaemonRefusal) return null;
    throw error;
  }
}

/**
 * The open requests of a thread that is asking, oldest first. This subscribes the connection to the thread. Never
 * call it for a thread that is not loaded, which the daemon would then load.
 */
export async function readOpenRequests(daemon: DaemonConnection, threadId: string): Promise<OpenRequest[]> {
  const requests = new Map<unknown, OpenRequest>();
  const stopListening = daemon.listen(({ id, method, params }: DaemonMessage) => {
    if (params.threadId !== threadId) return;
    if (method === 'serverRequest/resolved') requests.delete(params.requestId);
    else if (id !== undefined && isForThePerson(method)) requests.set(id, { id, method, params });
  });
  try {
    // The daemon sends the open requests again just after its reply.
    await daemon.call('thread/resume', { threadId, excludeTurns: true });
    for (const deadline = Date.now() + SECOND; requests.size === 0 && Date.now() < deadline; ) await sleep(10);
    const hasEdit = [...requests.values()].some(({ method }) => method === EDIT_APPROVAL);
    const items = hasEdit ? await readRunningItems(daemon, threadId) : [];
    return [...requests.values()].map((request) => ({
      ...request,
      changes: items.find(({ id }) => id === request.params.itemId)?.changes,
    }));
  } finally {
    stopListening();
  }
}

/** The request for an edit only names its item, and only `thread/resume` gives an item that has not finished. */
async function readRunningItems(daemon: DaemonConnection, threadId: string): Promise<Turn['items']> {
  const initialTurnsPage = { limit: 1, itemsView: 'full' };
  const reply = await daemon.call('thread/resume', { threadId, excludeTurns: true, initialTurnsPage });
  return z.object({ initialTurnsPage: turnPageSchema }).safeParse(reply).data?.initialTurnsPage.data[0]?.items ?? [];
}
