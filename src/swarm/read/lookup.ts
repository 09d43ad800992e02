/** Finds the sources and subjects that a command names, and says why when there are none. */
import { SwarmError } from '../../model/errors.ts';
import { describeProblem } from '../../model/records.ts';
import { matchRef } from '../../model/references.ts';
import type { Subject, View } from '../../model/snapshot.ts';
import { systemOf } from '../../sources/registry.ts';
import type { Swarm } from '../swarm.ts';
import { isLongerName, sourcePartOf } from './source-ids.ts';

/** `subject` is a task, an agent or an inbox item, whichever the name fits first. */
type SubjectType = Subject['is'] | 'subject';
type SubjectOf<Type> = Type extends Subject['is'] ? Extract<Subject, { is: Type }> : Subject;

const NOUNS = {
  task: 'task',
  agent: 'agent',
  message: 'message',
  item: 'inbox item',
  subject: 'task, agent or inbox item',
};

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
  const id = currentIdOf(swarm, source);
  // A source that is named by its id has been asked for, wherever it was found.
  const exact = views
    .filter((view) => view.source.id === id)
    .map((view) => (view.source.viaAgent ? { ...view, source: { ...view.source, viaAgent: false } } : view));
  const host = swarm.hosts.find(({ name, views }) => views.length === 0 && source.endsWith(`@${name}`));
  if (host?.isDown) throw new SwarmError('failed', `${host.problems.map(describeProblem).join('; ')}.`);
  const named = exact.length > 0 ? exact : views.filter((view) => view.source.kind === source);
  if (named.length > 0) return named;
  const known = swarm.views.map((view) => view.source.id).join(', ') || 'none';
  throw new SwarmError('usage', `There is no source "${source}". Found: ${known}.`);
}

/** Leaves out the sources that are there only because some agent works in their project. */
export const ownViews = (views: readonly View[]): View[] => views.filter(({ source }) => !source.viaAgent);

/** Each of `choices` is searched in turn, so the caller lists the views that it prefers first. */
export function findSubject<Type extends SubjectType>(
  swarm: Swarm,
  type: Type,
  given: string,
  ...choices: View[][]
): SubjectOf<Type> {
  const source = sourcePartOf(given);
  const ref = currentIdOf(swarm, source) + given.slice(source.length);
  const types = type === 'subject' ? (['task', 'agent', 'item'] as const) : [type as Subject['is']];
  for (const views of choices) {
    // Task ids repeat from project to project, so a bare one never means a task of a project that was not asked for.
    const mayBeElsewhere = (each: Subject['is']) => source !== '' || each === 'agent' || each === 'item';
    const searches = [
      ...types.map((each) => [each, ownViews(views)] as const),
      ...types.filter(mayBeElsewhere).map((each) => [each, views] as const),
    ];
    for (const [each, within] of searches) {
      const found = matchRef(candidatesIn(swarm, each, within), ref, NOUNS[each]);
      if (found) return found as SubjectOf<Type>;
    }
  }
  throw whyNotFound(swarm, type, ref, choices.flat());
}

function candidatesIn(swarm: Swarm, type: Subject['is'], views: readonly View[]): Subject[] {
  if (type === 'item') return swarm.wholeInbox.filter((item) => views.some(({ source }) => source.id === item.source));
  return views.flatMap((view): Subject[] => view[`${type}s`]);
}

function whyNotFound(swarm: Swarm, type: SubjectType, ref: string, views: readonly View[]): SwarmError {
  const unreached = swarm.hosts.filter(({ isDown }) => isDown).flatMap(({ problems }) => problems.slice(-1));
  if (unreached.length > 0) {
    return new SwarmError('failed', `"${ref}" was not found, and ${unreached.map(describeProblem).join('; ')}.`);
  }
  if (type === 'item' && /@prompt(-\w+)?$/.test(ref)) {
    const remedy = 'Nothing was sent; `swarmtop inbox list` shows what waits now.';
    return new SwarmError('refused', `That request has been answered or has changed. ${remedy}`);
  }
  const id = ref.slice(ref.lastIndexOf(':') + 1);
  const [unreadable] = id === '' ? [] : views.flatMap((view) => errorsHiding(view, type, id));
  if (unreadable) return new SwarmError('failed', `${describeProblem(unreadable)}. Nothing was written.`);
  return new SwarmError('usage', `There is no ${NOUNS[type]} "${ref}".`);
}

/** "No such task" would be untrue of one whose file cannot be read. */
function errorsHiding({ source, tasks, messages, problems }: View, type: SubjectType, id: string) {
  const list = systemOf(source.kind)?.list;
  const holdsType = (list?.pane === 'messages') === (type === 'message');
  const mayHideAny = tasks.length + messages.length === 0 && holdsType && (list?.keptIn === 'one file' || source.stale);
  return problems.filter(({ severity, path }) => severity === 'error' && (mayHideAny || path.includes(`/${id}`)));
}
