import type { InboxItem, Snapshot } from '../../model/snapshot.ts';
import { watchForNewItems } from '../owner-state/alerts.ts';
import type { Swarm } from '../swarm.ts';
import { narrowToSource } from './publish.ts';
import { watchSwarm } from './watch-swarm.ts';

interface Subscriber {
  onSnapshot(snapshot: Snapshot): void;
  /** Hears of each new inbox item once, however many swarmtops are open. The config's alert command runs either way. */
  onNewItems?(items: InboxItem[]): void;
  /** Is given each reading that is due, one at a time, and may put it off for a moment. */
  schedule?(read: () => void): void;
  /** Alerts only for this source, as `--source` names it. */
  source?: string;
}

/** Keeps the swarm current, and hands over each new snapshot. Returns what stops it. */
export function subscribe(swarm: Swarm, { onSnapshot, onNewItems, schedule, source }: Subscriber): () => void {
  const alert = watchForNewItems(swarm, onNewItems);
  const showAndAlert = (snapshot: Snapshot) => {
    onSnapshot(snapshot);
    alert(narrowToSource(snapshot, source));
  };
  return watchSwarm(swarm, showAndAlert, schedule);
}
