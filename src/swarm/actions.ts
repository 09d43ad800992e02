/** Every action, and the handler that each kind of source has for it. Importing this loads all the handlers. */
import type { Action } from '../model/action.ts';
import type { SourceKind } from '../model/vocabulary.ts';
import { SOURCE_KINDS, SYSTEMS, systemOf } from '../sources/registry.ts';
import type { Handler, System } from '../sources/system.ts';
import { OWNER_HANDLERS } from './act/hide-item.ts';

interface RegisteredHandler {
  system: System;
  handler: Handler;
}

const HANDLERS: readonly RegisteredHandler[] = (
  await Promise.all(
    SYSTEMS.map(async (system) => (await system.loadHandlers()).map((handler) => ({ system, handler }))),
  )
).flat();

/** One entry for each name, with the kinds of all the systems that handle it. */
function mergeByName(actions: readonly Action[]): Action[] {
  const merged = new Map<string, Action>();
  for (const action of actions) {
    const earlier = merged.get(action.name);
    if (earlier && earlier.command !== action.command)
      throw new Error(`"${earlier.command}" and "${action.command}" are both named ${action.name}; rename one`);
    const kinds = new Set([...(earlier?.kinds ?? []), ...action.kinds]);
    merged.set(action.name, { ...action, kinds: SOURCE_KINDS.filter((kind) => kinds.has(kind)) });
  }
  return [...merged.values()];
}

export const ACTIONS: readonly Action[] = mergeByName([
  ...HANDLERS.map(({ system, handler: { action } }) => ({
    ...action,
    kinds: system.agents && action.target !== 'source' ? SOURCE_KINDS : [system.kind],
  })),
  ...OWNER_HANDLERS.map(({ action }) => action),
]);

/** The footer looks up every action and its handler in each frame. */
const BY_NAME = new Map(
  ACTIONS.map((action) => [
    action.name,
    { action, handlers: HANDLERS.filter(({ handler }) => handler.action.name === action.name) },
  ]),
);

export const actionNamed = (name: string): Action | undefined => BY_NAME.get(name)?.action;

/** What the footer calls an action for this kind of source. */
export const labelOf = (action: Action, kind: SourceKind): string =>
  systemOf(kind)?.commands?.words?.[action.name] ?? action.label;

/** A source's own handler comes before that of a system which acts on every source's agents. */
export function handlerFor(name: string, kind: SourceKind): RegisteredHandler | undefined {
  const named = BY_NAME.get(name)?.handlers ?? [];
  return named.find(({ system }) => system.kind === kind) ?? named.find(({ system }) => system.agents);
}
