/**
 * The names of a source. Its id is the shortest name that no other source within reach has, so it depends on where
 * swarmtop is started. Its longer names are always accepted, and `kind:/path` names it from any folder.
 */
import { resolve } from 'node:path';
import { realPath } from '../../files/real-path.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { SYSTEMS } from '../../sources/registry.ts';
import type { SourceLocation } from '../../sources/system.ts';

const slugOf = ({ name }: SourceLocation) =>
  name
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join('-') ?? 'unnamed';

const withName = (location: SourceLocation) => `${location.kind}-${slugOf(location)}`;
const withFingerprint = (location: SourceLocation) => `${withName(location)}-${fingerprint(location.path).slice(-4)}`;

/** A source's id is its kind; where there are several, with its name; where names repeat, with its path's fingerprint. */
export function idOf(location: SourceLocation, locations: readonly SourceLocation[]): string {
  const isOnlyOne = locations.filter(({ kind }) => kind === location.kind).length === 1;
  return isOnlyOne ? location.kind : longerIdOf(location, locations);
}

export function longerIdOf(location: SourceLocation, locations: readonly SourceLocation[]): string {
  const isRepeated = locations.filter((peer) => withName(peer) === withName(location)).length > 1;
  return isRepeated ? withFingerprint(location) : withName(location);
}

/** The kind and path in a long id such as `mediator:/home/me/shop`; `null` for any other text. */
export function parseLongId(text: string): Pick<SourceLocation, 'kind' | 'path'> | null {
  const kind = SYSTEMS.find((system) => text.startsWith(`${system.kind}:/`))?.kind;
  return kind ? { kind, path: realPath(resolve(text.slice(kind.length + 1))) } : null;
}

/** Whether `name` is one of the longer names of this source. */
export function isLongerName(name: string, location: SourceLocation): boolean {
  const long = parseLongId(name);
  if (long) return long.kind === location.kind && long.path === location.path;
  return name === withName(location) || name === withFingerprint(location);
}

/** The part of a REF before its last colon, which may name a source. */
export const sourcePartOf = (ref: string): string => ref.slice(0, Math.max(0, ref.lastIndexOf(':')));
