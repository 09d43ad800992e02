/**
 * How many items waited on each configured host at its last snapshot. The status line has no time to connect and ask.
 */
import { join } from 'node:path';
import * as z from 'zod/mini';
import { StateStore } from '../../files/state-store.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { parseHost } from '../../model/host.ts';
import { countWaitingForOwner } from '../../model/inbox.ts';
import { MINUTE } from '../../model/time.ts';
import type { Context } from '../../sources/system.ts';
import type { Swarm } from '../swarm.ts';

const hostCountSchema = z.object({ needs: z.int(), at: z.number().check(z.gte(0), z.lte(2 ** 47)) });
export type HostCount = z.infer<typeof hostCountSchema>;

const storeOf = ({ stateFolder }: Context) => new StateStore(join(stateFolder, 'hosts'), hostCountSchema);

/** A record is named after the host's folders, so that opening another folder on that host does not replace it. */
function nameOf(specs: readonly string[], host?: string): string {
  const own = specs.filter((spec) => parseHost(spec)?.host === host);
  return fingerprint([...new Set(own)].sort());
}

/** Gives a function that stores each host's count. Call it after each snapshot. */
export function hostCountKeeper(swarm: Swarm): () => void {
  const { context, searchScope } = swarm;
  const kept = new Map<string, HostCount>();
  return () => {
    for (const { name, isUp, views } of context.readOnly ? [] : swarm.hosts) {
      const ids = new Set(views.map(({ source }) => source.id));
      const count = {
        needs: countWaitingForOwner(swarm.snapshot.inbox.filter(({ source }) => ids.has(source))),
        at: context.now(),
      };
      const last = kept.get(name);
      if (!isUp || (last?.needs === count.needs && count.at - last.at < MINUTE / 2)) continue;
      kept.set(name, count);
      // If it cannot be written, the status line shows how old its count is.
      storeOf(context).tryWrite(nameOf(searchScope.hosts, name), count);
    }
  };
}

/** The stored count of each configured host, or `null` for one that no dashboard or `watch` has reached. */
export function hostCounts(context: Context): (HostCount | null)[] {
  const specs = context.settings.hosts;
  return [...new Set(specs.map((spec) => parseHost(spec)?.host))].map((host) =>
    storeOf(context).read(nameOf(specs, host)),
  );
}
