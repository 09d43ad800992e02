import { basename, join } from 'node:path';
import { isAnyThere } from '../../files/presence.ts';
import { tryStat } from '../../files/try-stat.ts';
import { OWNER_NAMES } from '../shared/owner-names.ts';
import type { SourceLocation, System } from '../system.ts';
import { LOG_FILE, lastGoodPath, QUEUE_FILE } from './file-names.ts';
import { AUTO_HEAL, JOURNAL } from './settings.ts';
import type { ChatSource } from './source.ts';

const locationIn = (folder: string): SourceLocation => ({ kind: 'chat', path: folder, name: basename(folder) });

/** The collective chat: agents take turns writing to one log. */
export const chat: System<ChatSource> = {
  kind: 'chat',
  folder: { isIn: 'subfolder' },
  find(folder, context) {
    // A folder that cannot be read counts as a chat only if swarmtop has read a queue there before.
    const wasRead = () => tryStat(lastGoodPath(folder, context)) !== null;
    return isAnyThere([join(folder, QUEUE_FILE), join(folder, LOG_FILE)], wasRead) ? [locationIn(folder)] : [];
  },
  locationIn,
  commands: { name: 'chat', help: 'Take part in the collective chat' },
  list: { pane: 'chat', foundBy: QUEUE_FILE, whenEmpty: 'swarmtop init chat' },
  settings: [AUTO_HEAL, JOURNAL, OWNER_NAMES],
  init: { loadSetup: async () => (await import('./setup.ts')).setup, loadSkill: () => import('./skill.ts') },
  load: () => import('./source.ts'),
  loadHandlers: async () => (await import('./actions/index.ts')).HANDLERS,
};
