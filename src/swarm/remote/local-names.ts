/** Gives another machine's sources the names that they have on this one, such as `mediator@box`. */
import { newProblem } from '../../model/records.ts';
import type { Problem, Snapshot, View } from '../../model/snapshot.ts';
import { plural } from '../../model/text.ts';

export const remoteId = (id: string, host: string): string => `${id}@${host}`;

const remoteRef = (ref: string, host: string): string => ref.replace(':', () => `@${host}:`);

/** The id as the other machine knows it. */
export const idOnHost = (id: string, host: string): string => id.slice(0, -host.length - 1);

/** The fields of a result that name a source or an agent. */
export function dataWithLocalNames(data: Record<string, unknown>, host: string): Record<string, unknown> {
  const { source, ref, refs } = data;
  return {
    ...data,
    ...(typeof source === 'string' && { source: remoteId(source, host) }),
    ...(typeof ref === 'string' && { ref: remoteRef(ref, host) }),
    ...(Array.isArray(refs) && { refs: refs.map((each) => remoteRef(String(each), host)) }),
  };
}

/** Splits a host's snapshot into views. Every id gets the host's name, so a host cannot pose as another source. */
export function withLocalNames(snapshot: Snapshot, host: string): { views: View[]; problems: Problem[] } {
  const sources = [...new Map(snapshot.sources.map((source) => [source.id, source])).values()];
  const views = sources.map((source): View => {
    const id = remoteId(source.id, host);
    const own = <T extends { source: string | null }>(records: T[]) =>
      records.filter((record) => record.source === source.id).map((record) => ({ ...record, source: id }));
    const named = <T extends { source: string; ref: string }>(records: T[]) =>
      own(records).map((record) => Object.assign(record, { ref: `${id}:${record.ref.slice(source.id.length + 1)}` }));
    return {
      source: { ...source, id, host },
      agents: named(snapshot.agents).map((agent) => ({
        ...agent,
        overlaps: agent.overlaps?.map((overlap) => ({ ...overlap, agent: remoteRef(overlap.agent, host) })) ?? null,
      })),
      tasks: named(snapshot.tasks),
      messages: named(snapshot.messages),
      queues: own(snapshot.queues),
      inbox: named(snapshot.inbox),
      problems: own(snapshot.problems).map((problem) => ({ ...problem, path: `${host}:${problem.path}` })),
    };
  });
  const problems = snapshot.problems
    .filter((problem) => !sources.some(({ id }) => id === problem.source))
    .map((problem) => ({ ...problem, source: null, path: `${host}:${problem.path}` }));
  const { agents, tasks, messages, queues, inbox } = snapshot;
  const ids = new Set(sources.map(({ id }) => id));
  const strays = [agents, tasks, messages, queues, inbox].flat().filter(({ source }) => !ids.has(source)).length;
  const message = `it sent ${plural(strays, 'record')} of no source that it lists, left out`;
  if (strays === 0) return { views, problems };
  return { views, problems: [...problems, newProblem(null, { path: host, severity: 'warning', message })] };
}
