import { archive } from './archive.ts';
import { clear, done, passOn } from './close.ts';
import { init } from './init.ts';
import { history, list, show } from './inspect.ts';
import { add, reply } from './post.ts';

export const HANDLERS = [reply, done, passOn, add, list, show, history, clear, archive, init];
