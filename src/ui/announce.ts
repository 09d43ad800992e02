import { countNeeds, headline } from '../model/inbox.ts';
import type { InboxItem, Snapshot } from '../model/snapshot.ts';
import { watchForNewItems } from '../swarm/desk/alerts.ts';
import type { Swarm } from '../swarm/swarm.ts';
import { BELL, noticeSequence, titleSequence } from './terminal/desktop.ts';
import type { Terminal } from './terminal/terminal.ts';

/** More than this at once become one notice. */
const MOST_NOTICES = 3;

/** Gets the owner's attention from outside the screen. Give it every snapshot. */
export function announcer(swarm: Swarm, terminal: Terminal): (snapshot: Snapshot) => void {
  const { env, settings } = swarm.context;
  const { bell, title, desktop } = settings.alerts;
  const describe = (item: InboxItem) => `${item.kind}: ${item.title}`;
  const checkForNew = watchForNewItems(swarm, (items) => {
    const texts = items.length > MOST_NOTICES ? [`${items.length} new items need you`] : items.map(describe);
    const notices = desktop
      ? texts.map((text) => noticeSequence(text, env, desktop === true ? undefined : desktop))
      : [];
    terminal.write((bell ? BELL : '') + notices.join(''));
  });
  return (snapshot) => {
    const needs = countNeeds(snapshot.inbox);
    const item = headline(snapshot.inbox, swarm.context.now());
    const next = titleSequence(needs > 0 && item ? `(${needs}) swarmtop: ${describe(item)}` : 'swarmtop');
    if (title) terminal.setTitle(next);
    checkForNew(snapshot);
  };
}
