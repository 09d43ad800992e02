/** Which project each source, agent and inbox item belongs to. A project's name is its repository's folder. */

import { basename } from 'node:path';
import { findRepository, mainRootOf, projectAt, worktreesOf } from '../../files/git-repository.ts';
import { realPath } from '../../files/real-path.ts';
import { memoize } from '../../model/memoize.ts';
import type { Agent, InboxItem, View } from '../../model/snapshot.ts';
import { sameName } from '../../model/text.ts';
import { systemOf } from '../../sources/registry.ts';
import type { Context, SourceLocation } from '../../sources/system.ts';
import { nearestProject } from './discover.ts';
import type { OpenSource } from './open-source.ts';

/** Fifty agents in the worktrees of one repository are looked up in one go, and need only one search. */
const justSearched = new Map<string, SourceLocation[]>();

/** The sources of the project that a folder is in, as if swarmtop had been started there. */
export function discoverAround(folder: string, context: Context): SourceLocation[] {
  // A linked worktree holds a copy of its project's files, so the first working tree is searched in its place.
  const repository = findRepository(folder);
  const cwd = (repository?.isLinked && (mainRootOf(repository) ?? worktreesOf(repository)[0]?.root)) || folder;
  if (justSearched.size === 0) queueMicrotask(() => justSearched.clear());
  const found = justSearched.get(cwd) ?? nearestProject({ ...context, cwd });
  justSearched.set(cwd, found);
  return found.map((location) => ({ ...location, path: realPath(location.path) }));
}

/** A source that can live in the user's home belongs to a project only if it is inside a repository. */
const projectOf = memoize(({ location: { kind, path, name } }: OpenSource): string | null => {
  const system = systemOf(kind);
  if (system?.alwaysAt || basename(path).startsWith('.')) return null;
  return projectAt(path)?.name ?? (system?.findAtHome ? null : name);
});

const named = new WeakMap<View, View>();

/** The source's view, with a project's name on the source and on each agent and item that has none of its own. */
export function viewInProject(open: OpenSource, viaAgent: boolean): View {
  const { view } = open;
  const known = named.get(view);
  if (known?.source.viaAgent === viaAgent) return known;
  const project = projectOf(open);
  const placeAgent = (agent: Agent): Agent => {
    const own = agent.project ?? project ?? (agent.folder && (projectAt(agent.folder)?.name ?? null));
    return own === agent.project ? agent : { ...agent, project: own };
  };
  const agents = view.agents.map(placeAgent);
  const placeItem = (item: InboxItem): InboxItem => {
    const own = item.project ?? project ?? agents.find(({ id }) => id === item.agent)?.project ?? null;
    return own === item.project ? item : { ...item, project: own };
  };
  const result = { ...view, source: { ...view.source, project, viaAgent }, agents, inbox: view.inbox.map(placeItem) };
  named.set(view, result);
  return result;
}

const narrowed = new WeakMap<View, View>();

/** What `--project` leaves of a view. A source that spans projects keeps that project's agents, and their work. */
export function narrowToProject(view: View, project: string): View | null {
  const isIt = (name: string | null) => sameName(name, project);
  const { source } = view;
  if (source.project !== null && !isIt(source.project)) return null;
  const result =
    narrowed.get(view) ??
    (source.project === null ? partOf(view, isIt) : { ...view, source: { ...source, viaAgent: false } });
  narrowed.set(view, result);
  return source.project !== null || result.agents.length + result.inbox.length > 0 ? result : null;
}

function partOf(view: View, isIt: (project: string | null) => boolean): View {
  const agents = view.agents.filter(({ project }) => isIt(project));
  const tasks = view.tasks.filter((task) => agents.some(({ id }) => id === task.agent));
  return { ...view, agents, tasks, messages: [], queues: [], inbox: view.inbox.filter(({ project }) => isIt(project)) };
}
