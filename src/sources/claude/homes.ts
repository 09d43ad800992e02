/** A Claude home is a folder whose `teams/` holds a team, or one of whose running sessions has tasks. */
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readBytes } from '../../files/read-bytes.ts';
import { Reader } from '../../files/reader.ts';
import { LIMITS } from '../../model/limits.ts';
import { processState } from '../../programs/recorded-process.ts';
import { type ClaudeSession, claudeHome, readSessions } from '../shared/claude-sessions.ts';
import type { Context, SourceLocation } from '../system.ts';

export function homeAt(folder: string): SourceLocation[] {
  return homeWith(folder, basename(folder) === '.claude' ? hasFiles : (team) => hasInboxes(team) || namesAgents(team));
}

export const ownHome = (context: Context): SourceLocation[] => homeWith(claudeHome(context), hasFiles);

export function runningSessions(reader: Reader, home: string): ClaudeSession[] {
  return readSessions(reader, home).filter(({ process }) => processState(process) === 'running');
}

/** Where a session keeps its own tasks. `null` if its id could name a folder elsewhere. */
export function taskFolderOf(home: string, { id }: ClaudeSession): string | null {
  return id !== null && /^[\w-]+$/.test(id) ? join(home, 'tasks', id) : null;
}

function homeWith(folder: string, isTeam: (team: string) => boolean): SourceLocation[] {
  if (!hasTeam(join(folder, 'teams'), isTeam) && !hasSessionWithTasks(folder)) return [];
  return [{ kind: 'claude', path: folder, name: basename(folder) === '.claude' ? 'Claude Code' : basename(folder) }];
}

function hasTeam(teams: string, isTeam: (team: string) => boolean): boolean {
  try {
    return existsSync(teams) && readdirSync(teams).some((name) => isTeam(join(teams, name)));
  } catch {
    return false;
  }
}

function hasSessionWithTasks(home: string): boolean {
  if (!existsSync(join(home, 'tasks'))) return false;
  return runningSessions(new Reader(null), home).some((session) => existsSync(taskFolderOf(home, session) ?? ''));
}

const hasInboxes = (team: string) => existsSync(join(team, 'inboxes'));
const hasFiles = (team: string) => hasInboxes(team) || existsSync(join(team, 'config.json'));

/** Other projects have a `teams/<name>/config.json` too. */
function namesAgents(team: string): boolean {
  try {
    const config = readBytes(join(team, 'config.json'), LIMITS.smallFileBytes)?.toString() ?? '';
    return /"(leadAgentId|agentId)"/.test(config);
  } catch {
    return false;
  }
}
