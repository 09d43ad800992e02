/** Turns the names in a request into the selection that its action works on. */

import type { Action, ActionRequest, Selection } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { graphOf } from '../../model/graph.ts';
import { selectionOf } from '../../model/selection.ts';
import type { InboxItem, Task, View } from '../../model/snapshot.ts';
import { ACTIONS, handlerFor } from '../actions.ts';
import { findSubject, ownViews, viewsNamed } from '../read/lookup.ts';
import type { Swarm } from '../swarm.ts';

export function select(
  swarm: Swarm,
  action: Action,
  { source, target }: Pick<ActionRequest, 'source' | 'target'>,
): Selection {
  const named = viewsNamed(swarm, source);
  const views = named.filter((view) => action.kinds.includes(view.source.kind));
  if (target === null || action.target === 'source' || action.target === 'folder') {
    return {
      view: onlyView(ownViews(views), action),
    };
  }
  const request = action.who === 'person' ? requestOf(swarm, target, views) : undefined;
  const searched = views.map((view) => withUnlistedTasks(action, view));
  const subject =
    request ??
    (action.target === 'task' ? taskWithId(target, searched) : undefined) ??
    findSubject(swarm, action.target, target, searched, named);
  const view = named.find((candidate) => candidate.source.id === subject.source);
  if (view && views.includes(view)) return selectionOf(view, subject);
  throw new SwarmError(
    'refused',
    `${subject.ref} cannot take "${action.command}": ${view?.source.kind} has no such action.`,
  );
}

function withUnlistedTasks(action: Action, view: View): View {
  const unlisted = handlerFor(action.name, view.source.kind)?.handler.unlistedTasks?.(view);
  return unlisted ? { ...view, tasks: [...view.tasks, ...unlisted] } : view;
}

/** A whole id is looked up, because searching every task for each REF of a batch would cost tasks times REFs. */
function taskWithId(ref: string, views: readonly View[]): Task | undefined {
  const [task, another] = views.flatMap(({ source, tasks }) => {
    if (ref.startsWith(`${source.id}:`)) return graphOf(tasks).task(ref.slice(source.id.length + 1)) ?? [];
    return source.viaAgent ? [] : (graphOf(tasks).task(ref) ?? []);
  });
  return another ? undefined : task;
}

/** An agent's name may fit several of its inbox items. An action that answers a request means the item that has one. */
function requestOf(swarm: Swarm, name: string, views: readonly View[]): InboxItem | undefined {
  const isCalled = ({ source, subject }: InboxItem) =>
    [subject, `${source}:${subject}`].some((each) => each.toLowerCase() === name.toLowerCase());
  const [found, another] = swarm.wholeInbox.filter(
    (item) => item.request && isCalled(item) && views.some(({ source }) => source.id === item.source),
  );
  return another ? undefined : found;
}

function onlyView(views: readonly View[], action: Action): View {
  const [view, another] = views;
  if (view && !another) return view;
  if (!view) {
    const maker = ACTIONS.find(({ target, kinds }) => target === 'folder' && kinds.join() === action.kinds.join());
    const remedy = `Name its folder with --dir, or make one with \`swarmtop ${maker?.command ?? 'init'}\``;
    throw new SwarmError('usage', `No ${action.kinds.join(' or ')} source was found. ${remedy}.`);
  }
  const ids = views.map(({ source }) => source.id).join(', ');
  throw new SwarmError('usage', `Several sources fit: ${ids}. Pick one with --source.`);
}
