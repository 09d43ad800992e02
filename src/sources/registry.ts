import type { View } from '../model/snapshot.ts';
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

/** A system that needs no set-up is always open, and shows only while it has something in it. */
export function isWorthShowing({ source, agents, inbox, problems }: View): boolean {
  const isAlwaysOpen = systemOf(source.kind)?.alwaysAt !== undefined;
  return !isAlwaysOpen || agents.length + inbox.length + problems.length > 0;
}

/** The built-in agent programs. Only a command that needs them loads them. */
export const loadAgentPrograms = async () =>
  (await Promise.all(SYSTEMS.map((system) => system.agents?.loadPrograms() ?? []))).flat();
