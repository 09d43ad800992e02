/** The copies of the project in `.agent-team/forks/`, in which a content or research run works. */
import { basename, join } from 'node:path';
import { tryStat } from '../../../files/try-stat.ts';
import type { Layout } from '../layout.ts';
import { type AbortLeftovers, entriesOf } from './leftovers.ts';
import { ownerOfFolder, type RunRecords } from './run-records.ts';

export function forksOf({ forks }: Layout, run: RunRecords): AbortLeftovers {
  const notes: string[] = [];
  const all = entriesOf(forks, notes).flatMap((entry) => (entry.isFile() ? [] : join(forks, entry.name)));
  // rsync gives a fork the project's modification time, so only the time of its last change of status tells its age.
  const isOlder = (path: string) => (tryStat(path)?.ctimeMs ?? 0) < (run.start?.ms ?? 0);
  const places = all.filter((path) => isForkOfRun(basename(path), run) && !isOlder(path));
  return {
    places,
    others: all.filter((path) => !places.includes(path)),
    commands: places.map((path) => ['rm', '-rf', '--', path]),
    notes: places.length + notes.length > 0 ? notes : ['This run has no fork.'],
    rollbackHint: 'Nothing has left the forks, so removing them discards the run.',
  };
}

/** A fork's name is `<agent>-<task>`. One that names no task must at least start with one of the run's agents. */
function isForkOfRun(name: string, run: RunRecords): boolean {
  const owner = ownerOfFolder(name, run);
  return (
    owner === 'this-run' || (owner === 'unnamed' && run.agents.some((agent) => `${name}-`.startsWith(`${agent}-`)))
  );
}
