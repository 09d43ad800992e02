/** What OpenClaw last said of its sessions. A dashboard asks now and then, and a command only reads the answer. */
import { join } from 'node:path';
import * as z from 'zod/mini';
import { StateStore } from '../../../files/state-store.ts';
import type { Context } from '../../system.ts';

const time = z.number().check(z.gte(0), z.lte(2 ** 47));

const presenceSchema = z.lazy(() =>
  z.object({
    /** When OpenClaw gave `sessions`. */
    at: time,
    /** One for each agent. */
    sessions: z.array(z.object({ agent: z.string(), updatedMs: z.nullable(time), status: z.nullable(z.string()) })),
    /** When OpenClaw was last asked, whether or not it answered. */
    triedAt: z.number(),
    failure: z.nullable(z.string()),
  }),
);

export type Presence = z.infer<typeof presenceSchema>;

/** It has one record for each root, named by the root's fingerprint. */
export const presenceStore = ({ stateFolder }: Context) =>
  new StateStore(join(stateFolder, 'presence'), presenceSchema);
