/** A Claude home is a folder whose `teams/` holds at least one team. */
import { existsSync, readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { readBytes } from '../../files/read-bytes.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Context, Place } from '../system.ts';

function homeWith(folder: string, isTeam: (team: string) => boolean): Place[] {
  const teams = join(folder, 'teams');
  try {
    if (!existsSync(teams) || !readdirSync(teams).some((name) => isTeam(join(teams, name)))) return [];
  } catch {
    return [];
  }
  return [{ kind: 'claude', path: folder, name: basename(folder) === '.claude' ? 'Claude Code' : basename(folder) }];
}

const hasInboxes = (team: string) => existsSync(join(team, 'inboxes'));
const hasFiles = (team: string) => hasInboxes(team) || existsSync(join(team, 'config.json'));

/** Other projects have a `teams/<name>/config.json` too. */
function namesAgents(team: string): boolean {
  try {
    return /"(leadAgentId|agentId)"/.test(
      readBytes(join(team, 'config.json'), LIMITS.smallFileBytes)?.toString() ?? '',
    );
  } catch {
    return false;
  }
}

export function homeAt(folder: string): Place[] {
  return homeWith(folder, basename(folder) === '.claude' ? hasFiles : (team) => hasInboxes(team) || namesAgents(team));
}

export function ownHome({ env, cwd, home }: Context): Place[] {
  const moved = env.CLAUDE_CONFIG_DIR?.trim().replace(/^~(?=\/|$)/, () => home);
  return homeWith(moved ? resolve(cwd, moved) : join(home, '.claude'), hasFiles);
}
