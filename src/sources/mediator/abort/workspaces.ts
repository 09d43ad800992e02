/** Finds a run's workspaces, in the way that the project isolates its agents. */
import type { Runner } from '../../../programs/run.ts';
import type { Isolation, ProjectKind } from '../formats/team-config.ts';
import type { Team } from '../read.ts';
import { forksOf } from './forks.ts';
import { type AbortLeftovers, entriesOf } from './leftovers.ts';
import { readRunRecords } from './run-records.ts';
import { snapshotsOf } from './snapshots.ts';
import { worktreesOf } from './worktrees.ts';

export interface Workspaces extends AbortLeftovers {
  kind: ProjectKind;
  isolation: Isolation;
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
