/** What OpenClaw's session metadata last said. A dashboard asks now and then; a command only reads the answer. */
import { join } from 'node:path';
import { fingerprint } from '../../model/fingerprint.ts';
import { isRecord, textOf } from '../../model/json-value.ts';
import { parseTime } from '../../model/time.ts';
import type { Session } from '../../programs/openclaw.ts';
import type { Context } from '../system.ts';

export interface Presence {
  /** When OpenClaw gave `sessions`. */
  at: number;
  /** One for each agent. */
  sessions: Session[];
  /** When OpenClaw was last asked, whether or not it answered. */
  triedAt: number;
  failure: string | null;
}

export const presencePath = ({ stateFolder }: Context, root: string): string =>
  join(stateFolder, 'presence', `${fingerprint(root)}.json`);

/** The file is only a cache, so a damaged one is ignored. */
export function parsePresence(text: string): Presence | null {
  try {
    const { version, at, triedAt, failure, sessions } = JSON.parse(text);
    if (version !== 1 || parseTime(at) === null || typeof triedAt !== 'number') return null;
    const known = (sessions as unknown[]).filter(isRecord).map(({ agent, updatedMs, status }) => ({
      agent: String(agent),
      updatedMs: parseTime(updatedMs),
      status: textOf(status),
    }));
    return { at: Number(at), triedAt, failure: textOf(failure), sessions: known };
  } catch {
    return null;
  }
}
