/** The git worktrees and branches of a development run. Only what the run's records tie to it gets a command. */
import { basename } from 'node:path';
import { Git, ONLY_READING, type Worktree } from '../../../programs/git/git.ts';
import type { Runner } from '../../../programs/run.ts';
import { type Checkouts, listCheckouts } from '../evidence/checkouts.ts';
import type { AbortLeftovers } from './leftovers.ts';
import type { RunRecords } from './run-records.ts';

/** The names that the scheduler, the merger and Claude Code give a run's branches, and what follows the prefix. */
const RUN_BRANCH = /^(?:agent\/|agent-team\/(?:integration-)?|worktree-(?=agent-))(.+)/;
/** Claude Code's folder for a subagent's worktree. */
const SUBAGENT_FOLDER = /^agent-[\da-f]+$/;

const ROLLBACK_HINT = 'Remove the worktrees and delete their branches. Revert by hand whatever was merged already.';

export async function worktreesOf(
  project: string,
  records: RunRecords,
  run: Runner,
  signal: AbortSignal,
): Promise<AbortLeftovers> {
  const git = new Git(run, project, { ...ONLY_READING, signal });
  const found = await listCheckouts(git);
  if (found.is !== 'listed') return unlisted(found);
  const ofRun = new Set<string>();
  for (const branch of [...found.worktrees.flatMap((worktree) => worktree.branch ?? []), ...found.branches]) {
    if (!isNamedByRun(branch, records)) continue;
    // A run may use a task id again, so a branch with the right name can still be an earlier run's.
    const { start } = records;
    const [created] = start ? await git.reflog(branch) : [];
    if (!start || !created || created.ms >= start.ms) ofRun.add(branch);
  }
  const isOurs = ({ path, branch }: Worktree) =>
    branch === null ? SUBAGENT_FOLDER.test(basename(path)) && records.names(basename(path)) : ofRun.has(branch);
  const worktrees = found.worktrees.filter(isOurs);
  const loose = found.branches.filter((name) => ofRun.has(name));
  const otherLoose = found.branches.filter((name) => RUN_BRANCH.test(name) && !ofRun.has(name));
  const note = 'git refuses to remove a worktree with uncommitted changes. Look at them before you add --force.';
  return {
    places: describe(worktrees, loose),
    others: describe(
      found.worktrees.filter((worktree) => !isOurs(worktree)),
      otherLoose,
    ),
    commands: [
      ...worktrees.map(({ path }) => ['git', 'worktree', 'remove', '--', path]),
      ...[...ofRun].map((name) => ['git', 'branch', '-D', '--', name]),
    ],
    notes: [worktrees.length > 0 ? note : 'This run has no worktree.'],
    rollbackHint: ROLLBACK_HINT,
  };
}

/** The records name the owner's branches too, as the target of a merge, so the branch must also have a run's prefix. */
function isNamedByRun(branch: string, records: RunRecords): boolean {
  const rest = RUN_BRANCH.exec(branch)?.[1];
  if (rest === undefined || records.otherTaskIds.includes(rest)) return false;
  if (records.taskIds.includes(rest) && records.mayHaveStarted(rest)) return true;
  // A person might give a branch a name in `agent/`, but not one of the merger's or of Claude Code's own.
  if (branch.startsWith('agent/')) return records.tiesToTask(branch);
  return records.names(SUBAGENT_FOLDER.test(rest) && !records.names(branch) ? rest : branch);
}

function describe(worktrees: readonly Worktree[], branches: readonly string[]): string[] {
  return [
    ...worktrees.map(({ path, branch }) => `${path} (${branch === null ? 'detached' : `branch ${branch}`})`),
    ...branches.map((name) => `branch ${name}`),
  ];
}

function unlisted(found: Exclude<Checkouts, { is: 'listed' }>): AbortLeftovers {
  const nothing = { places: [], others: [], commands: [] };
  if (found.is === 'no-repository') {
    const notes = ['The project is in no git repository, so there is no worktree.'];
    return { ...nothing, notes, rollbackHint: 'Revert by hand whatever the agents changed.' };
  }
  const notes = [`The worktrees could not be listed (${found.cause.replace(/\.$/, '')}).`];
  return { ...nothing, notes, rollbackHint: ROLLBACK_HINT, isUnknown: true };
}
