import { SwarmError } from '../../model/errors.ts';
import { HOST_FORM, parseHost } from '../../model/host.ts';
import type { SourceInfo } from '../../model/snapshot.ts';
import { type Context, locationKey } from '../../sources/system.ts';
import type { Host } from '../remote/host.ts';

/** A source's name in the journal. It includes the host, since two machines can have the same path. */
export const journalKey = (source: SourceInfo): string =>
  `${source.host ? `${source.host} ` : ''}${locationKey(source)}`;

/** Creates one `Host` for each machine, however many of its folders are named. None is connected yet. */
export async function openHosts(names: readonly string[], context: Context, changed: () => void): Promise<Host[]> {
  const specs = names.map((name) => {
    const spec = parseHost(name);
    if (!spec) throw new SwarmError('usage', `--host takes ${HOST_FORM}; not "${name}".`);
    return spec;
  });
  if (specs.length === 0) return [];
  const { Host } = await import('../remote/host.ts');
  const specsOf = (name: string) => specs.filter(({ host }) => host === name);
  return [...new Set(specs.map(({ host }) => host))].map((name) => new Host(name, specsOf(name), context, changed));
}
