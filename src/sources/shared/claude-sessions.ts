/** Claude Code keeps a record of each running session in `sessions/<pid>.json`. The file stays after `kill -9`. */

import { join, resolve } from 'node:path';
import { parseJson } from '../../files/json.ts';
import type { Reader } from '../../files/reader.ts';
import { ParseError } from '../../model/errors.ts';
import { isRecord, textOf } from '../../model/json-value.ts';
import { LIMITS } from '../../model/limits.ts';
import { expandHome } from '../../model/text.ts';
import { parseTime } from '../../model/time.ts';
import type { RecordedProcess } from '../../programs/recorded-process.ts';
import type { Context } from '../system.ts';

const STATUSES = ['idle', 'busy', 'waiting'] as const;

export interface ClaudeSession {
  process: RecordedProcess;
  id: string | null;
  name: string | null;
  /** Whether the user chose that name. Claude Code otherwise makes one up from the folder's. */
  isNamedByUser: boolean;
  folder: string | null;
  /** `null` for a status that is missing or unknown. */
  status: (typeof STATUSES)[number] | null;
  /** When the status last changed. */
  statusMs: number | null;
  /** What it waits for, in Claude Code's words, such as `permission prompt`. */
  waitingFor: string | null;
  /** When it was last given a prompt. */
  promptedMs: number | null;
  /** Whether it is the worker that the daemon keeps ready for the next session in the background. */
  isSpare: boolean;
  /** Its tmux pane, such as `%3`. The record does not say on which server. */
  pane: string | null;
}

/** The user's Claude Code folder: `CLAUDE_CONFIG_DIR`, or else `~/.claude`. */
export function claudeHome({ env, cwd, home }: Pick<Context, 'env' | 'cwd' | 'home'>): string {
  const moved = expandHome(env.CLAUDE_CONFIG_DIR?.trim() ?? '', home);
  return moved ? resolve(cwd, moved) : join(home, '.claude');
}

/** Every record, whether or not its process still runs. The same folder holds keys, which are never opened. */
export function readSessions(reader: Reader, home: string): ClaudeSession[] {
  return reader
    .list(join(home, 'sessions'))
    .filter(({ name }) => /^\d+\.json$/.test(name))
    .flatMap(({ path }) => reader.file(path, parseSession, LIMITS.smallFileBytes)?.value ?? []);
}

export function parseSession(text: string): ClaudeSession {
  const record = parseJson(text);
  const process = recordedProcessOf(record);
  if (!isRecord(record) || !process) throw new ParseError(1, 'it is not the record of a session: it has no pid');
  return {
    process,
    id: textOf(record.sessionId),
    name: textOf(record.name),
    isNamedByUser: (record.nameSource ?? 'user') === 'user',
    folder: textOf(record.cwd),
    // `shell` is idle, with a command that runs in the background.
    status: record.status === 'shell' ? 'idle' : (STATUSES.find((status) => status === record.status) ?? null),
    statusMs: parseTime(record.statusUpdatedAt ?? record.updatedAt),
    waitingFor: textOf(record.waitingFor),
    promptedMs: parseTime(record.promptedAt),
    isSpare: record.spare === true,
    pane: /%\d+$/.exec(textOf(record.tmux) ?? '')?.[0] ?? null,
  };
}

/**
 * Reads the process in a session's record, or in a team's `leadProcess`. A team says where it ran as
 * `pidSpace: "<host>#pid:[<n>]"`, and a session as `pidDomain: "linux:<machine id>:pid:[<n>]"`.
 */
export function recordedProcessOf(record: unknown): RecordedProcess | null {
  if (!isRecord(record)) return null;
  const pid = Number(textOf(record.pid));
  if (!Number.isSafeInteger(pid) || pid <= 0) return null;
  return {
    pid,
    start: textOf(record.procStart),
    host: /^([^#]+)#/.exec(textOf(record.pidSpace) ?? '')?.[1] ?? null,
    namespace: /pid:\[\d+\]$/.exec(textOf(record.pidSpace ?? record.pidDomain) ?? '')?.[0] ?? null,
  };
}
