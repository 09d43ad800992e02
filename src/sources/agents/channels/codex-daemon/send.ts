/** Sends an answer or a prompt to one of the daemon's threads, on a connection of its own, and checks the result. */

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withLock } from '../../../../files/lock.ts';
import type { Answer, DeliveryReceipt } from '../../../../model/agent-request.ts';
import { messageOf, SwarmError } from '../../../../model/errors.ts';
import { fingerprint } from '../../../../model/fingerprint.ts';
import { SECOND } from '../../../../model/time.ts';
import { nothingSent } from '../../sending/nothing-sent.ts';
import { DaemonConnection } from './connection.ts';
import { keyOf, type OpenRequest, type UnderstoodRequest } from './requests.ts';
import { isAsking, readOpenRequests, readThread, type Thread } from './threads.ts';

export interface DaemonAddress {
  socket: string;
  /** swarmtop's own, for its locks. */
  stateFolder: string;
}

const CHANGE_WAIT_MS = 5 * SECOND;
const LOCK_WAIT_MS = 15 * SECOND;

export function sendAnswer(
  address: DaemonAddress,
  threadId: string,
  seen: OpenRequest,
  understood: UnderstoodRequest,
  answer: Answer,
): Promise<DeliveryReceipt> {
  const { result, endsTurn } = understood.replyTo(answer);
  return withThread(address, threadId, async (daemon, thread) => {
    let isResolved = false;
    daemon.listen(({ method, params }) => {
      if (method === 'serverRequest/resolved' && params.requestId === seen.id) isResolved = true;
    });
    const open = isAsking(thread) ? await readOpenRequests(daemon, threadId) : [];
    if (isResolved || !open.some((request) => keyOf(request) === keyOf(seen))) {
      throw nothingSent('The request has been answered already, or has gone.');
    }
    if (result) daemon.respond(seen.id, result);
    else await daemon.call('turn/interrupt', { threadId, turnId: seen.params.turnId });
    if (!(await comesTrue(() => isResolved))) return { taken: false, note: "Codex's daemon still has the request" };
    if (!endsTurn) return { taken: true, note: "Codex's daemon closed the request" };
    return afterDenial(daemon, threadId, answer.is === 'deny' ? answer.note : null);
  });
}

/** As in Codex's own terminal, a denial ends the turn, and the note is the next prompt. */
async function afterDenial(daemon: DaemonConnection, threadId: string, note: string | null): Promise<DeliveryReceipt> {
  const hasStopped = await comesTrue(async () => takesPrompt(await readThread(daemon, threadId)));
  if (!hasStopped) {
    const unsent = note === null ? '' : ', so the note was not sent';
    return { taken: note === null, note: `Codex's daemon closed the request, but the turn goes on${unsent}` };
  }
  if (note === null) return { taken: true, note: "Codex's daemon closed the request, and the agent is idle" };
  await startTurn(daemon, threadId, note);
  return { taken: true, note: "Codex's daemon closed the request, and the agent has the note" };
}

export function sendPrompt(address: DaemonAddress, threadId: string, text: string): Promise<DeliveryReceipt> {
  return withThread(address, threadId, async (daemon, thread) => {
    if (!takesPrompt(thread)) throw nothingSent('The agent is no longer idle.');
    await startTurn(daemon, threadId, text);
    return { taken: true, note: "Codex's daemon started a turn with it" };
  });
}

const takesPrompt = ({ status }: Thread) => status.type === 'idle' || status.type === 'systemError';

const startTurn = (daemon: DaemonConnection, threadId: string, text: string) =>
  daemon.call('turn/start', { threadId, input: [{ type: 'text', text, text_elements: [] }] });

/** The daemon takes the first of two answers and tells both senders the same, so swarmtops take turns on a thread. */
async function withThread(
  { socket, stateFolder }: DaemonAddress,
  threadId: string,
  work: (daemon: DaemonConnection, thread: Thread) => Promise<DeliveryReceipt>,
): Promise<DeliveryReceipt> {
  const folder = join(stateFolder, 'agents', 'locks', `thread-${fingerprint(threadId)}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return await withLock({ folder }, LOCK_WAIT_MS, async () => {
      const daemon = await DaemonConnection.open(socket);
      try {
        return await work(daemon, await readThread(daemon, threadId));
      } finally {
        daemon.close();
      }
    });
  } catch (error) {
    if (error instanceof SwarmError) throw error;
    throw new SwarmError('failed', `${socket}: ${messageOf(error)}. Look at the agent to see where it stands.`);
  }
}

async function comesTrue(check: () => boolean | Promise<boolean>): Promise<boolean> {
  for (const deadline = Date.now() + CHANGE_WAIT_MS; Date.now() < deadline; await sleep(20)) {
    if (await check()) return true;
  }
  return false;
}
