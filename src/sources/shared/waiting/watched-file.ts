import type { Stats } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { findConflict } from '../../../files/conflict-markers.ts';
import { decode } from '../../../files/encoding.ts';
import { readBytes } from '../../../files/read-bytes.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { ParseError } from '../../../model/errors.ts';
import { LIMITS } from '../../../model/limits.ts';
import type { GitActivity, GitState } from './git-activity.ts';

export type Content = { state: 'text'; text: string } | { state: 'missing' | 'conflict' | 'unreadable' };

export interface FileVersion {
  content: Content;
  /** Git made this version, or may have. Whatever it holds is no answer. */
  byGit: boolean;
  /** The branch that was checked out when this file came to be here; undefined outside git. */
  branch: string | undefined;
}

/** Some editors save by removing a file and making it again. */
const REMOVAL_SETTLE_MS = 200;
/** A lock that is held for longer than this was left behind, or waits for a commit message. */
const GIT_PATIENCE_MS = 3000;
/** A file changed this recently can change again without its times moving. */
const TIMESTAMP_GRAIN_MS = 2000;

/** Inode numbers are used again at once, so the time of creation is part of it. An empty file may yet be filled by git. */
const identityOf = (stats: Stats | null) =>
  stats?.birthtimeMs && stats.size > 0 ? `${stats.ino} ${stats.birthtimeMs}` : undefined;

const stampOf = (stats: Stats | null) => stats && `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;

/** One file that may come to hold an answer. Each look says how it has changed, and whether git did that. */
export class WatchedFile {
  private last: { stats: Stats | null; content: Content; isSettled: boolean } | undefined;
  /** The last version had conflict markers, so the next one that can be read is only a choice between git's sides. */
  private isConflicted = false;

  private branch: string | undefined;

  /**
   * `gitBefore` is git's state at a time when the file was known to be in order. `identity` names the file on disk that
   * was last seen, if any was. While that stays the same, the file has only been edited in place, which git never does.
   */
  constructor(
    readonly path: string,
    private readonly git: GitActivity | null,
    private gitBefore: GitState | undefined,
    public identity?: string,
  ) {}

  /** The versions since the last look, oldest first. It costs two `stat` calls when there are none. */
  async look(): Promise<FileVersion[]> {
    for (;;) {
      const gitNow = this.git?.state();
      const stats = tryStat(this.path);
      if (this.last?.isSettled && stampOf(this.last.stats) === stampOf(stats)) {
        this.gitBefore = gitNow;
        return [];
      }
      const content = readContent(this.path);
      const isChanged = JSON.stringify(content) !== JSON.stringify(this.last?.content);
      const versions = isChanged ? await this.attribute(content, stats) : [];
      // A file that changed while it was being judged is judged again.
      if (stampOf(tryStat(this.path)) !== stampOf(stats)) continue;
      this.gitBefore = gitNow;
      this.remember(stats, content, versions);
      return versions;
    }
  }

  private remember(stats: Stats | null, content: Content, versions: readonly FileVersion[]): void {
    this.last = { stats, content, isSettled: !stats || Math.abs(Date.now() - stats.ctimeMs) > TIMESTAMP_GRAIN_MS };
    this.identity = identityOf(stats);
    this.branch = versions.at(-1)?.branch ?? this.branch;
    if (content.state === 'conflict' || content.state === 'text') this.isConflicted = content.state === 'conflict';
  }

  private async attribute(content: Content, stats: Stats | null): Promise<FileVersion[]> {
    const { git } = this;
    if (!git) {
      if (!stats) await sleep(REMOVAL_SETTLE_MS);
      return [{ content, byGit: this.isConflicted, branch: undefined }];
    }
    const deadline = performance.now() + GIT_PATIENCE_MS;
    while (git.isRunning() && performance.now() < deadline) await sleep(10);
    const { branch } = git.state();
    if (this.isConflicted) return [{ content, byGit: true, branch }];
    if (!stats) return [{ content, byGit: await this.mayGitHaveRemoved(git), branch }];
    if (this.identity !== undefined && this.identity === identityOf(stats)) {
      return [{ content, byGit: false, branch: this.branch ?? branch }];
    }
    return (await this.attributeNewFile(git, content, stats)).map((version) => ({ ...version, branch }));
  }

  private async attributeNewFile(git: GitActivity, content: Content, stats: Stats) {
    const { path } = this;
    const hasGitRun = git.hasRunSince(stats.birthtimeMs || stats.ctimeMs);
    if (await git.mayHaveWritten(path, stats)) return [{ content, byGit: true }];
    const tracked = await git.trackedText(path);
    const isAsTracked = content.state === 'text' && content.text.trim() === tracked;
    if (isAsTracked) return [{ content, byGit: await git.hasRevertedOthers() }];
    // Git may have put the file back just before someone edited it, so that git's own version was never seen.
    const isMaybeMissed = tracked !== null && (hasGitRun || this.gitBefore?.lastRunMs !== git.state().lastRunMs);
    const missed: Content[] = isMaybeMissed ? [{ state: 'text', text: `${tracked}\n` }] : [];
    return [...missed.map((gits) => ({ content: gits, byGit: true })), { content, byGit: false }];
  }

  private async mayGitHaveRemoved(git: GitActivity): Promise<boolean> {
    const hasRun = git.isRunning() || git.state().lastRunMs !== this.gitBefore?.lastRunMs;
    await sleep(REMOVAL_SETTLE_MS);
    return hasRun || git.mayHaveCleaned(this.path);
  }
}

function readContent(path: string): Content {
  try {
    const bytes = readBytes(path, LIMITS.fileBytes);
    if (!bytes) return { state: 'missing' };
    const { text } = decode(bytes);
    return findConflict(text) === -1 ? { state: 'text', text } : { state: 'conflict' };
  } catch {
    return { state: 'unreadable' };
  }
}

/** What a version holds: `null` for a missing file, and undefined for one that cannot be read, such as half a save. */
export function parseVersion<T>({ content }: FileVersion, parse: (text: string) => T): T | null | undefined {
  if (content.state !== 'text') return content.state === 'missing' ? null : undefined;
  try {
    return parse(content.text);
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}
