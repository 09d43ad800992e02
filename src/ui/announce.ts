import type { Snapshot } from '../model/snapshot.ts';
import { watchForNewItems } from '../swarm/owner-state/alerts.ts';
import type { Swarm } from '../swarm/swarm.ts';
import { BELL, noticeSequence } from './terminal/desktop.ts';
import type { Terminal } from './terminal/terminal.ts';
import { describeItem } from './terminal/title.ts';

/** More than this at once become one notice. */
const MOST_NOTICES = 3;

/** Gets the owner's attention from outside the screen. Give it every snapshot. */
export function announcer(swarm: Swarm, terminal: Terminal): (snapshot: Snapshot) => void {
  const { env, settings } = swarm.context;
  const { bell, desktop } = settings.alerts;
  return watchForNewItems(swarm, (items) => {
    const texts = items.length > MOST_NOTICES ? [`${items.length} new items need you`] : items.map(describeItem);
    const notices = desktop
      ? texts.map((text) => noticeSequence(text, env, desktop === true ? undefined : desktop))
      : [];
    terminal.write((bell ? BELL : '') + notices.join(''));
  });
}
