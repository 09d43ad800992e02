import { stepsOfEntry } from '../../files/journal.ts';
import { type JournalEntry, readJournal } from '../../files/journal-entries.ts';
import { Reader } from '../../files/reader.ts';
import { revertSteps } from '../../files/revert.ts';
import type { Actor, Channel, Outcome, Request } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { isRecord } from '../../model/json-value.ts';
import { standingOf, startedAfter } from '../../model/marks.ts';
import { isRefusal, type Plan, refuse } from '../../model/plan.ts';
import type { View } from '../../model/snapshot.ts';
import { dropFollowUps } from '../desk/follow-ups.ts';
import { bringBack } from '../desk/set-aside.ts';
import { journalKey } from '../read/hosts.ts';
import type { Swarm } from '../swarm.ts';
import { commitPlan, recordChange } from './job.ts';
import { askFirst, checkWritable } from './perform.ts';

export type UndoRequest = Pick<Request, 'actor' | 'confirmed' | 'dryRun' | 'expect'> & Partial<Pick<Request, 'target'>>;

/** The changes made to this swarm's sources, oldest first. */
export function auditTrail(swarm: Swarm, reader = new Reader(null)): JournalEntry[] {
  const places = new Set(swarm.views.map(({ source }) => journalKey(source)));
  const own = reader.readAll(() => readJournal(swarm.desk.journal, reader));
  const all = [...own, ...swarm.hosts.flatMap(({ changes }) => changes)];
  return all.filter(({ place }) => places.has(place)).sort((a, b) => a.at - b.at);
}

/** What `log` shows and `undo` takes. It is the same on every machine. */
export const shortIdOf = ({ id }: JournalEntry): string => fingerprint(id).slice(-7);

/** With its source, if that is on another machine. */
export const nameOfChange = ({ summary, source }: JournalEntry): string =>
  `"${summary}"${source.includes('@') ? ` in ${source}` : ''}`;

/** An actor's changes that have not been taken back, oldest first. */
function standingChanges(swarm: Swarm, actor: string): JournalEntry[] {
  const entries = auditTrail(swarm);
  const undone = new Set(entries.map(({ undoes }) => undoes));
  return entries.filter((entry) => entry.actor === actor && !entry.undoes && !undone.has(entry.id));
}

/** What `undo` would take back. Undoing again goes further back. */
export const lastChange = (swarm: Swarm, actor: Actor): JournalEntry | undefined =>
  standingChanges(swarm, actor.name).at(-1);

/** The way past a change that cannot be undone: the same actor's latest before it that is not final. */
export function changeBefore(swarm: Swarm, { id, actor }: JournalEntry): JournalEntry | undefined {
  const changes = standingChanges(swarm, actor);
  const position = changes.findIndex((entry) => entry.id === id);
  return changes.findLast(({ final }, index) => index < position && !final);
}

/** The change with this id, long or short; with none, the actor's last. */
export function changeToUndo(swarm: Swarm, actor: Actor, id?: string | null): JournalEntry {
  const refusal = (why: string) => new SwarmError('refused', why);
  if (id === undefined || id === null) {
    const last = lastChange(swarm, actor);
    if (last) return last;
    throw refusal(`${actor.name} has made no change here that could be undone.`);
  }
  const entries = auditTrail(swarm);
  const entry = entries.findLast((candidate) => candidate.id === id || shortIdOf(candidate) === id);
  if (!entry) throw new SwarmError('usage', `There is no change "${id}" here. \`swarmtop log\` shows the ids.`);
  const name = nameOfChange(entry);
  if (entry.actor !== actor.name) throw refusal(`${name} is ${entry.actor}'s change, and you are ${actor.name}.`);
  if (entry.undoes) throw refusal(`${name} is itself an undo. Make the change again instead.`);
  if (entries.some(({ undoes }) => undoes === entry.id)) throw refusal(`${name} has been undone already.`);
  return entry;
}

/** `target` names a change. Without it the last is meant, and `expect` is the id of the one that the owner was shown. */
export async function undo(swarm: Swarm, request: UndoRequest, channel: Channel): Promise<Outcome> {
  if (!request.dryRun) checkWritable(swarm);
  const entry = changeToUndo(swarm, request.actor, request.target);
  if (request.expect !== undefined && request.expect !== entry.id) {
    throw new SwarmError('refused', 'You have made another change since. Nothing was undone; look again.');
  }
  const confirmed = entry.final ? undefined : await askFirst(request, `Undo ${nameOfChange(entry)}.`, channel);
  return takeBack(swarm, entry, { ...request, confirmed }, channel).catch((error) => {
    const earlier = error instanceof SwarmError && error.code === 'refused' && changeBefore(swarm, entry);
    if (!earlier) throw error;
    // Another machine names the way past among its own changes only.
    const [cause] = error.message.split(`\n${WAY_PAST}`);
    const how = `\`swarmtop undo ${shortIdOf(earlier)}\``;
    throw new SwarmError('refused', `${cause}\n${WAY_PAST} ${nameOfChange(earlier)}: ${how}.`);
  });
}

const WAY_PAST = 'To undo your earlier change,';

function whatHappenedSince({ subject, standing }: JournalEntry, view: View): string {
  const [started] = subject === null ? [] : startedAfter(view, subject);
  const alone = { ...view, tasks: view.tasks.filter(({ id }) => id === subject) };
  return started && standingOf(alone, subject) === standing
    ? `${started.agent ?? 'an agent'} has started ${started.id} since.`
    : `${subject ?? view.source.id} has been acted on since.`;
}

async function takeBack(swarm: Swarm, entry: JournalEntry, request: UndoRequest, channel: Channel): Promise<Outcome> {
  const cannot = (why: string) => `Cannot undo ${nameOfChange(entry)}: ${why}`;
  if (entry.final) throw new SwarmError('refused', cannot(`${entry.final}.`));
  const summary = `Undid ${nameOfChange(entry)}`;
  const host = swarm.hosts.find(({ changes }) => changes.includes(entry));
  if (host) {
    const there = { ...request, action: 'undo', source: null, target: entry.id, inputs: {}, expect: entry.id };
    return { ...(await host.perform(there, channel, !request.dryRun)), summary };
  }

  const doer = { ...request, action: 'undo' };
  const source = swarm.views.find((view) => journalKey(view.source) === entry.place)?.source;
  if (source && isRecord(entry.memo) && typeof entry.memo.setAside === 'string') {
    if (request.dryRun) return { summary, diff: '' };
    bringBack(swarm.desk.setAside, entry.memo.setAside);
    return {
      summary,
      ...recordChange(swarm, doer, source, { subject: entry.subject, summary, undoes: entry.id }),
    };
  }

  const open = swarm.sources.find(({ key }) => key === entry.place);
  const steps = stepsOfEntry(swarm.desk.journal, entry);
  if (!open || !steps) throw new SwarmError('refused', cannot('its record is gone.'));
  const outcome = await commitPlan(
    swarm,
    open,
    doer,
    (files, view): Plan => {
      if (auditTrail(swarm).some(({ undoes }) => undoes === entry.id))
        return refuse(cannot('it was undone meanwhile.'));
      if (standingOf(view, entry.subject) !== entry.standing) return refuse(cannot(whatHappenedSince(entry, view)));
      const plan = open.source.undo?.({ ...entry, steps }, files, view) ?? revertSteps(steps, files);
      if (isRefusal(plan)) return refuse(cannot(plan.refusal));
      return { ...(Array.isArray(plan) ? { edits: plan } : plan), summary, subject: entry.subject ?? undefined };
    },
    { undoes: entry.id },
  );
  if (!request.dryRun)
    dropFollowUps(swarm.desk.followUps, entry.place, ({ at, summary }) => at === entry.at && summary === entry.summary);
  swarm.desk.reader.distrust();
  swarm.changed(open);
  return outcome;
}
