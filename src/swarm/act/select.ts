import type { Action, Request, Selection } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { graphOf } from '../../model/graph.ts';
import { describeProblem } from '../../model/records.ts';
import { resolveRef } from '../../model/references.ts';
import type { Agent, InboxItem, Message, Task, View } from '../../model/snapshot.ts';
import { ACTIONS } from '../actions.ts';
import { isLongerName, sourcePartOf } from '../read/source-ids.ts';
import type { Swarm } from '../swarm.ts';

export type Subject = Task | Message | Agent | InboxItem;

/** A subject, together with what it leads to: an item's task or message, and the agent concerned. */
export function selectionOf(view: View, subject?: Subject): Selection {
  const agent = (id: string | null | undefined) =>
    view.agents.find((known) => known.id.toLowerCase() === id?.toLowerCase());
  const task = (id: string | null) => (id === null ? undefined : graphOf(view.tasks).task(id));
  if (!subject) return { view };
  if ('state' in subject) return { view, agent: subject, task: task(subject.task) };
  if ('summary' in subject) return { view, message: subject, agent: agent(subject.from) };
  if (!('tier' in subject)) return { view, task: subject, agent: agent(subject.agent) };
  return {
    view,
    item: subject,
    task: subject.subjectType === 'task' ? task(subject.subject) : undefined,
    message: subject.subjectType === 'message' ? view.messages.find(({ id }) => id === subject.subject) : undefined,
    agent: agent(subject.subjectType === 'agent' ? subject.subject : subject.agent),
  };
}

export const targetOf = (action: Action, selection: Selection): Subject | undefined =>
  action.target === 'source' || action.target === 'folder' ? undefined : selection[action.target];

/** The id that a source has in this swarm, given any of its longer names. Any other text comes back as it is. */
export function currentIdOf({ sources }: Swarm, name: string): string {
  if (sources.some(({ id }) => id === name)) return name;
  const [named, another] = sources.filter(({ location }) => isLongerName(name, location));
  return named && !another ? named.id : name;
}

/** `--source` takes an id, or a kind where that is enough. */
export function viewsNamed(swarm: Swarm, source: string | null): View[] {
  const views = swarm.allViews;
  if (source === null) return views;
  const exact = views.filter((view) => view.source.id === source);
  const host = swarm.hosts.find(({ name, views }) => views.length === 0 && source.endsWith(`@${name}`));
  if (host?.isDown) throw new SwarmError('failed', `${host.problems.map(describeProblem).join('; ')}.`);
  const named = exact.length > 0 ? exact : views.filter((view) => view.source.kind === source);
  if (named.length > 0) return named;
  const known = swarm.views.map((view) => view.source.id).join(', ') || 'none';
  throw new SwarmError('usage', `There is no source "${source}". Found: ${known}.`);
}

/** What a request names. */
export function select(
  swarm: Swarm,
  action: Action,
  { source, target }: Pick<Request, 'source' | 'target'>,
): Selection {
  const named = viewsNamed(swarm, source);
  const views = named.filter((view) => action.kinds.includes(view.source.kind));
  if (target === null) return { view: onlyView(views, action) };

  const subject = findRequest(swarm, action, target, views) ?? findSubject(swarm, action.target, target, views, named);
  const view = named.find((candidate) => candidate.source.id === subject.source);
  if (view && views.includes(view)) return selectionOf(view, subject);
  throw new SwarmError(
    'refused',
    `${subject.ref} cannot take "${action.command}": ${view?.source.kind} has no such action.`,
  );
}

/** An agent's name may fit several of its inbox items. An action that answers a request means the item that has one. */
function findRequest(swarm: Swarm, action: Action, ref: string, views: View[]): Subject | undefined {
  if (action.who !== 'person' || action.target !== 'item') return undefined;
  const requests = swarm.wholeInbox.filter(
    (item) => item.request && views.some(({ source }) => source.id === item.source),
  );
  try {
    // The name must be the whole subject, so that it never picks a request of an agent whose name only starts the same.
    const found = resolveRef(requests, ref, 'inbox item');
    return [found.subject, found.agent].some((name) => name?.toLowerCase() === ref.toLowerCase()) ? found : undefined;
  } catch {
    return undefined;
  }
}

export function findSubject(swarm: Swarm, type: Action['target'], given: string, ...choices: View[][]): Subject {
  const source = sourcePartOf(given);
  const ref = currentIdOf(swarm, source) + given.slice(source.length);
  const candidates = (views: View[]): Subject[] => {
    if (type === 'item')
      return swarm.wholeInbox.filter((item) => views.some(({ source }) => source.id === item.source));
    return views.flatMap((view): Subject[] =>
      type === 'task' ? view.tasks : type === 'agent' ? view.agents : view.messages,
    );
  };
  let failure: unknown;
  for (const views of choices) {
    try {
      return resolveRef(candidates(views), ref, type === 'item' ? 'inbox item' : type);
    } catch (error) {
      failure ??= error;
    }
  }
  const unreached = swarm.hosts.filter(({ isDown }) => isDown).flatMap(({ problems }) => problems.slice(-1));
  if (unreached.length > 0 && isUnknown(failure)) {
    throw new SwarmError('failed', `"${ref}" was not found, and ${unreached.map(describeProblem).join('; ')}.`);
  }
  if (type === 'item' && /@prompt-\w+$/.test(ref) && isUnknown(failure)) {
    const remedy = 'Nothing was sent; `swarmtop inbox list` shows what waits now.';
    throw new SwarmError('refused', `That request has been answered or has changed. ${remedy}`);
  }
  throw unreadableInstead(choices.flat(), type, ref, failure);
}

const isUnknown = (failure: unknown) => failure instanceof SwarmError && failure.message.startsWith('There is no');

/** "No such task" would be untrue of one whose file cannot be read. */
function unreadableInstead(views: View[], type: Action['target'], ref: string, failure: unknown): unknown {
  if (!isUnknown(failure)) return failure;
  const id = ref.slice(ref.lastIndexOf(':') + 1);
  const holds = (view: View) =>
    type === 'message' ? view.source.kind === 'bbs' : view.source.kind === 'pond' || view.source.stale;
  for (const view of views) {
    const isEmpty = view.tasks.length + view.messages.length === 0;
    const problem = view.problems.find(
      ({ severity, path }) => severity === 'error' && (path.includes(`/${id}`) || (isEmpty && holds(view))),
    );
    if (problem && id !== '') return new SwarmError('failed', `${describeProblem(problem)}. Nothing was written.`);
  }
  return failure;
}

function onlyView(views: View[], action: Action): View {
  const [view, another] = views;
  if (view && !another) return view;
  if (!view) {
    const maker = ACTIONS.find(({ target, kinds }) => target === 'folder' && kinds.join() === action.kinds.join());
    const remedy = `Name its folder with --dir${maker ? `, or make one with \`swarmtop ${maker.command}\`` : ''}`;
    throw new SwarmError('usage', `No ${action.kinds.join(' or ')} source was found. ${remedy}.`);
  }
  const ids = views.map(({ source }) => source.id).join(', ');
  throw new SwarmError('usage', `Several sources fit: ${ids}. Pick one with --source.`);
}
