import { agents } from './agents/index.ts';
import { ask } from './ask/index.ts';
import { bbs } from './bbs/index.ts';
import { chat } from './chat/index.ts';
import { claude } from './claude/index.ts';
import { loop } from './loop/index.ts';
import { mediator } from './mediator/index.ts';
import { pond } from './pond/index.ts';
import type { System } from './system.ts';

export const SYSTEMS: readonly System[] = [mediator, pond, bbs, chat, loop, claude, agents, ask];

export const SOURCE_KINDS = SYSTEMS.map(({ kind }) => kind);

export const systemOf = (kind: string): System | undefined => SYSTEMS.find((system) => system.kind === kind);
