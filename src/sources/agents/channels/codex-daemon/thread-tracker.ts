/** Follows the threads of Codex's daemon. */
import { textOf } from '../../../../model/json-value.ts';
import { SECOND } from '../../../../model/time.ts';
import type { ProgramReport, ReportedState } from '../../sending/channel.ts';
import { DaemonConnection, type DaemonMessage } from './connection.ts';
import { parseDaemonRequest } from './requests.ts';
import { type DaemonAddress, sendAnswer, sendPrompt } from './send.ts';
import {
  isAsking,
  listLoadedThreads,
  readLastTurn,
  readOpenRequests,
  readThread,
  type Thread,
  type Turn,
} from './threads.ts';

// Makes the report on one of the daemon's threads.

/** `null` for a thread that is no agent of the user's. A subagent counts only while it asks. */
async function reportOn(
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

/** After these notifications, the thread that they name is read again. */
const CHANGES = ['thread/started', 'thread/status/changed', 'thread/closed', 'serverRequest/resolved'];

/** A daemon that was killed leaves its socket behind, and one that hangs must not slow every look. */
const RETRY_MS = 5 * SECOND;

/** Keeps a report for each of the daemon's threads. While it stays connected, a look with no news sends nothing. */
export class ThreadTracker {
  private daemon: DaemonConnection | null = null;
  private readonly reports = new Map<string, ProgramReport | null>();
  private hasNews = true;
  private readonly changedThreads = new Set<unknown>();
  private retryAt = 0;
  private lastLook: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly address: DaemonAddress,
    private readonly onChange: () => void,
  ) {}

  /** Never rejects. Looks run one after another, since they share the connection. */
  look({ stayConnected }: { stayConnected: boolean }): Promise<ProgramReport[]> {
    const look = this.lastLook.then(async () => {
      try {
        if (Date.now() >= this.retryAt) await this.update();
        return [...this.reports.values()].filter((report) => report !== null);
      } catch {
        this.retryAt = Date.now() + RETRY_MS;
        this.close();
        return [];
      } finally {
        if (!stayConnected) this.close();
      }
    });
    this.lastLook = look;
    return look;
  }

  disconnect(): void {
    void this.lastLook.then(() => this.close());
  }

  private close(): void {
    this.daemon?.close();
    this.daemon = null;
    this.reports.clear();
    this.hasNews = true;
  }

  private async update(): Promise<void> {
    if (!this.daemon?.isOpen) {
      this.close();
      this.daemon = await DaemonConnection.open(this.address.socket);
      this.daemon.listen((message) => this.hear(message));
    }
    if (!this.hasNews) return;
    const { daemon } = this;
    const changed = new Set(this.changedThreads);
    this.hasNews = false;
    this.changedThreads.clear();
    const loaded = await listLoadedThreads(daemon);
    for (const id of this.reports.keys()) if (!loaded.includes(id)) this.reports.delete(id);
    const due = loaded.filter((id) => changed.has(id) || !this.reports.has(id));
    await Promise.all(due.map((id) => this.updateThread(daemon, id)));
  }

  private async updateThread(daemon: DaemonConnection, threadId: string): Promise<void> {
    const wasAsking = this.reports.get(threadId)?.state === 'asking';
    // A thread that has just closed, or that is not understood, must not hide the others.
    const report = await readThread(daemon, threadId)
      .then((thread) => reportOn(daemon, this.address, thread))
      .catch(() => null);
    this.reports.set(threadId, report);
    // The daemon keeps a thread loaded for as long as it has a subscriber.
    if (wasAsking && report?.state !== 'asking') await daemon.call('thread/unsubscribe', { threadId });
  }

  private hear({ method, params }: DaemonMessage): void {
    if (!CHANGES.includes(method)) return;
    this.hasNews = true;
    this.changedThreads.add(params.threadId);
    this.onChange();
  }
}
