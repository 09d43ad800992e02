import { readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realPath } from '../../files/real-path.ts';
import { tryStat } from '../../files/try-stat.ts';
import { SYSTEMS } from '../../sources/registry.ts';
import { type Context, locationKey, type SourceLocation, type System } from '../../sources/system.ts';
import { expandHome } from '../context.ts';
import type { SearchScope } from '../swarm.ts';
import { idOf, parseLongId } from './source-ids.ts';

export { idOf, realPath };

const NEVER_ENTERED = new Set(['node_modules', '.git', '.agent-team', 'forks', 'snapshots', 'worktrees', '.worktrees']);

/**
 * With `folders`, the sources in each of them and in the folders directly below; an entry may also be one source's
 * long id. Without, the nearest project's sources and the user's own.
 */
export function discover(
  { folders, alsoUsual }: Pick<SearchScope, 'folders' | 'alsoUsual'>,
  context: Context,
): SourceLocation[] {
  const around = (folder: string) => {
    const long = parseLongId(folder);
    if (long) return findByLongId(long, context);
    const real = realPath(resolve(context.cwd, expandHome(folder, context.home)));
    const own = findIn([real], SYSTEMS, context);
    // A git worktree inside a project holds a copy of the project's own files.
    const isWorktree = (inner: string) => own.length > 0 && tryStat(join(inner, '.git'))?.isFile();
    return [
      ...own,
      ...findIn(
        subfolders(real).filter((inner) => !isWorktree(inner)),
        SYSTEMS,
        context,
      ),
    ];
  };
  const usual = () => [
    ...nearestProject(context),
    ...SYSTEMS.flatMap((system) => system.findAtHome?.(context) ?? []),
    ...context.settings.folders.flatMap(around),
  ];
  const locations = [...folders.flatMap(around), ...(folders.length === 0 || alsoUsual ? usual() : [])];
  const order = (location: SourceLocation) => SYSTEMS.findIndex(({ kind }) => kind === location.kind);
  const unique = new Map(
    locations
      .map((found) => ({ ...found, path: realPath(found.path) }))
      .map((location) => [locationKey(location), location]),
  );
  return withoutLinkedTeams([...unique.values()]).sort((a, b) => order(a) - order(b) || (a.path < b.path ? -1 : 1));
}

/** Worktrees often share one `.agent-team` through links. It counts once, in the project that holds it if that was found. */
function withoutLinkedTeams(locations: readonly SourceLocation[]): SourceLocation[] {
  const kept = new Map<string, SourceLocation>();
  for (const location of locations.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    const written = join(location.path, '.agent-team');
    const key = location.kind === 'mediator' ? realPath(written) : locationKey(location);
    if (!kept.has(key) || key === written) kept.set(key, location);
  }
  return [...kept.values()];
}

/** A source's files lie in its project's folder, or at most two folders down. */
function findByLongId({ kind, path }: Pick<SourceLocation, 'kind' | 'path'>, context: Context): SourceLocation[] {
  const systems = SYSTEMS.filter((system) => system.kind === kind);
  const nearby = findIn([path, dirname(path), dirname(dirname(path))], systems, context);
  const atHome = systems.flatMap((system) => system.findAtHome?.(context) ?? []);
  return [...nearby, ...atHome].filter((location) => realPath(location.path) === path);
}

function nearestProject(context: Context): SourceLocation[] {
  const nested = SYSTEMS.filter((system) => system.nested);
  for (let folder = realPath(context.cwd), first = true; ; folder = dirname(folder), first = false) {
    const own = findIn([folder], SYSTEMS, context);
    // Far above, in /tmp or /home, a neighbour's chat folder is nobody's project.
    const isProject = first || own.length > 0 || tryStat(join(folder, '.git'));
    const locations = [...own, ...(isProject ? findIn(subfolders(folder), nested, context) : [])];
    if (locations.length > 0 || dirname(folder) === folder) return locations;
  }
}

const findIn = (folders: readonly string[], systems: readonly System[], context: Context) =>
  folders.flatMap((folder) => systems.flatMap((system) => system.find(folder, context)));

function subfolders(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => (entry.isDirectory() || entry.isSymbolicLink()) && !NEVER_ENTERED.has(entry.name))
      .map((entry) => join(folder, entry.name));
  } catch {
    return [];
  }
}
