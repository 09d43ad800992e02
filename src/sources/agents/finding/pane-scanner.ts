/** Finds the panes of all the user's tmux servers, and the agent program in each. Only what changed is read again. */
import { resolve } from 'node:path';
import { realPath } from '../../../files/real-path.ts';
import { SECOND } from '../../../model/time.ts';
import { isInteractiveShell, type PaneProcess, paneProcesses } from '../../../programs/pane-processes.ts';
import { captureScreens, type ListedPane, listPanes } from '../../../programs/tmux/tmux-list.ts';
import { paneContent } from '../../../programs/tmux/tmux-pane.ts';
import {
  findSockets,
  isListening,
  ownSocket,
  TmuxServer,
  type TmuxSocket,
} from '../../../programs/tmux/tmux-server.ts';
import type { Context } from '../../system.ts';
import type { PaneContent, ScreenReading } from '../pane.ts';
import { type AgentProgram, type Invocation, invocationOf, knownPrograms } from '../programs/index.ts';
import { drawnWhole, readScreen } from '../screen/read-screen.ts';

export interface Pane extends ListedPane {
  /** Names it among all servers, past and present. */
  key: string;
  server: TmuxServer;
  processes: PaneProcess[];
  /** The known agent program that it runs, and that program's first process. A suspended one has left the pane to the shell. */
  running: {
    program: AgentProgram;
    pid: number;
    isSuspended: boolean;
    isRelayed?: boolean;
    invocation: Invocation;
  } | null;
  /** `null` until `readScreens` has read it. */
  screen: ScreenReading | null;
  /** What it showed then. */
  content?: PaneContent;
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

/** A server that has ended leaves its socket behind, and so does one that is just starting. */
const DEAD_RETRY_SECONDS = 30;
/** A server that runs takes a connection within a few milliseconds, however many panes it has. */
const SILENT_AFTER_MS = 500;

/**
 * Whether a pane whose last output has kept its time may still have printed since it was read. tmux dates output to the
 * second. No other times are compared, because the clock may be set back.
 */
const mayHavePrinted = ({ activeAt }: ListedPane, readAt: number) =>
  readAt === 0 || Math.abs(readAt - activeAt) < SECOND;

const ONE_SHOT: ScreenReading = {
  state: 'working',
  input: 'absent',
  rule: 'one-shot',
  evidence: 'It was started for one prompt, and ends when that is done.',
};

export class PaneScanner {
  /** The servers that did not answer the last scan. Their panes are kept as they were. */
  failures: ScanFailure[] = [];
  private panes = new Map<string, Pane>();
  private readonly deadAt = new Map<string, number>();
  private readonly answeredAt = new Map<string, number>();
  /** The identities of the sockets whose servers have not yet taken a connection. */
  private readonly unanswered = new Set<string>();
  private knownPrograms?: readonly AgentProgram[];

  constructor(private readonly context: Context) {}

  private get programs(): readonly AgentProgram[] {
    this.knownPrograms ??= knownPrograms(this.context.settings);
    return this.knownPrograms;
  }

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
    const due = panes.filter((pane) => mayHavePrinted(pane, pane.capturedAt) && !this.hasFailed(pane.server.socket));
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
        const again = async () => paneContent((await captureScreens(server, [pane.id])).get(pane.id) ?? '', pane.title);
        pane.content = await drawnWhole(pane.running?.program ?? null, paneContent(styled, pane.title), again);
        const read = readScreen(pane.running?.program ?? null, pane.content, promptPatterns);
        pane.screen =
          pane.running?.invocation.isOneShot && read.state !== 'asking'
            ? ONE_SHOT
            : withLastingLimit(read, pane.screen);
        pane.capturedAt = capturedAt;
      }
    }
  }

  /** Whether any of these panes shows a dialog now. It costs far less than a scan, and changes nothing that is known. */
  async showsDialog(panes: readonly Pane[]): Promise<boolean> {
    for (const [socket, server] of new Map(panes.map(({ server }) => [server.socket, server]))) {
      const own = panes.filter((pane) => pane.server.socket === socket && !this.hasFailed(socket));
      const screens = await captureScreens(
        server,
        own.map(({ id }) => id),
      );
      const asks = ({ id, running }: Pane) =>
        readScreen(running?.program ?? null, paneContent(screens.get(id) ?? '', ''), []).state === 'asking';
      if (own.some(asks)) return true;
    }
    return false;
  }

  /** A program has reported that it is this process of the pane, whatever a launcher has renamed it to. */
  identify(pane: Pane, name: string, pid: number): void {
    const program = this.programs.find((each) => each.name === name);
    const found = pane.processes.find((each) => each.pid === pid);
    if (!program || !found) return;
    pane.running = { program, pid, isSuspended: found.isStopped || !found.isForeground, invocation: {} };
    pane.capturedAt = 0;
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

  /** `null` for a server that is stopped. Only the first scan waits for it. */
  private async isAlive({ path, identity }: TmuxSocket): Promise<boolean | null> {
    if (this.unanswered.has(identity)) return null;
    const answer = isListening(path).finally(() => this.unanswered.delete(identity));
    this.unanswered.add(identity);
    let timer: NodeJS.Timeout | undefined;
    // The second wait starts afresh, in case it was this process that was busy throughout the first.
    const silence = new Promise<null>((done) => {
      timer = setTimeout(() => (timer = setTimeout(done, SILENT_AFTER_MS / 2, null)), SILENT_AFTER_MS / 2);
    });
    return Promise.race([answer, silence]).finally(() => clearTimeout(timer));
  }

  private async scanServer(socket: TmuxSocket, failures: ScanFailure[]): Promise<Pane[]> {
    const { path, identity } = socket;
    const isAlive = await this.isAlive(socket);
    const server = new TmuxServer(path, this.context.run);
    const list = isAlive && (await listPanes(server));
    if (list === false || list?.is === 'dead') {
      this.deadAt.set(identity, process.uptime());
      return [];
    }
    if (list?.is !== 'listed') {
      const cause = list?.cause ?? 'it does not answer';
      failures.push({ socket: path, cause, lastAnswerAt: this.answeredAt.get(path) ?? null });
      return [...this.panes.values()].filter((pane) => pane.server.socket === path);
    }
    this.answeredAt.set(path, Date.now());
    const panes = list.panes.map((listed) => this.carryOver(listed, server));
    await this.inspect(panes.filter((pane) => mayHavePrinted(pane, pane.inspectedAt)));
    for (const pane of panes) {
      const told = pane.running?.invocation.folder;
      if (told) pane.folder = realPath(resolve(pane.folder, told));
    }
    return panes;
  }

  /** The pane as it is listed now, with what was read of it before and whether that is still current. */
  private carryOver(listed: ListedPane, server: TmuxServer): Pane {
    const key = `${server.socket} ${listed.serverStartedAt} ${listed.id}`;
    const known = this.panes.get(key);
    if (known?.pid !== listed.pid || known.command !== listed.command || known.relayedProgram !== listed.relayedProgram)
      return { ...listed, key, server, processes: [], running: null, screen: null, inspectedAt: 0, capturedAt: 0 };
    const isQuiet = known.activeAt === listed.activeAt;
    const capturedAt = isQuiet && known.title === listed.title ? known.capturedAt : 0;
    return { ...known, ...listed, inspectedAt: isQuiet ? known.inspectedAt : 0, capturedAt };
  }

  private async inspect(panes: readonly Pane[]): Promise<void> {
    const inspectedAt = Date.now();
    const found = await paneProcesses(
      panes.map(({ pid }) => pid),
      this.context.run,
    );
    for (const pane of panes) {
      const processes = found.get(pane.pid) ?? [];
      const running = this.programAmong(processes) ?? this.relayedIn(pane, processes);
      if (running?.pid !== pane.running?.pid) Object.assign(pane, { screen: null, capturedAt: 0 });
      Object.assign(pane, { processes, running, inspectedAt });
    }
  }

  private programAmong(processes: readonly PaneProcess[]): Pane['running'] {
    const candidates = [
      ...processes.filter(({ isForeground }) => isForeground),
      ...processes.filter(({ isStopped }) => isStopped),
    ];
    for (const { pid, argv, isForeground, isStopped } of candidates) {
      const found = invocationOf(argv, this.programs);
      if (found) return found.invocation.isNoAgent ? null : { ...found, pid, isSuspended: isStopped || !isForeground };
    }
    return null;
  }

  private relayedIn({ relayedProgram }: Pane, processes: readonly PaneProcess[]): Pane['running'] {
    const program = this.programs.find(({ name }) => name === relayedProgram);
    const relay = program && processes.find((each) => each.isForeground && !isInteractiveShell(each));
    return relay ? { program, pid: relay.pid, isSuspended: false, isRelayed: true, invocation: {} } : null;
  }
}

/** The wait for a limit counts down, and does not become a short one by that. */
function withLastingLimit(read: ScreenReading, earlier: ScreenReading | null): ScreenReading {
  const wasLong = earlier?.state === 'working' && earlier.limit?.isLong;
  return wasLong && read.state === 'working' && read.limit ? { ...read, limit: earlier.limit } : read;
}
