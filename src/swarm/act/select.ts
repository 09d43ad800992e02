/** Turns the names in a request into the selection that its action works on. */

import type { Action, ActionRequest, Row, Selection } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { graphOf } from '../../model/graph.ts';
import { selectionOf, targetOf } from '../../model/selection.ts';
import type { InboxItem, Subject, Task, View } from '../../model/snapshot.ts';
import { sameName } from '../../model/text.ts';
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
  const request = action.settles ? requestOf(swarm, target, views) : undefined;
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

export const rowOf = ({ is, ref, source }: Subject): Row => ({ is, key: ref.slice(source.length + 1) });

/** What a request was aimed at, as `view` has it now; or nothing if its target or a marked task has gone. */
export function selectAgain(
  swarm: Swarm,
  action: Action,
  { target, row, marked }: Pick<ActionRequest, 'target' | 'row' | 'marked'>,
  view: View,
): Selection | undefined {
  const { id } = view.source;
  const find = (is: Subject['is'], key: string): Subject | undefined => {
    const isIt = ({ ref }: Subject) => ref === `${id}:${key}`;
    if (is === 'task') return graphOf(view.tasks).task(key) ?? withUnlistedTasks(action, view).tasks.find(isIt);
    // Follow-ups are items of the owner's own state, which no view has.
    if (is === 'item') return view.inbox.find(isIt) ?? swarm.ownersItemsIn(view).find(isIt);
    return is === 'agent' ? view.agents.find(isIt) : view.messages.find(isIt);
  };
  let selection = selectionOf(view, row && find(row.is, row.key));
  // The row may have gone, or may lead elsewhere by now. The target is what counts.
  if (target !== null && targetOf(action, selection)?.ref !== target) {
    const type = action.target === 'subject' ? row?.is : action.target;
    const subject = type && type !== 'source' && type !== 'folder' && find(type, target.slice(id.length + 1));
    if (!subject) return undefined;
    selection = selectionOf(view, subject);
  }
  const tasks = marked?.flatMap((each) => graphOf(view.tasks).task(each) ?? []);
  return tasks?.length === marked?.length ? { ...selection, marked: tasks } : undefined;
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
    [subject, `${source}:${subject}`].some((each) => sameName(each, name));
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
