import { printableJson } from '../model/text.ts';
import { loadSubscription, narrowToSource, publishSnapshot, viewsNamed } from '../swarm/index.ts';
import { type Flags, openSwarm } from './session.ts';

/** A reader that falls behind gets the latest snapshot, never a queue of old ones. */
export async function watch(flags: Flags): Promise<void> {
  const swarm = await openSwarm(flags, { followsAgents: true });
  await swarm.settle({ fetch: () => false });
  // A host's sources are not known until it answers.
  if (swarm.hosts.length === 0) viewsNamed(swarm, flags.source ?? null);
  let last = '';
  const emit = () => {
    if (process.stdout.writableNeedDrain) return;
    const line = printableJson(narrowToSource(publishSnapshot(swarm), flags.source));
    if (line !== last) process.stdout.write(`${line}\n`);
    last = line;
  };
  process.stdout.on('drain', emit);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
  (await loadSubscription()).subscribe(swarm, { onSnapshot: emit, source: flags.source });
}
