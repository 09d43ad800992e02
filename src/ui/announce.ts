import { countNeeds } from '../model/inbox.ts';
import type { InboxItem, Snapshot } from '../model/snapshot.ts';
import { watchForNewItems } from '../swarm/desk/alerts.ts';
import type { Swarm } from '../swarm/swarm.ts';
import { BELL, noticeSequence, titleSequence } from './terminal/desktop.ts';

/** More than this at once become one notice. */
const MOST_NOTICES = 3;

/** Gets the owner's attention from outside the screen. Give it every snapshot. */
export function announcer(swarm: Swarm, write: (sequence: string) => void): (snapshot: Snapshot) => void {
  const { env, settings } = swarm.context;
  const { bell, title, desktop } = settings.alerts;
  const describe = (item: InboxItem) => `${item.kind}: ${item.title}`;
  const checkForNew = watchForNewItems(swarm, (items) => {
    const texts = items.length > MOST_NOTICES ? [`${items.length} new items need you`] : items.map(describe);
    write((bell ? BELL : '') + (desktop ? texts.map((text) => noticeSequence(text, env)).join('') : ''));
  });
  let shown = '';
  return (snapshot) => {
    const needs = countNeeds(snapshot.inbox);
    const next = titleSequence(
      needs > 0 && snapshot.inbox[0] ? `(${needs}) swarmtop: ${describe(snapshot.inbox[0])}` : 'swarmtop',
    );
    if (title && next !== shown) write(next);
    shown = next;
    checkForNew(snapshot);
  };
}
