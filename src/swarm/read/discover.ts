import { readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realPath } from '../../files/real-path.ts';
import { tryStat } from '../../files/try-stat.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { SYSTEMS } from '../../sources/registry.ts';
import { type Context, type Place, placeKey, type System } from '../../sources/system.ts';
import { expandHome } from '../context.ts';
import type { Reach } from '../swarm.ts';

export { realPath };

const NEVER_ENTERED = new Set(['node_modules', '.git', '.agent-team', 'forks', 'snapshots', 'worktrees', '.worktrees']);

/** With `folders`, each of them and the folders directly in it. Without, the nearest project and the user's own. */
export function discover({ folders, alsoUsual }: Pick<Reach, 'folders' | 'alsoUsual'>, context: Context): Place[] {
  const around = (folder: string) => {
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
  const places = [...folders.flatMap(around), ...(folders.length === 0 || alsoUsual ? usual() : [])];
  const order = (place: Place) => SYSTEMS.findIndex(({ kind }) => kind === place.kind);
  const unique = new Map(
    places.map((found) => ({ ...found, path: realPath(found.path) })).map((place) => [placeKey(place), place]),
  );
  return withoutLinkedTeams([...unique.values()]).sort((a, b) => order(a) - order(b) || (a.path < b.path ? -1 : 1));
}

/** Worktrees often share one `.agent-team` through links. It counts once, in the project that holds it if that was found. */
function withoutLinkedTeams(places: readonly Place[]): Place[] {
  const kept = new Map<string, Place>();
  for (const place of places.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    const written = join(place.path, '.agent-team');
    const key = place.kind === 'mediator' ? realPath(written) : placeKey(place);
    if (!kept.has(key) || key === written) kept.set(key, place);
  }
  return [...kept.values()];
}

/** A source's id is its kind; where there are several, with its name; where names repeat, with its path's mark. */
export function idOf(place: Place, places: readonly Place[]): string {
  const peers = places.filter(({ kind }) => kind === place.kind);
  if (peers.length === 1) return place.kind;
  const slug = ({ name }: Place) =>
    name
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join('-') ?? 'unnamed';
  const repeated = peers.filter((peer) => slug(peer) === slug(place)).length > 1;
  return `${place.kind}-${slug(place)}${repeated ? `-${fingerprint(place.path).slice(-4)}` : ''}`;
}

function nearestProject(context: Context): Place[] {
  const nested = SYSTEMS.filter((system) => system.nested);
  for (let folder = realPath(context.cwd), first = true; ; folder = dirname(folder), first = false) {
    const own = findIn([folder], SYSTEMS, context);
    // Far above, in /tmp or /home, a neighbour's chat folder is nobody's project.
    const isProject = first || own.length > 0 || tryStat(join(folder, '.git'));
    const places = [...own, ...(isProject ? findIn(subfolders(folder), nested, context) : [])];
    if (places.length > 0 || dirname(folder) === folder) return places;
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
