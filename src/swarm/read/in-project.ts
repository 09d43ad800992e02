import { projectAt } from '../../files/project.ts';
import type { View } from '../../model/snapshot.ts';
import { SYSTEMS } from '../../sources/registry.ts';
import type { OpenSource } from './open-source.ts';

const projects = new WeakMap<OpenSource, string | null>();
const named = new WeakMap<View, View>();

/** A source that can live in the user's home belongs to a project only if it is inside a repository. */
function projectOf(open: OpenSource): string | null {
  const { kind, path, name } = open.location;
  const system = SYSTEMS.find((candidate) => candidate.kind === kind);
  if (!projects.has(open)) {
    const outsideGit = system?.findAtHome ? null : name;
    projects.set(open, system?.alwaysAt ? null : (projectAt(path)?.name ?? outsideGit));
  }
  return projects.get(open) ?? null;
}

/** The source's view, with its project's name on the source and on each agent and item that has none of its own. */
export function viewInProject(open: OpenSource): View {
  const { view } = open;
  const project = projectOf(open);
  if (project === null) return view;
  const withName = <Entry extends { project: string | null }>(entry: Entry): Entry =>
    entry.project === null ? { ...entry, project } : entry;
  const result = named.get(view) ?? {
    ...view,
    source: withName(view.source),
    agents: view.agents.map(withName),
    inbox: view.inbox.map(withName),
  };
  named.set(view, result);
  return result;
}
