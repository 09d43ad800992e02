import { printableJson } from '../model/text.ts';
import { viewsNamed } from '../swarm/act/select.ts';
import { watchForNewItems } from '../swarm/owner-state/alerts.ts';
import { goLive } from '../swarm/read/live.ts';
import { onlyFrom } from '../swarm/read/only-from.ts';
import { publishSnapshot } from '../swarm/read/publish.ts';
import { type Flags, readSwarm } from './session.ts';

/** A reader that falls behind gets the latest snapshot, never a queue of old ones. */
export async function watch(flags: Flags): Promise<void> {
  const swarm = await readSwarm(flags, () => false);
  // A host's sources are not known until it answers.
  if (swarm.hosts.length === 0) viewsNamed(swarm, flags.source ?? null);
  let last = '';
  const emit = () => {
    if (process.stdout.writableNeedDrain) return;
    const line = printableJson(onlyFrom(publishSnapshot(swarm), flags.source));
    if (line !== last) process.stdout.write(`${line}\n`);
    last = line;
  };
  process.stdout.on('drain', emit);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
  const alert = watchForNewItems(swarm);
  goLive(swarm, (snapshot) => {
    emit();
    alert(onlyFrom(snapshot, flags.source));
  });
}
