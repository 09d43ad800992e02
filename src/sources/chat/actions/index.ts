import { heal } from './heal.ts';
import { init } from './init.ts';
import { pass } from './pass.ts';
import { restore } from './restore.ts';
import { say } from './say.ts';
import { showChat, showJournal } from './show.ts';
import { unlock } from './unlock.ts';

export const HANDLERS = [say, pass, unlock, heal, restore, showChat, showJournal, init];
