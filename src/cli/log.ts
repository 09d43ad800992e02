import { authorOf } from '../files/journal-entries.ts';
import { SwarmError } from '../model/errors.ts';
import { localTime, toIso } from '../model/time.ts';
import { journalKey, loadJournal, viewsNamed } from '../swarm/index.ts';
import { print, printJson, warnOfInterruptedChanges } from './print.ts';
import { type Flags, readJournals } from './session.ts';
import { formatTable } from './table.ts';

export async function showLog(flags: Flags, limit: string): Promise<void> {
  if (!/^[1-9]\d*$/.test(limit)) throw new SwarmError('usage', '--limit must be a whole number above 0.');
  const swarm = await readJournals(flags);
  const { auditTrail, shortIdOf } = await loadJournal();
  const views = viewsNamed(swarm, flags.source ?? null);
  warnOfInterruptedChanges(views.flatMap(({ problems }) => problems));
  const places = views.map(({ source }) => journalKey(source));
  const entries = auditTrail(swarm)
    .filter(({ place }) => places.includes(place))
    .slice(-Number(limit));
  const changes = entries.map((entry) => {
    const { at, actor, through = null, action, source, subject, summary } = entry;
    return { id: shortIdOf(entry), at, actor, through, action, source, subject, summary };
  });
  if (flags.json) return printJson(changes.map((change) => ({ ...change, at: toIso(change.at) })));
  const rows = changes.map(({ id, at, actor, through, source, summary }) => [
    localTime(at, 'yyyy-MM-dd HH:mm:ss'),
    id,
    authorOf({ actor, through: through ?? undefined }),
    source,
    summary,
  ]);
  print(rows.length > 0 ? formatTable(rows) : 'No change has been made here through swarmtop.');
}
