/** What an aborted run leaves behind, and the commands that would clear it away. Nothing here runs them. */
import { type Dirent, readdirSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { decode } from '../../files/encoding.ts';
import { isMissing, readBytes } from '../../files/read-bytes.ts';
import { tryStat } from '../../files/try-stat.ts';
import { causeOf } from '../../model/errors.ts';
import { LIMITS } from '../../model/limits.ts';
import { listCheckouts } from '../../programs/git-worktrees.ts';
import type { Runner } from '../../programs/run.ts';
import type { ProjectKind } from './formats/team-config.ts';
import type { Layout } from './layout.ts';

export interface Workspaces {
  kind: ProjectKind;
  places: string[];
  /** Each as its words, to be quoted. */
  commands: string[][];
  notes: string[];
  rollbackHint: string;
  /** They could not be listed, so having no command does not mean that nothing is left. */
  isUnknown?: true;
}

/** A project that names no kind is judged by what its run has left. */
export async function findWorkspaces(
  layout: Layout,
  named: ProjectKind | null,
  run: Runner,
  signal: AbortSignal,
): Promise<Workspaces> {
  const has = (folder: string) => entriesOf(folder, []).length > 0;
  const kind = named ?? (has(layout.forks) ? 'content' : has(layout.snapshots) ? 'office' : 'development');
  if (kind === 'development') return worktreesOf(layout, run, signal);
  return kind === 'office' ? snapshotsOf(layout) : forksOf(layout, kind);
}

/** The names that the scheduler, the merger and Claude Code give the branches of a run. */
const RUN_BRANCH = /^(?:agent\/|agent-team\/|worktree-agent-)/;

async function worktreesOf({ project }: Layout, run: Runner, signal: AbortSignal): Promise<Workspaces> {
  const rollbackHint = 'Remove the worktrees and delete their branches. Revert by hand whatever was merged already.';
  const found = await listCheckouts(run, project, signal);
  if ('failure' in found) {
    const none: Workspaces = { kind: 'development', places: [], commands: [], notes: [], rollbackHint };
    if (/not a git repository \(or any/.test(found.failure)) {
      const notes = ['The project is in no git repository, so there is no worktree.'];
      return { ...none, notes, rollbackHint: 'Revert by hand whatever the agents changed.' };
    }
    return { ...none, notes: [`The worktrees could not be listed (${found.failure}).`], isUnknown: true };
  }
  const loose = found.branches.filter((name) => RUN_BRANCH.test(name));
  const branches = [...found.worktrees.flatMap(({ branch }) => branch ?? []), ...loose];
  return {
    kind: 'development',
    places: [
      ...found.worktrees.map(({ path, branch }) => `${path} (${branch === null ? 'detached' : `branch ${branch}`})`),
      ...loose.map((name) => `branch ${name}`),
    ],
    commands: [
      ...found.worktrees.map(({ path }) => ['git', 'worktree', 'remove', '--', path]),
      ...branches.map((name) => ['git', 'branch', '-D', '--', name]),
    ],
    notes: [
      found.worktrees.length > 0 ? 'Every worktree is listed: keep any that is your own.' : 'There is no worktree.',
    ],
    rollbackHint,
  };
}

function forksOf({ forks }: Layout, kind: ProjectKind): Workspaces {
  const notes: string[] = [];
  const places = entriesOf(forks, notes).flatMap((entry) => (entry.isFile() ? [] : join(forks, entry.name)));
  return {
    kind,
    places,
    commands: places.map((path) => ['rm', '-rf', '--', path]),
    notes: places.length + notes.length > 0 ? notes : ['There is no fork.'],
    rollbackHint: 'Nothing has left the forks, so removing them discards the run.',
  };
}

const MANIFEST = 'MANIFEST.jsonl';

function snapshotsOf({ project, snapshots }: Layout): Workspaces {
  const notes: string[] = [];
  const places = entriesOf(snapshots, notes).flatMap((entry) =>
    entry.isDirectory() ? join(snapshots, entry.name) : [],
  );
  const copies = places.flatMap((folder) => {
    const originals = manifestOf(folder, project, notes);
    return filesUnder(folder, notes).flatMap((snapshot) => {
      const original = resolve(project, originals.get(snapshot) ?? relative(folder, snapshot));
      if (original.startsWith(project + sep)) return { snapshot, original, takenMs: tryStat(snapshot)?.ctimeMs ?? 0 };
      notes.push(`${snapshot} is left out: its manifest points outside the project, to ${original}.`);
      return [];
    });
  });
  if (copies.length === 0) notes.push('There is no snapshot, so the outputs need checking by hand.');
  // Where a file was saved several times, the earliest copy must be the one that stays.
  const commands = copies
    .sort((a, b) => b.takenMs - a.takenMs)
    .flatMap(({ snapshot, original }) => [
      ...(tryStat(dirname(original)) ? [] : [['mkdir', '-p', '--', dirname(original)]]),
      ['cp', '--', snapshot, original],
    ]);
  const rollbackHint = 'The agents wrote in the project itself. Copy the snapshots back; new files have none.';
  return { kind: 'office', places, commands, notes, rollbackHint };
}

/** Each snapshot's original. The manifest names a snapshot from the project, or from its own folder. */
function manifestOf(folder: string, project: string, notes: string[]): Map<string, string> {
  const path = join(folder, MANIFEST);
  const originals = new Map<string, string>();
  let lines: string[] = [];
  try {
    const bytes = readBytes(path, LIMITS.fileBytes);
    lines = bytes ? decode(bytes).text.split('\n') : [];
  } catch (error) {
    notes.push(`${path}: ${causeOf(error)}.`);
  }
  for (const [at, line] of lines.entries()) {
    if (line.trim() === '') continue;
    try {
      const { original, snapshot } = JSON.parse(line);
      const target = resolve(project, original);
      for (const base of [project, folder]) originals.set(resolve(base, snapshot), target);
    } catch {
      notes.push(`${path}:${at + 1}: this line gives no original and snapshot.`);
    }
  }
  return originals;
}

function filesUnder(top: string, notes: string[]): string[] {
  const files: string[] = [];
  const folders = [top];
  for (const folder of folders) {
    for (const entry of entriesOf(folder, notes)) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      else if (!entry.isFile()) notes.push(`${path} is left out: it is not a regular file.`);
      else if (folder !== top || basename(path) !== MANIFEST) files.push(path);
    }
  }
  return files;
}

function entriesOf(folder: string, notes: string[]): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    if (!isMissing(error)) notes.push(`${folder}: ${causeOf(error)}.`);
    return [];
  }
}
