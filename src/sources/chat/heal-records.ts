/** What the last heal of each member did. It keeps a member from being woken twice in one silence. */
import { isRecord } from '../../files/json.ts';

export interface HealRecord {
  name: string;
  atMs: number;
  /** Why the wake did not get through; `null` if it did. */
  failure: string | null;
}

/** The file is only ever ours, so a damaged one counts as empty and the next heal replaces it. */
export function parseHeals(text: string): HealRecord[] {
  try {
    const file: unknown = JSON.parse(text);
    const heals = isRecord(file) && file.version === 1 && Array.isArray(file.heals) ? file.heals : [];
    return heals.filter(isRecord).flatMap(({ name, atMs, failure }) => {
      const isValid = typeof name === 'string' && typeof atMs === 'number' && atMs > 0 && atMs < 1e14;
      return isValid ? { name, atMs, failure: typeof failure === 'string' ? failure : null } : [];
    });
  } catch {
    return [];
  }
}

export const renderHeals = (heals: readonly HealRecord[]): string =>
  `${JSON.stringify({ version: 1, heals }, null, 2)}\n`;
