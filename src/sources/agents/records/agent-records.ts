/**
 * A small record of each agent that any swarmtop has seen, so that one which has ended can still be listed, told from a
 * crash and resumed, also after a reboot. A record holds nothing that the agent or its owner said.
 */
import { existsSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { findRepository } from '../../../files/git-repository.ts';
import { Reader } from '../../../files/reader.ts';
import { StateStore } from '../../../files/state-store.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { maskSecrets } from '../../../model/secrets.ts';
import { DAY, MINUTE, SECOND } from '../../../model/time.ts';
import { isInteractiveShell } from '../../../programs/pane-processes.ts';
import { processState, type RecordedProcess, recordProcess } from '../../../programs/recorded-process.ts';
import type { RunningAgent } from '../running-agent.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import { type AgentRecord, type EndedAgent, type Ending, endingSchema, isCrash, recordSchema } from './record-file.ts';

/** What the teams' files and the transcripts know of an agent. */
interface Witnesses {
  placesOf(agent: RunningAgent): string[];
  /** It is also true while a team of the agent's has not been read. */
  mayHoldTask(record: AgentRecord): boolean;
  conversationOf(record: AgentRecord): Conversation | null | undefined;
}

/** An agent that its owner may want back is listed over a weekend. */
const RESUMABLE_MS = 3 * DAY;
const FINISHED_MS = 10 * MINUTE;
/** For the record of a process on another machine or in another container, whose end cannot be seen from here. */
const UNCHECKED_MS = 90 * DAY;

export class AgentRecords {
  private readonly records: StateStore<AgentRecord>;
  /** An ending has its own file, so that a dashboard which still sees the agent cannot write over `agent stop`'s. */
  private readonly endings: StateStore<Ending>;
  private readonly reader = new Reader(null);
  /** The records that could not be written, which this process can still use. */
  private readonly unsaved = new Map<string, AgentRecord>();
  private readonly judged = new Map<string, Ending>();

  /** With `isReadOnly`, nothing is written. */
  constructor(
    folder: string,
    private readonly isReadOnly: boolean,
  ) {
    this.records = new StateStore(join(folder, 'known'), recordSchema);
    this.endings = new StateStore(join(folder, 'ended'), endingSchema);
  }

  /** Call it before ending an agent on purpose, so that no swarmtop takes that for a crash. */
  markStopped(key: string): void {
    if (!this.isReadOnly) this.endings.write(key, { at: Date.now(), how: 'stopped', inMidTurn: false });
  }

  /** Notes the session that a program was started with, before the program itself reports it. */
  noteSession(key: string, id: string): void {
    const record = this.records.read(key);
    if (record && !record.session) this.records.tryWrite(key, { ...record, session: { id, transcript: null } });
  }

  /** Drops all that is kept of an agent: one that has been resumed or removed, or whose stop failed. */
  forget(key: string): void {
    this.unsaved.delete(key);
    this.judged.delete(key);
    if (this.isReadOnly) return;
    this.records.remove(key);
    this.endings.remove(key);
  }

  /** Records the agents that run, and gives those that have ended and are still to be listed. */
  update(running: readonly RunningAgent[], { placesOf, mayHoldTask, conversationOf }: Witnesses): EndedAgent[] {
    const known = new Map([...this.readAll(), ...this.unsaved]);
    const present = new Map(running.flatMap((agent) => this.remember(agent, placesOf(agent), known)));
    const isWorthKeeping = (key: string, record: AgentRecord, ending: Ending | null) => {
      if ([...present.values()].some((successor) => replaces(successor, record, ending))) return false;
      if (!ending) return Date.now() - (this.records.modifiedMs(key) ?? Date.now()) < UNCHECKED_MS;
      // A named agent's worktree may hold work that has yet to land.
      const hasWorktree =
        Boolean(record.tmux?.tag) && existsSync(record.folder) && findRepository(record.folder)?.isLinked;
      const isResumable = hasWorktree || ending.how === 'stopped' || isCrash(ending, mayHoldTask(record));
      return Date.now() - ending.at < (isResumable || record.hasUnread ? RESUMABLE_MS : FINISHED_MS);
    };
    return [...known].flatMap(([key, record]): EndedAgent | [] => {
      if (present.has(key)) return [];
      const ending = this.endingOf(key, record, conversationOf);
      if (isWorthKeeping(key, record, ending)) return ending ? { ...record, key, ending } : [];
      this.forget(key);
      return [];
    });
  }

  private readAll(): Map<string, AgentRecord> {
    const { reader, records } = this;
    const read = (key: string) => reader.file(records.pathOf(key), records.parse)?.value;
    const entries = reader.readAll(() => records.names().map((key) => [key, read(key)] as const));
    return new Map(entries.flatMap(([key, record]) => (record ? [[key, record]] : [])));
  }

  private remember(
    agent: RunningAgent,
    places: string[],
    known: ReadonlyMap<string, AgentRecord>,
  ): [string, AgentRecord][] {
    const { pid, program, links, pane } = agent;
    // A Claude Code teammate is its lead's to start and to end.
    if (pid === null || program === null || links[0]?.by === 'its recorded id') return [];
    // A program that is losing its terminal still reports for a moment, with no pane, and so under another key.
    const inPane = pane ? undefined : [...known].find(([, each]) => each.tmux && isSameProcess(each.process, pid));
    if (inPane) return [inPane];
    const earlier = known.get(agent.key);
    const record = recordOf({ ...agent, pid, program }, places, earlier);
    // Another swarmtop may have stopped and forgotten it since this look began, and it must not come back.
    if (JSON.stringify(record) !== JSON.stringify(earlier) && processState(record.process) !== 'ended') {
      if (!this.isReadOnly && this.records.tryWrite(agent.key, record)) this.unsaved.delete(agent.key);
      else this.unsaved.set(agent.key, record);
    }
    return [[agent.key, record]];
  }

  /** `null` while the process may still run. The first swarmtop that misses it decides for all. */
  private endingOf(key: string, record: AgentRecord, conversationOf: Witnesses['conversationOf']): Ending | null {
    const known = this.judged.get(key);
    if (known) return known;
    if (!hasEnded(record.process, this.records.modifiedMs(key))) return null;
    const stored = this.endings.read(key);
    const recordedAt = this.records.modifiedMs(key);
    // Another swarmtop has just forgotten it, together with the note that it was stopped.
    if (recordedAt === null && !this.unsaved.has(key)) return null;
    const ending = stored ?? judgeEnding(record, recordedAt, conversationOf(record));
    if (!this.isReadOnly && !existsSync(this.endings.pathOf(key))) this.endings.tryWrite(key, ending);
    this.judged.set(key, ending);
    return ending;
  }
}

const isSameProcess = (recorded: RecordedProcess, pid: number) =>
  recorded.pid === pid && processState(recorded) === 'running';

/** The fields are in the schema's order, so that a record that has not changed has the same JSON. */
function recordOf(
  agent: RunningAgent & { pid: number; program: string },
  places: string[],
  earlier?: AgentRecord,
): AgentRecord {
  const { identity, id, pid, program, folder, pane, reports } = agent;
  const session = agent.session ?? earlier?.session;
  return {
    identity,
    id,
    name: reports.find(({ name }) => name)?.name ?? null,
    program,
    folder,
    options: pane?.running?.invocation.kept?.map(maskSecrets) ?? earlier?.options,
    session: session ? { id: session.id, transcript: session.transcript } : null,
    process: earlier?.process.pid === pid ? earlier.process : recordProcess(pid),
    liveFile: reports.find(({ liveFile }) => liveFile)?.liveFile ?? earlier?.liveFile ?? null,
    tmux: placeInTmux(agent, earlier?.tmux?.server),
    // Not every swarmtop opens every team.
    links: places.length === 0 && earlier && earlier.tmux?.tag === pane?.tag ? earlier.links : places,
    isBusy: isBusy(agent) ?? earlier?.isBusy ?? false,
    // While a program exits, its state is not known.
    hasUnread: agent.unread.length > 0 || (agent.status.state === 'unknown' && earlier?.hasUnread === true),
  };
}

function placeInTmux({ pane }: RunningAgent, server?: RecordedProcess): AgentRecord['tmux'] {
  // A session in the background outlives the pane that shows it.
  if (!pane || pane.running?.invocation.attachesTo) return null;
  return {
    socket: pane.server.socket,
    server: server?.pid === pane.serverPid ? server : recordProcess(pane.serverPid),
    session: pane.position.replace(/:[^:]*$/, ''),
    pane: pane.key,
    tag: pane.tag,
    isAlone: pane.isOnlyPane && !pane.processes.some(isInteractiveShell),
  };
}

/** Whether a turn is under way, or `null` where nothing says. */
function isBusy({ status, pane, reports, transcript }: RunningAgent): boolean | null {
  const isMidTurn = transcript?.conversation?.isMidTurn ?? false;
  // A run for one prompt shows as working until it ends, also when it ends well.
  if (pane?.running?.invocation.isOneShot) return isMidTurn;
  switch (status.state) {
    case 'unknown':
      return null;
    case 'asking':
      // A no at a start-up dialog ends the program.
      return isMidTurn || reports.length > 0 || !['trust', 'other'].includes(status.request?.type ?? '');
    case 'limited':
      return pane?.screen?.state === 'working';
    default:
      return status.state === 'working';
  }
}

/** Whether a running agent is the recorded one, or has taken over its conversation, pane, name or place in a team. */
function replaces(running: AgentRecord, record: AgentRecord, ending: Ending | null): boolean {
  if (!ending) return running.process.pid === record.process.pid && running.process.start === record.process.start;
  const names = ({ id, folder, session, tmux, links }: AgentRecord) => [
    `${id} ${folder}`,
    session?.id,
    tmux?.pane,
    ...links,
  ];
  return names(record).some((name) => name && names(running).includes(name));
}

/** Where a process's start is not known, as on macOS, one from before the last boot has ended, whoever has its id now. */
function hasEnded(process: RecordedProcess, recordedAt: number | null): boolean {
  const isFromLastBoot = process.start === null && (recordedAt ?? Date.now()) < Date.now() - uptime() * SECOND - MINUTE;
  return isFromLastBoot || processState(process) === 'ended';
}

/** The record may be days old, so a transcript that was written after it knows better. */
function judgeEnding(
  { tmux, liveFile, isBusy, session }: AgentRecord,
  recordedAt: number | null,
  conversation: Conversation | null | undefined,
): Ending {
  const at = Date.now();
  const writtenAt = (session?.transcript && tryStat(session.transcript)?.mtimeMs) || 0;
  const lastTurn = writtenAt >= (recordedAt ?? 0) ? conversation?.turns.at(-1)?.state : undefined;
  const inMidTurn = lastTurn ? lastTurn === 'running' : isBusy;
  // A program that loses its terminal cleans up, and may note that its turn was interrupted.
  const wasCutOff = inMidTurn || (isBusy && lastTurn === 'interrupted');
  if (tmux && hasEnded(tmux.server, recordedAt) && (wasCutOff || !tmux.isAlone))
    return { at, how: 'server-ended', inMidTurn: wasCutOff };
  const hasCleanedUp = liveFile !== null && !existsSync(liveFile);
  return hasCleanedUp ? { at, how: 'quit', inMidTurn: false } : { at, how: 'vanished', inMidTurn };
}
