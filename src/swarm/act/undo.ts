import { stepsOfEntry } from '../../files/journal.ts';
import { type JournalEntry, readJournal } from '../../files/journal-entries.ts';
import { Reader } from '../../files/reader.ts';
import { revertSteps } from '../../files/revert.ts';
import type { Actor, Channel, Outcome, Request } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { isRecord } from '../../model/json-value.ts';
import { standingOf } from '../../model/marks.ts';
import { isRefusal, type Plan, refuse } from '../../model/plan.ts';
import { dropFollowUp } from '../desk/follow-ups.ts';
import { bringBack } from '../desk/set-aside.ts';
import { journalKey } from '../read/hosts.ts';
import type { Swarm } from '../swarm.ts';
import { commitPlan, recordChange } from './job.ts';
import { askFirst, checkWritable } from './perform.ts';

export type UndoRequest = Pick<Request, 'actor' | 'confirmed' | 'dryRun' | 'expect'>;

/** The changes made to this swarm's sources, oldest first. */
export function auditTrail(swarm: Swarm, reader = new Reader(null)): JournalEntry[] {
  const places = new Set(swarm.views.map(({ source }) => journalKey(source)));
  const own = reader.readAll(() => readJournal(swarm.desk.journal, reader));
  const all = [...own, ...swarm.hosts.flatMap(({ changes }) => changes)];
  return all.filter(({ place }) => places.has(place)).sort((a, b) => a.at - b.at);
}

/** What `undo` would take back. Undoing again goes further back. */
export function lastChange(swarm: Swarm, actor: Actor): JournalEntry | undefined {
  const entries = auditTrail(swarm);
  const undone = new Set(entries.map(({ undoes }) => undoes));
  return entries.findLast((entry) => entry.actor === actor.name && !entry.undoes && !undone.has(entry.id));
}

/** `expect` is the id of the entry that the owner was shown. */
export async function undo(swarm: Swarm, request: UndoRequest, channel: Channel): Promise<Outcome> {
  if (!request.dryRun) checkWritable(swarm);
  const entry = lastChange(swarm, request.actor);
  if (!entry) throw new SwarmError('refused', `${request.actor.name} has made no change here that could be undone.`);
  const cannot = (why: string) => `Cannot undo "${entry.summary}": ${why}`;
  if (request.expect !== undefined && request.expect !== entry.id) {
    throw new SwarmError('refused', 'You have made another change since. Nothing was undone; look again.');
  }
  if (entry.final) throw new SwarmError('refused', cannot(`${entry.final}.`));
  const host = swarm.hosts.find(({ changes }) => changes.includes(entry));
  const confirmed = await askFirst(request, `Undo "${entry.summary}"${host ? ` on ${host.name}` : ''}.`, channel);
  if (host) {
    const there = { ...request, action: 'undo', source: null, target: null, inputs: {}, expect: entry.id, confirmed };
    return host.perform(there, channel, !request.dryRun);
  }

  const doer = { ...request, action: 'undo' };
  const summary = `Undid "${entry.summary}"`;
  const source = swarm.views.find((view) => journalKey(view.source) === entry.place)?.source;
  if (source && isRecord(entry.memo) && typeof entry.memo.setAside === 'string') {
    if (request.dryRun) return { summary, diff: '' };
    bringBack(swarm.desk.setAside, entry.memo.setAside);
    return {
      summary,
      warnings: recordChange(swarm, doer, source, { subject: entry.subject, summary, undoes: entry.id }),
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
      if (lastChange(swarm, request.actor)?.id !== entry.id) return refuse(cannot('it is no longer your last change.'));
      if (standingOf(view, entry.subject) !== entry.standing) {
        return refuse(cannot(`${entry.subject ?? open.id} has been acted on since.`));
      }
      const plan = open.source.undo?.({ ...entry, steps }, files, view) ?? revertSteps(steps, files);
      if (isRefusal(plan)) return refuse(cannot(plan.refusal));
      return { ...(Array.isArray(plan) ? { edits: plan } : plan), summary, subject: entry.subject ?? undefined };
    },
    { undoes: entry.id },
  );
  if (!request.dryRun) dropFollowUp(swarm.desk.followUps, entry.place, entry.subject);
  swarm.desk.reader.distrust();
  swarm.changed(open);
  return outcome;
}
