/** Makes the report on one of the daemon's threads. */
import { textOf } from '../../../../model/json-value.ts';
import { SECOND } from '../../../../model/time.ts';
import type { ProgramReport, ReportedState } from '../../channel.ts';
import type { DaemonConnection } from './connection.ts';
import { parseDaemonRequest } from './requests.ts';
import { type DaemonAddress, sendAnswer, sendPrompt } from './send.ts';
import { isAsking, readLastTurn, readOpenRequests, type Thread, type Turn } from './threads.ts';

/** `null` for a thread that is no agent of the user's. A subagent counts only while it asks. */
export async function reportOn(
  daemon: DaemonConnection,
  address: DaemonAddress,
  thread: Thread,
): Promise<ProgramReport | null> {
  const { id, cwd, status } = thread;
  if (thread.ephemeral || (thread.parentThreadId && !isAsking(thread))) return null;
  const evidence = `${address.socket} says that thread ${id} is ${[status.type, ...(status.activeFlags ?? [])].join(', ')}`;
  const identity = { program: 'codex', session: id, pid: null, folder: cwd, name: null, evidence };

  if (isAsking(thread)) {
    const [open] = await readOpenRequests(daemon, id);
    const understood = open && parseDaemonRequest(open, cwd);
    const since = typeof open?.params.startedAtMs === 'number' ? open.params.startedAtMs : null;
    if (!understood) return { ...identity, since, state: 'asking', request: null };
    const answer: ProgramReport['answer'] = async (given) => sendAnswer(address, id, open, understood, given);
    return { ...identity, since, state: 'asking', request: understood.request, answer };
  }
  if (!['active', 'idle', 'systemError'].includes(status.type)) return null;
  const turn = await readLastTurn(daemon, id);
  if (status.type === 'active') {
    return { ...identity, since: turn?.status === 'inProgress' ? inMs(turn.startedAt) : null, state: 'working' };
  }
  const prompt = (text: string) => sendPrompt(address, id, text);
  return { ...identity, since: inMs(turn?.completedAt), ...stateAfter(turn, thread), prompt };
}

const inMs = (seconds: number | null | undefined) => (seconds ? seconds * SECOND : null);

function stateAfter(turn: Turn | null, { status }: Thread): ReportedState {
  if (turn?.status === 'failed' || status.type === 'systemError') {
    const isLimit = String(turn?.error?.codexErrorInfo).endsWith('LimitExceeded');
    return { state: isLimit ? 'limited' : 'failed', reason: turn?.error?.message ?? 'Its turn ended with an error' };
  }
  const lastWords = textOf(turn?.items.findLast(({ type }) => type === 'agentMessage')?.text);
  return { state: 'idle', hasFinishedTurn: turn?.status === 'completed', lastWords };
}
