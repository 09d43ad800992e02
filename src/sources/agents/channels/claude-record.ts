/** Claude Code's own record of each session says whether it works, waits or is idle. It needs no set-up. */
import { join } from 'node:path';
import type { ProgramChannel, ProgramReport, ReportedState } from '../sending/channel.ts';
import type { LiveClaudeSessions, LiveSession } from './live-claude-sessions.ts';

export function claudeRecordChannel(sessions: LiveClaudeSessions): ProgramChannel {
  const reportOf = (session: LiveSession): ProgramReport[] => {
    const state = stateOf(session);
    const path = join(sessions.folder, `${session.process.pid}.json`);
    const detail = session.status === 'waiting' && session.waitingFor ? ` (${session.waitingFor})` : '';
    const evidence = `${path} says ${session.status}${detail}`;
    return state ? [{ ...identityOf(session), ...state, evidence, liveFile: path }] : [];
  };
  return {
    name: "Claude Code's session record",
    look: async () => (await sessions.read()).flatMap(reportOf),
    folders: [sessions.folder],
  };
}

/** The fields of a report that say which agent it is about. */
export function identityOf({ id, process, folder, name, isNamedByUser, statusMs }: LiveSession) {
  return {
    program: 'claude',
    session: id ?? String(process.pid),
    pid: process.pid,
    folder,
    name: isNamedByUser ? name : null,
    since: statusMs,
  };
}

/** A run of `claude -p` records no status, and is left out. After an API error the record says `idle`. */
function stateOf({ status, statusMs, promptedMs }: LiveSession): ReportedState | null {
  switch (status) {
    case 'busy':
      return { state: 'working' };
    case 'waiting':
      return { state: 'asking', request: null };
    case 'idle':
      // A prompt is recorded a moment before the status changes.
      return {
        state: 'idle',
        hasFinishedTurn: promptedMs !== null && promptedMs <= (statusMs ?? promptedMs),
        lastWords: null,
      };
    case null:
      return null;
  }
}
