import { onTestFinished } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/model/settings.ts';
import { openChannels } from '../../../src/sources/agents/programs/index.ts';
import type { ProgramReport } from '../../../src/sources/agents/sending/channel.ts';
import { createContext } from '../../../src/swarm/context.ts';
import { eventually, type Scratch } from '../../support/scratch.ts';

/** The scratch HOME's channels, as a command opens them or, with `live`, as a dashboard does. */
export function theChannels(scratch: Scratch, { live = false } = {}) {
  const channels = openChannels(createContext(scratch.env, scratch.dir, DEFAULT_SETTINGS));
  if (live) for (const channel of channels) onTestFinished(channel.start?.(() => {}) ?? (() => {}));
  const look = async () => (await Promise.all(channels.map((channel) => channel.look()))).flat();
  return {
    look,
    /** Waits until the report that would be believed has these fields, and returns it. */
    async report(expected: object): Promise<ProgramReport> {
      let believed: ProgramReport[] = [];
      await eventually(async () => {
        believed = await look();
        return believed[0];
      }).toMatchObject(expected);
      return believed[0];
    },
  };
}
