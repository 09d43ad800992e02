/** What an action needs that goes on for hours, such as a team's run: a live view, the running agents, and a name of its own. */
import { FolderWatcher } from '../../files/watch.ts';
import { SwarmError } from '../../model/errors.ts';
import { SECOND } from '../../model/time.ts';
import type { Supervision } from '../../sources/system.ts';
import type { OpenSource } from '../read/open-source.ts';
import type { Swarm } from '../swarm.ts';

/** For file systems that report no changes. This timer also keeps a command's process alive. */
const POLL_MS = 5 * SECOND;

export async function supervise(
  swarm: Swarm,
  open: OpenSource,
  commit: Supervision['commit'],
  changed: () => void,
): Promise<Supervision> {
  const agents = await (swarm.context.agents ?? swarm.observer?.lifecycle());
  if (!agents) throw new SwarmError('failed', 'The running agents cannot be seen from here.');
  await swarm.lookAtAgents();
  const stops = [swarm.subscribe(changed), ...(swarm.isWatched ? [] : watchSourceAndAgents(swarm, open))];
  return { agents, commit, view: () => open.view, stop: () => stops.map((stop) => stop?.()) };
}

/** A dashboard watches everything already. A command watches only this, so that no forge or gateway is polled for it. */
function watchSourceAndAgents(swarm: Swarm, open: OpenSource) {
  const expire = () => swarm.changed(open);
  const watcher = new FolderWatcher({ changed: expire, reset: expire }, false);
  const watch = () => watcher.keep(new Set(open.source.folders()));
  watch();
  const timer = setInterval(() => [watch(), expire()], POLL_MS);
  const observing = swarm.sources.find(({ source }) => source.observer);
  const stopLooking = observing?.source.start?.({
    isUnseen: true,
    changed: () => swarm.changed(observing),
    view: () => observing.view,
    lookAtAgents: () => swarm.lookAtAgents().catch(() => {}),
    perform: () => Promise.reject(new Error('watching agents performs no action')),
  });
  return [() => watcher.close(), () => clearInterval(timer), stopLooking];
}
