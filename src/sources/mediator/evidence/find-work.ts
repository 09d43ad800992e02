/** Where the work on a task, or on the finished result, is: in a worktree, a branch, a fork or beside a snapshot. */

import { basename, join, relative, resolve, sep } from 'node:path';
import { realPath } from '../../../files/real-path.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { Git, ONLY_READING } from '../../../programs/git/git.ts';
import type { Runner } from '../../../programs/run.ts';
import type { FilePair, FoundWork, WorkLocation, WorkSearch } from '../../shared/work.ts';
import { entriesOf } from '../abort/leftovers.ts';
import { containsWholeName, ownerOfFolder, readRunRecords } from '../abort/run-records.ts';
import { copiesIn } from '../abort/snapshots.ts';
import type { Layout } from '../layout.ts';
import type { Team } from '../read.ts';
import { diffFilesIn } from '../view/candidate-verdict.ts';
import { listCheckouts } from './checkouts.ts';
import { linesOf } from './record-lines.ts';

/** What a fork is made without. */
const NOT_FORKED = ['.git', '.agent-team', '.claude', 'node_modules'];
const AGENT_BRANCH = /^(agent\/|worktree-)/;
const INTEGRATION_BRANCH = /^agent-team\//;

interface Workspace extends FoundWork {
  kind: 'git' | 'fork' | 'snapshot';
  /** The other names under which a record may mention it. */
  aliases: string[];
}

async function gitWorkspaces({ project }: Layout, run: Runner, signal: AbortSignal): Promise<Workspace[]> {
  const found = await listCheckouts(new Git(run, project, { ...ONLY_READING, signal }));
  if (found.is !== 'listed') return [];
  const ofBranch = (branch: string, notes: string[] = []): Workspace => ({
    kind: 'git',
    name: branch,
    aliases: /^worktree-(agent-.+)/.exec(branch)?.slice(1) ?? [],
    description: `the branch ${branch}`,
    work: { is: 'branch', repository: project, branch },
    notes,
  });
  const worktrees = found.worktrees.flatMap(({ path, branch }): Workspace | [] => {
    // Without its `.git`, a folder at that path is part of the checkout around it, whose changes are the owner's.
    const isDeleted = !tryStat(join(path, '.git'));
    if (isDeleted && branch !== null)
      return ofBranch(branch, [`The worktree ${path} has been deleted, so only its commits are shown.`]);
    if (isDeleted && tryStat(path)) return [];
    return {
      kind: 'git',
      name: branch ?? basename(path),
      aliases: [path, relative(project, path), ...(/^agent-[\da-f]+$/.exec(basename(path)) ?? [])],
      description: `the worktree ${path}`,
      work: { is: 'checkout', folder: path, evenIfMerged: true },
    };
  });
  return [...worktrees, ...found.branches.map((branch) => ofBranch(branch))];
}

const foldersIn = (parent: string) => entriesOf(parent, []).flatMap((entry) => (entry.isDirectory() ? entry.name : []));

function forks({ project, forks: parent }: Layout): Workspace[] {
  return foldersIn(parent).map((name) => ({
    kind: 'fork',
    name,
    aliases: [],
    description: `the fork ${name}`,
    work: { is: 'copy', original: project, copy: join(parent, name), ignored: NOT_FORKED },
    notes: ['A fork is compared with the project as it is now, so later changes to the project show too, reversed.'],
  }));
}

function isInside(project: string, path: string): boolean {
  return realPath(path).startsWith(realPath(project) + sep);
}

/** Each saved file against the project's. A task's outputs that have no snapshot are files that it made. */
function snapshotPairs(project: string, folders: readonly string[], outputs: readonly string[]): FilePair[] {
  const copies = folders.flatMap((folder) => copiesIn(folder, project, []));
  const earliestLast = copies.toSorted((a, b) => (b.stamp?.ms ?? b.madeMs) - (a.stamp?.ms ?? a.madeMs));
  const before = new Map<string, string | null>([
    ...outputs.map((output) => [resolve(project, output), null] as const),
    ...earliestLast.map(({ original, snapshot }) => [original, snapshot] as const),
  ]);
  return [...before]
    .filter(([path]) => isInside(project, path))
    .map(([path, snapshot]) => ({ name: relative(project, path), before: snapshot, after: path }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function snapshots({ project, snapshots: parent }: Layout, names: string[], outputs: readonly string[]): Workspace {
  const folders = names.map((name) => join(parent, name));
  return {
    kind: 'snapshot',
    name: names[0] ?? 'outputs',
    aliases: [],
    description: names.length > 0 ? `the project since the snapshot ${names.join(', ')}` : "the task's outputs",
    // It is worked out only for the snapshot that is shown, because that reads all of the snapshot's folders.
    get work(): WorkLocation {
      return { is: 'files', pairs: snapshotPairs(project, folders, outputs) };
    },
    notes: names.length > 0 ? [] : ['The task has no snapshot, so its outputs show as new files.'],
  };
}

const isMentioned = (text: string, { name, aliases }: Workspace) =>
  [name, ...aliases].some((each) => containsWholeName(text, each));

/** The task that a workspace is named after. The longest id wins, so that `02-api` does not take `02-api-docs`. */
function taskInName({ kind, name }: Workspace, ids: readonly string[]): string | undefined {
  if (kind === 'git') return ids.find((id) => name === `agent/${id}`);
  return ids.filter((id) => `-${name}-`.includes(`-${id}-`)).sort((a, b) => b.length - a.length)[0];
}

export async function findTaskWork(team: Team, id: string, run: Runner, signal: AbortSignal): Promise<WorkSearch> {
  const { layout } = team;
  const tasks = team.taskFiles.map(({ value }) => value);
  const ids = tasks.map((task) => task.id);
  const outputs = tasks.find((task) => task.id === id)?.outputs ?? [];
  const saved = foldersIn(layout.snapshots).map((name) => snapshots(layout, [name], outputs));
  const all = [...(await gitWorkspaces(layout, run, signal)), ...forks(layout), ...saved];
  const records = [
    ...linesOf(layout.log),
    ...linesOf(layout.state),
    ...tasks.flatMap((task) => task.outputs.map((output) => `${task.id} ${output}`)),
  ];
  const ties = all.map((workspace) => {
    // The owner's branches are in the records too, as the target of a merge.
    const isAgents = workspace.kind !== 'git' || workspace.work.is === 'checkout' || AGENT_BRANCH.test(workspace.name);
    const lines =
      isAgents && !INTEGRATION_BRANCH.test(workspace.name)
        ? records.filter((line) => isMentioned(line, workspace))
        : [];
    const named = lines.map((line) => ids.filter((each) => containsWholeName(line, each)));
    const byName = taskInName(workspace, ids);
    const owners = new Set(byName ? [byName] : named.filter(({ length }) => length === 1).flat());
    const mayBeOurs = named.flat().includes(id) || workspace.kind !== 'git' || AGENT_BRANCH.test(workspace.name);
    return { workspace, owners, mayBeOurs, lastLine: records.lastIndexOf(lines.at(-1) ?? '\n') };
  });
  const certain = ties
    .filter(({ owners }) => owners.size === 1 && owners.has(id))
    .sort((a, b) => b.lastLine - a.lastLine || (a.workspace.name < b.workspace.name ? 1 : -1))
    .map(({ workspace }) => workspace);
  const likely = ties.flatMap(({ workspace, owners, mayBeOurs }) =>
    (owners.size === 0 && mayBeOurs) || (owners.size > 1 && owners.has(id)) ? workspace : [],
  );
  const writesInPlace = team.config.isolation ? team.config.isolation === 'none' : team.config.kind === 'office';
  if (writesInPlace && certain.length + likely.length === 0 && outputs.length > 0)
    certain.push(snapshots(layout, [], outputs));
  return {
    certain,
    likely,
    whyNone: `No worktree, branch, fork or snapshot of ${id} was found. It may have been deleted, or not made yet.`,
  };
}

export async function findCandidateWork(team: Team, run: Runner, signal: AbortSignal): Promise<WorkSearch> {
  const { layout } = team;
  const text = team.candidate?.value.markdown ?? '';
  const records = readRunRecords(team);
  const patches = diffFilesIn(text)
    .filter((name) => isInside(layout.project, resolve(layout.project, name)))
    .map(
      (name): FoundWork => ({ name, description: name, work: { is: 'patch', path: resolve(layout.project, name) } }),
    );
  const integrations = (await gitWorkspaces(layout, run, signal)).filter(({ name }) => INTEGRATION_BRANCH.test(name));
  const runForks = forks(layout).filter(({ name }) => ownerOfFolder(name, records) !== 'other');
  const named = [...integrations.filter((each) => isMentioned(text, each)), ...patches];
  const savedNames = foldersIn(layout.snapshots).filter((name) => ownerOfFolder(name, records) !== 'other');
  const outputs = team.taskFiles.flatMap(({ value }) => (records.taskIds.includes(value.id) ? value.outputs : []));
  const saved = savedNames.length > 0 ? [snapshots(layout, savedNames, outputs)] : [];
  return {
    certain: named,
    likely: [...integrations.filter((each) => !named.includes(each)), ...runForks, ...saved],
    whyNone: 'The result names no branch or diff file that still exists.',
  };
}
