import { readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { inEveryWorktree } from '../../files/git-repository.ts';
import { realPath } from '../../files/real-path.ts';
import { tryStat } from '../../files/try-stat.ts';
import { expandHome } from '../../model/text.ts';
import { SYSTEMS, systemOf } from '../../sources/registry.ts';
import { type Context, locationKey, type SourceLocation, type System } from '../../sources/system.ts';
import { idOf, parseLongId } from './source-ids.ts';

export { idOf, realPath };

/** Where to look for sources. */
export interface SearchScope {
  /** From `--dir`; none means the usual places. */
  folders: readonly string[];
  /** The usual places as well as `folders`. */
  alsoUsual?: boolean;
  /** As `--host` takes them. */
  hosts: readonly string[];
  /** From `--project`: only that project's sources, agents and items are shown. */
  project?: string;
  /** Also open the sources of the projects in which running agents work. */
  followsAgents?: boolean;
}

const NEVER_ENTERED = new Set([
  'node_modules',
  '.git',
  'worktrees',
  '.worktrees',
  ...SYSTEMS.flatMap(({ folder }) => folder?.skip ?? []),
]);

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
    const own = findShared(real, SYSTEMS, context);
    // A git worktree inside a project holds a copy of the project's own files.
    const isWorktree = (inner: string) => own.length > 0 && tryStat(join(inner, '.git'))?.isFile();
    const below = subfolders(real).filter((inner) => !isWorktree(inner));
    const apart = below.filter((inner) => tryStat(join(inner, '.git')));
    return [
      ...own,
      ...findShared(real, SYSTEMS, context, (place) => subfolders(place).filter(isPlainFolder)),
      ...apart.flatMap((inner) => findShared(inner, SYSTEMS, context)),
    ];
  };
  const nearby = () => {
    const nearest = nearestProject(context);
    // A folder that is in no project may still hold some, as ~/work does.
    return nearest.length > 0 ? nearest : around('.');
  };
  const usual = () => [
    ...nearby(),
    ...SYSTEMS.flatMap((system) => system.findAtHome?.(context) ?? []),
    ...context.settings.folders.flatMap(around),
  ];
  const locations = [...folders.flatMap(around), ...(folders.length === 0 || alsoUsual ? usual() : [])];
  const order = (location: SourceLocation) => SYSTEMS.findIndex(({ kind }) => kind === location.kind);
  const real = locations.map((found) => ({ ...found, path: realPath(found.path) }));
  return withoutDuplicates(real.sort((a, b) => order(a) - order(b) || (a.path < b.path ? -1 : 1)));
}

/** Of the locations that are one source, as when worktrees link to one folder, the one that holds its files is kept. */
function withoutDuplicates(locations: readonly SourceLocation[]): SourceLocation[] {
  const kept = new Map<string, SourceLocation>();
  for (const location of locations) {
    const { kind, path } = location;
    const identity = systemOf(kind)?.folder?.identityOf?.(location) ?? path;
    const key = locationKey({ ...location, path: identity });
    if (!kept.has(key) || [identity, dirname(identity)].includes(path)) kept.set(key, location);
  }
  const winners = new Set(kept.values());
  return locations.filter((location) => winners.has(location));
}

/** A source's files lie in its project's folder, or at most two folders down. */
function findByLongId({ kind, path }: Pick<SourceLocation, 'kind' | 'path'>, context: Context): SourceLocation[] {
  const systems = SYSTEMS.filter((system) => system.kind === kind);
  const nearby = findIn([path, dirname(path), dirname(dirname(path))], systems, context);
  const atHome = systems.flatMap((system) => system.findAtHome?.(context) ?? []);
  return [...nearby, ...atHome].filter((location) => realPath(location.path) === path);
}

/** The sources of the current folder, or of the nearest one above it that has any. */
export function nearestProject(context: Context): SourceLocation[] {
  const nested = SYSTEMS.filter((system) => system.folder?.isIn === 'subfolder');
  for (let folder = realPath(context.cwd), first = true; ; folder = dirname(folder), first = false) {
    const own = findShared(folder, SYSTEMS, context);
    // Far above, in /tmp or /home, a nested source in a neighbouring folder is not this project's.
    const isProject = first || own.length > 0 || tryStat(join(folder, '.git'));
    const locations = [...own, ...(isProject ? findShared(folder, nested, context, subfolders) : [])];
    if (locations.length > 0 || dirname(folder) === folder) return locations;
  }
}

const findIn = (folders: readonly string[], systems: readonly System[], context: Context) =>
  folders.flatMap((folder) => systems.flatMap((system) => system.find(folder, context)));

/**
 * The sources in a folder, or in the folders that `within` gives for it. What a repository has only once is taken from
 * the first of its worktrees that has it, so that the answer is the same in all of them.
 */
function findShared(folder: string, systems: readonly System[], context: Context, within = (place: string) => [place]) {
  const places = inEveryWorktree(folder);
  return systems.flatMap((system) => {
    for (const place of system.folder ? places : [folder]) {
      const found = findIn(within(place), [system], context);
      if (found.length > 0) return found;
    }
    return [];
  });
}

/** The folder in which a system is set up for the project at `folder`. For a shared one, it may be another worktree. */
export function placeOf(system: Pick<System, 'find' | 'folder'>, folder: string, context: Context): string {
  const places = system.folder ? inEveryWorktree(folder) : [];
  const found = places.find((place) => system.find(place, context).length > 0);
  return found ?? places.find((place) => tryStat(place)) ?? folder;
}

const isPlainFolder = (folder: string) => !tryStat(join(folder, '.git'));

function subfolders(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => (entry.isDirectory() || entry.isSymbolicLink()) && !NEVER_ENTERED.has(entry.name))
      .map((entry) => join(folder, entry.name));
  } catch {
    return [];
  }
}
