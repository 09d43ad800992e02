import { printableJson } from '../model/text.ts';
import { watchForNewItems } from '../swarm/alerts.ts';
import { goLive } from '../swarm/live.ts';
import { publishSnapshot } from '../swarm/publish.ts';
import { type Flags, readSwarm } from './session.ts';

/** A reader that falls behind gets the latest snapshot, never a queue of old ones. */
export async function watch(flags: Flags): Promise<void> {
  const swarm = await readSwarm(flags, () => false);
  let last = '';
  const emit = () => {
    if (process.stdout.writableNeedDrain) return;
    const line = printableJson(publishSnapshot(swarm));
    if (line !== last) process.stdout.write(`${line}\n`);
    last = line;
  };
  process.stdout.on('drain', emit);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
  const alert = watchForNewItems(swarm);
  goLive(swarm, (snapshot) => {
    emit();
    alert(snapshot);
  });
}
