import type { Snapshot } from '../../model/snapshot.ts';

/** The snapshot as `--source` narrows it, to an id or else a kind. Problems of no source, such as the config's, stay. */
export function narrowToSource<T extends Snapshot>(snapshot: T, source: string | undefined): T {
  if (source === undefined) return snapshot;
  const named = snapshot.sources.some(({ id }) => id === source) ? 'id' : 'kind';
  const ids = snapshot.sources.filter((candidate) => candidate[named] === source).map(({ id }) => id);
  const own = <R extends { source: string | null }>(records: R[]) =>
    records.filter((record) => record.source === null || ids.includes(record.source));
  return {
    ...snapshot,
    sources: snapshot.sources.filter(({ id }) => ids.includes(id)),
    agents: own(snapshot.agents),
    tasks: own(snapshot.tasks),
    messages: own(snapshot.messages),
    queues: own(snapshot.queues),
    inbox: own(snapshot.inbox),
    problems: own(snapshot.problems),
  };
}
