import { type Stats, statSync } from 'node:fs';

/** `null` for whatever cannot be looked at. */
export function tryStat(path: string, stat: typeof statSync = statSync): Stats | null {
  try {
    return stat(path, { throwIfNoEntry: false }) ?? null;
  } catch {
    return null;
  }
}
