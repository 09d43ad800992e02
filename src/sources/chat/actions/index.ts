import { init } from './init.ts';
import { heal, restore, unlock } from './repair.ts';
import { showChat, showJournal } from './show.ts';
import { pass, say } from './turns.ts';

export const HANDLERS = [say, pass, unlock, heal, restore, showChat, showJournal, init];
