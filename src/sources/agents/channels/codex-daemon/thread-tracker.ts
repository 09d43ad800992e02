import { SECOND } from '../../../../model/time.ts';
import type { ProgramReport } from '../../channel.ts';
import { DaemonConnection, type DaemonMessage } from './connection.ts';
import { reportOn } from './report.ts';
import type { DaemonAddress } from './send.ts';
import { listLoadedThreads, readThread } from './threads.ts';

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
