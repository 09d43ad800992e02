/** How much waited on the config's hosts when they were last heard, for a status line that cannot wait to ask. */
import { join } from 'node:path';
import { readBytes } from '../../files/read-bytes.ts';
import { writePrivately } from '../../files/write-file.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { parseHost } from '../../model/host.ts';
import { countNeeds } from '../../model/inbox.ts';
import { MINUTE, parseTime } from '../../model/time.ts';
import type { Context } from '../../sources/system.ts';
import type { Swarm } from '../swarm.ts';

export interface HostCount {
  needs: number;
  at: number;
}

/** Named by the folders that were asked for, so that a look at another folder there does not replace it. */
function pathOf({ stateFolder }: Context, specs: readonly string[], host?: string): string {
  const own = specs.filter((spec) => parseHost(spec)?.host === host);
  return join(stateFolder, 'hosts', `${fingerprint([...new Set(own)].sort())}.json`);
}

/** Call what it returns after each snapshot. */
export function hostCountKeeper(swarm: Swarm): () => void {
  const { context, searchScope } = swarm;
  const kept = new Map<string, HostCount>();
  return () => {
    for (const { name, isUp, views } of context.readOnly ? [] : swarm.hosts) {
      const ids = new Set(views.map(({ source }) => source.id));
      const count = {
        needs: countNeeds(swarm.snapshot.inbox.filter(({ source }) => ids.has(source))),
        at: context.now(),
      };
      const last = kept.get(name);
      if (!isUp || (last?.needs === count.needs && count.at - last.at < MINUTE / 2)) continue;
      kept.set(name, count);
      try {
        writePrivately(pathOf(context, searchScope.hosts, name), JSON.stringify(count));
      } catch {
        // The status line then shows how old its count is.
      }
    }
  };
}

/** One for each of the config's hosts; `null` for one that no dashboard or `watch` has heard. */
export function hostCounts(context: Context): (HostCount | null)[] {
  const specs = context.settings.hosts;
  return [...new Set(specs.map((spec) => parseHost(spec)?.host))].map((host) => {
    try {
      const { needs, at } = JSON.parse(readBytes(pathOf(context, specs, host), 1024)?.toString() ?? '');
      return Number.isInteger(needs) && typeof at === 'number' && parseTime(at) !== null ? { needs, at } : null;
    } catch {
      return null;
    }
  });
}
