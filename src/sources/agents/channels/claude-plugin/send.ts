/** Gives a waiting hook its answer, and checks in the session's record that Claude Code took it. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, DeliveryReceipt } from '../../../../model/agent-request.ts';
import { SECOND } from '../../../../model/time.ts';
import type { PendingQuestion } from '../../../shared/requests/pending.ts';
import { answerPending } from '../../../shared/requests/pending-answer.ts';
import { nothingSent } from '../../sending/nothing-sent.ts';
import type { LiveClaudeSessions, LiveSession } from '../live-claude-sessions.ts';
import { decisionFor, isOpenIn } from './permission-request.ts';
import { pendingOfSession } from './state-folders.ts';

const CHANGE_WAIT_MS = 5 * SECOND;

const DOING = { busy: 'is working', idle: 'is ready for a prompt', waiting: 'asks something else' };

export async function sendAnswer(
  sessions: LiveClaudeSessions,
  seen: LiveSession,
  pending: PendingQuestion,
  answer: Answer,
): Promise<DeliveryReceipt> {
  const decision = decisionFor(pending.question, answer);
  const session = await readAgain(sessions, seen);
  if (!session || !isOpenIn(session, pending.question)) {
    throw nothingSent('The request has been answered already, or has gone.');
  }
  // The record does not change between requests that are open at the same time. The end of the turn closes them all.
  const endsTurn = decision.behavior === 'deny' && decision.interrupt;
  const openRequests = () =>
    pendingOfSession(session.process.pid, pending.folder).filter(({ question }) => isOpenIn(session, question));
  const isOneOfSeveral = openRequests().length > 1;
  const receipt = await send(sessions, session, pending, decision, () => !endsTurn && openRequests().length > 0);
  if (!isOneOfSeveral || !receipt.taken || endsTurn) return receipt;
  if (decision.behavior === 'deny') return { ...receipt, mayBeIgnored: true };
  const caveat =
    '; but it had several requests open, and if this one was answered in its terminal first, that answer stands';
  return { ...receipt, note: receipt.note + caveat };
}

export async function sendPrompt(
  sessions: LiveClaudeSessions,
  seen: LiveSession,
  pending: PendingQuestion,
  text: string,
): Promise<DeliveryReceipt> {
  const session = await readAgain(sessions, seen);
  if (session?.status !== 'idle' || session.id !== seen.id) {
    throw nothingSent('The agent is no longer idle.');
  }
  return send(sessions, session, pending, text);
}

async function send(
  sessions: LiveClaudeSessions,
  before: LiveSession,
  pending: PendingQuestion,
  answer: unknown,
  hasAnotherRequest = () => false,
): Promise<DeliveryReceipt> {
  const fate = await answerPending(pending, answer);
  if (fate === 'lost') return { taken: false, note: 'the agent had moved on before this reached it' };
  if (fate === 'unread') return { taken: false, note: "the plugin's hook has not read it yet" };
  for (const deadline = Date.now() + CHANGE_WAIT_MS; Date.now() < deadline; await sleep(50)) {
    const session = await readAgain(sessions, before);
    if (!session) return { taken: false, note: 'the agent has ended' };
    if (session.status && (session.statusMs !== before.statusMs || hasAnotherRequest())) {
      return { taken: true, note: `the agent has it, and ${DOING[session.status]}` };
    }
  }
  return { taken: false, note: 'it was passed on, but the agent has not changed its state' };
}

const readAgain = async (sessions: LiveClaudeSessions, { process }: LiveSession) =>
  (await sessions.read()).find((session) => session.process.pid === process.pid);
