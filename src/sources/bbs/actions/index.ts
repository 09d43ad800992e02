import { add } from './add.ts';
import { archive } from './archive.ts';
import { clear } from './clear.ts';
import { done, passOn } from './done.ts';
import { history } from './history.ts';
import { init } from './init.ts';
import { list } from './list.ts';
import { reply } from './reply.ts';
import { show } from './show.ts';

export const HANDLERS = [reply, done, passOn, add, list, show, history, clear, archive, init];
