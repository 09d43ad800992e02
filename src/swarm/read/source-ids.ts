/**
 * The names of a source. Its id is the shortest name that no other source within reach has, so it depends on where
 * swarmtop is started. Its longer names are always accepted, and `kind:/path` names it from any folder.
 */
import { resolve } from 'node:path';
import { realPath } from '../../files/real-path.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { SYSTEMS } from '../../sources/registry.ts';
import type { Place } from '../../sources/system.ts';

const slugOf = ({ name }: Place) =>
  name
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join('-') ?? 'unnamed';

const withName = (place: Place) => `${place.kind}-${slugOf(place)}`;
const withFingerprint = (place: Place) => `${withName(place)}-${fingerprint(place.path).slice(-4)}`;

/** A source's id is its kind; where there are several, with its name; where names repeat, with its path's fingerprint. */
export function idOf(place: Place, places: readonly Place[]): string {
  const peers = places.filter(({ kind }) => kind === place.kind);
  if (peers.length === 1) return place.kind;
  return peers.filter((peer) => slugOf(peer) === slugOf(place)).length > 1 ? withFingerprint(place) : withName(place);
}

/** The kind and path in a long id such as `mediator:/home/me/shop`; `null` for any other text. */
export function parseLongId(text: string): Pick<Place, 'kind' | 'path'> | null {
  const kind = SYSTEMS.find((system) => text.startsWith(`${system.kind}:/`))?.kind;
  return kind ? { kind, path: realPath(resolve(text.slice(kind.length + 1))) } : null;
}

/** Whether `name` is one of the longer names of this source. */
export function isLongerName(name: string, place: Place): boolean {
  const long = parseLongId(name);
  if (long) return long.kind === place.kind && long.path === place.path;
  return name === withName(place) || name === withFingerprint(place);
}

/** The part of a REF before its last colon, which may name a source. */
export const sourcePartOf = (ref: string): string => ref.slice(0, Math.max(0, ref.lastIndexOf(':')));
