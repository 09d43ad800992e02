import type { InboxItem } from '../model/snapshot.ts';
import type { Context } from '../swarm/index.ts';
import { BELL, describeItem, noticeSequence } from './terminal/desktop.ts';
import type { Terminal } from './terminal/terminal.ts';

/** More than this at once become one notice. */
const MOST_NOTICES = 3;

/** Gets the owner's attention from outside the screen, with the bell and a desktop notice. */
export function announce(items: readonly InboxItem[], { env, settings }: Context, terminal: Terminal): void {
  const { bell, desktop } = settings.alerts;
  const texts = items.length > MOST_NOTICES ? [`${items.length} new items need you`] : items.map(describeItem);
  const dialect = typeof desktop === 'string' ? desktop : undefined;
  const notices = desktop ? texts.map((text) => noticeSequence(text, env, dialect)) : [];
  terminal.write((bell ? BELL : '') + notices.join(''));
}
