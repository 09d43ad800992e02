/** Finds the panes of all the user's tmux servers, and the agent program in each. Only what changed is read again. */
import { SECOND } from '../../model/time.ts';
import { type PaneProcess, paneProcesses } from '../../programs/pane-processes.ts';
import { captureScreens, type ListedPane, listPanes } from '../../programs/tmux-list.ts';
import { paneContent } from '../../programs/tmux-pane.ts';
import { findSockets, ownSocket, TmuxServer, type TmuxSocket } from '../../programs/tmux-server.ts';
import type { Context } from '../system.ts';
import type { ScreenReading } from './pane.ts';
import { type AgentProgram, knownPrograms, programOfProcess } from './programs/index.ts';
import { readScreen } from './screen/read-screen.ts';

export interface Pane extends ListedPane {
  /** Names it among all servers, past and present. */
  key: string;
  server: TmuxServer;
  processes: PaneProcess[];
  /** The known agent program that it runs, and that program's first process. A suspended one has left the pane to the shell. */
  running: { program: AgentProgram; pid: number; isSuspended: boolean } | null;
  /** `null` until `readScreens` has read it. */
  screen: ScreenReading | null;
  /** When its processes and its screen were last read, by the machine's clock, which is also tmux's. */
  inspectedAt: number;
  capturedAt: number;
}

interface ScanFailure {
  socket: string;
  cause: string;
  /** When the server last answered. */
  lastAnswerAt: number | null;
}

/** A dead server leaves its socket behind, and asking it costs a process. */
const DEAD_RETRY_SECONDS = 30;

/** tmux dates output to the second, so output in the second of the last read counts as new. */
const hasPrintedSince = (pane: ListedPane, readAt: number) => pane.activeAt + SECOND > readAt;

export class PaneScanner {
  /** The servers that did not answer the last scan. Their panes are kept as they were. */
  failures: ScanFailure[] = [];
  private panes = new Map<string, Pane>();
  private readonly deadAt = new Map<string, number>();
  private readonly answeredAt = new Map<string, number>();
  private programs?: readonly AgentProgram[];

  constructor(private readonly context: Context) {}

  /** Whether any server answered, or should have. */
  get hasServer(): boolean {
    return this.panes.size + this.failures.length > 0;
  }

  /** Every pane but swarmtop's own. It starts one process for each server. */
  async scan(): Promise<Pane[]> {
    const { env, settings } = this.context;
    const sockets = settings.tmux.enabled ? findSockets(env).filter((socket) => !this.isKnownDead(socket)) : [];
    const failures: ScanFailure[] = [];
    const panes = (await Promise.all(sockets.map((socket) => this.scanServer(socket, failures)))).flat();
    this.failures = failures;
    this.panes = new Map(panes.map((pane) => [pane.key, pane]));
    const own = env.TMUX_PANE && ownSocket(env);
    return panes.filter(({ id, server }) => id !== env.TMUX_PANE || server.socket !== own);
  }

  /** Brings the `screen` of these panes up to date. It starts a process only if one of them has printed something. */
  async readScreens(panes: readonly Pane[]): Promise<void> {
    const due = panes.filter((pane) => hasPrintedSince(pane, pane.capturedAt) && !this.hasFailed(pane.server.socket));
    const sockets = new Map(due.map(({ server }) => [server.socket, server]));
    const { promptPatterns } = this.context.settings.tmux;
    for (const server of sockets.values()) {
      const own = due.filter((pane) => pane.server.socket === server.socket);
      const capturedAt = Date.now();
      const screens = await captureScreens(
        server,
        own.map(({ id }) => id),
      );
      for (const pane of own) {
        const styled = screens.get(pane.id);
        if (styled === undefined) continue;
        pane.screen = readScreen(pane.running?.program ?? null, paneContent(styled, pane.title), promptPatterns);
        pane.capturedAt = capturedAt;
      }
    }
  }

  /** Makes the next scan read this pane's processes and screen, whether or not it has printed anything. */
  expire(key: string): void {
    const pane = this.panes.get(key);
    if (pane) Object.assign(pane, { inspectedAt: 0, capturedAt: 0 });
  }

  hasFailed(socket: string): boolean {
    return this.failures.some((failure) => failure.socket === socket);
  }

  private isKnownDead({ identity }: TmuxSocket): boolean {
    return process.uptime() - (this.deadAt.get(identity) ?? Number.NEGATIVE_INFINITY) < DEAD_RETRY_SECONDS;
  }

  private async scanServer({ path, identity }: TmuxSocket, failures: ScanFailure[]): Promise<Pane[]> {
    const server = new TmuxServer(path, this.context.run);
    const list = await listPanes(server);
    if (list.is === 'dead') {
      this.deadAt.set(identity, process.uptime());
      return [];
    }
    if (list.is === 'failed') {
      failures.push({ socket: path, cause: list.cause, lastAnswerAt: this.answeredAt.get(path) ?? null });
      return [...this.panes.values()].filter((pane) => pane.server.socket === path);
    }
    this.answeredAt.set(path, Date.now());
    return Promise.all(list.panes.map((listed) => this.inspect(listed, server)));
  }

  private async inspect(listed: ListedPane, server: TmuxServer): Promise<Pane> {
    const key = `${server.socket} ${listed.serverStartedAt} ${listed.id}`;
    const known = this.panes.get(key);
    const isSameProgram = known?.pid === listed.pid && known.command === listed.command;
    const kept = isSameProgram ? known : undefined;
    const capturedAt = kept?.title === listed.title ? kept.capturedAt : 0;
    if (kept && !hasPrintedSince(listed, kept.inspectedAt)) return { ...kept, ...listed, capturedAt };

    const inspectedAt = Date.now();
    const processes = await paneProcesses(listed, this.context.run);
    const running = this.programAmong(processes);
    const screen = kept?.running?.pid === running?.pid ? (kept?.screen ?? null) : null;
    return { ...listed, key, server, processes, running, screen, inspectedAt, capturedAt: screen ? capturedAt : 0 };
  }

  private programAmong(processes: readonly PaneProcess[]): Pane['running'] {
    this.programs ??= knownPrograms(this.context.settings);
    const candidates = [
      ...processes.filter(({ isForeground }) => isForeground),
      ...processes.filter(({ isStopped }) => isStopped),
    ];
    for (const { pid, argv, isForeground, isStopped } of candidates) {
      const program = programOfProcess(argv, this.programs);
      if (program) return { program, pid, isSuspended: isStopped || !isForeground };
    }
    return null;
  }
}
