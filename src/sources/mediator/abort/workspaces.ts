/** Finds a run's workspaces, in the way that the project isolates its agents. */

import { basename, join } from 'node:path';
import { tryStat } from '../../../files/try-stat.ts';
import type { Runner } from '../../../programs/run.ts';
import type { Isolation, ProjectKind } from '../formats/team-config.ts';
import type { Layout } from '../layout.ts';
import type { Team } from '../read.ts';
import { type AbortLeftovers, entriesOf, type Workspaces } from './leftovers.ts';
import { ownerOfFolder, type RunRecords, readRunRecords } from './run-records.ts';
import { snapshotsOf } from './snapshots.ts';
import { worktreesOf } from './worktrees.ts';

// The copies of the project in `.agent-team/forks/`, in which a content or research run works.

function forksOf({ forks }: Layout, run: RunRecords): AbortLeftovers {
  const notes: string[] = [];
  const all = entriesOf(forks, notes).flatMap((entry) => (entry.isFile() ? [] : join(forks, entry.name)));
  // rsync gives a fork the project's modification time, so only the time of its last change of status tells its age.
  const isOlder = (path: string) => (tryStat(path)?.ctimeMs ?? 0) < (run.start?.ms ?? 0);
  const places = all.filter((path) => isForkOfRun(basename(path), run) && !isOlder(path));
  return {
    places,
    others: all.filter((path) => !places.includes(path)),
    commands: places.map((path) => ['rm', '-rf', '--', path]),
    notes: places.length + notes.length > 0 ? notes : ['This run has no fork.'],
    rollbackHint: 'Nothing has left the forks, so removing them discards the run.',
  };
}

/** A fork's name is `<agent>-<task>`. One that names no task must at least start with one of the run's agents. */
function isForkOfRun(name: string, run: RunRecords): boolean {
  const owner = ownerOfFolder(name, run);
  return (
    owner === 'this-run' || (owner === 'unnamed' && run.agents.some((agent) => `${name}-`.startsWith(`${agent}-`)))
  );
}

const USUAL_ISOLATION: Record<ProjectKind, Isolation> = {
  development: 'git-worktree',
  content: 'directory-fork',
  research: 'directory-fork',
  office: 'none',
};

const USUAL_KIND: Record<Isolation, ProjectKind> = {
  'git-worktree': 'development',
  'directory-fork': 'content',
  none: 'office',
};

export async function findWorkspaces(team: Team, run: Runner, signal: AbortSignal): Promise<Workspaces> {
  const { layout, config } = team;
  const isolation = isolationOf(team);
  const described = { kind: config.kind ?? USUAL_KIND[isolation], isolation };
  const records = readRunRecords(team);
  switch (isolation) {
    case 'git-worktree':
      return { ...described, ...(await worktreesOf(layout.project, records, run, signal)) };
    case 'directory-fork':
      return { ...described, ...forksOf(layout, records) };
    case 'none':
      return { ...described, ...snapshotsOf(layout, records) };
  }
}

/** The config's `isolation` decides, then its `kind`, and then what the run has left. */
function isolationOf({ config, layout }: Team): Isolation {
  if (config.isolation) return config.isolation;
  if (config.kind) return USUAL_ISOLATION[config.kind];
  if (entriesOf(layout.forks, []).length > 0) return 'directory-fork';
  return entriesOf(layout.snapshots, []).length > 0 ? 'none' : 'git-worktree';
}
