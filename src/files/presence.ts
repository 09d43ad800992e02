/** Checks whether a source's files exist. A source whose folder has become unreadable is still found, so it shows a problem. */
import { lstatSync } from 'node:fs';
import { errnoOf } from '../model/errors.ts';

/** `unknown` where a folder on the way cannot be searched, which says nothing of what it holds. */
function presenceOf(path: string): 'present' | 'absent' | 'unknown' {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) ? 'present' : 'absent';
  } catch (error) {
    return ['EACCES', 'EPERM', 'EIO', 'ESTALE'].includes(errnoOf(error) ?? '') ? 'unknown' : 'absent';
  }
}

const lastSeen = new Set<string>();

/** Whether one of `paths` is there, or was when this process could last look. `guess` decides if it never could. */
export function isAnyThere(paths: readonly string[], guess: () => boolean): boolean {
  const presences = paths.map(presenceOf);
  const key = paths.join('\0');
  if (presences.includes('present')) lastSeen.add(key);
  else if (presences.includes('unknown')) return lastSeen.has(key) || guess();
  else lastSeen.delete(key);
  return lastSeen.has(key);
}
