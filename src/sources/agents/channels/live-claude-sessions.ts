import { join } from 'node:path';
import { Reader } from '../../../files/reader.ts';
import { SECOND } from '../../../model/time.ts';
import { parseElapsedTime } from '../../../programs/process-facts.ts';
import { processState } from '../../../programs/recorded-process.ts';
import { type ClaudeSession, claudeHome, readSessions } from '../../shared/claude-sessions.ts';
import type { Context } from '../../system.ts';

export type LiveSession = ClaudeSession & { folder: string };

/** The sessions of Claude Code whose process still runs. A stale or unreadable record is passed over. */
export class LiveClaudeSessions {
  readonly folder: string;
  private readonly home: string;
  private readonly reader = new Reader(null);
  /** What `ps` said of each record. The reader gives the same object until the file changes. */
  private readonly checked = new WeakMap<ClaudeSession, Promise<boolean>>();

  constructor(
    private readonly context: Context,
    private readonly platform: NodeJS.Platform = process.platform,
  ) {
    this.home = claudeHome(context);
    this.folder = join(this.home, 'sessions');
  }

  async read(): Promise<LiveSession[]> {
    const running = this.reader
      .readAll(() => readSessions(this.reader, this.home))
      .filter((session): session is LiveSession => session.folder !== null && !session.isSpare)
      .filter((session) => processState(session.process) === 'running');
    if (this.platform === 'linux') return running;
    const verdicts = await Promise.all(running.map((session) => this.isWrittenByItsProcess(session)));
    return running.filter((_, index) => verdicts[index]);
  }

  /**
   * Without `/proc`, as on macOS, a process that has been given a dead session's id is known by its age: it started
   * after the record was last written. If `ps` gives no age, the id is believed.
   */
  private isWrittenByItsProcess(session: ClaudeSession): Promise<boolean> {
    const verdict =
      this.checked.get(session) ??
      this.context
        .run('ps', ['-o', 'etime=', '-p', String(session.process.pid)], { timeoutMs: 2 * SECOND })
        .then(({ stdout }) => {
          const age = parseElapsedTime(stdout);
          return age === null || session.statusMs === null || Date.now() - age <= session.statusMs + 5 * SECOND;
        });
    this.checked.set(session, verdict);
    return verdict;
  }
}
