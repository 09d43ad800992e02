import { relative } from 'node:path';
import { branchAt, UNKNOWN_BRANCH } from '../../files/git-repository.ts';
import { JOURNAL_BOUNDS, stepsOfEntry } from '../../files/journal.ts';
import { type JournalEntry, journalPositionOf, readJournal, shortIdOf } from '../../files/journal-entries.ts';
import { Reader } from '../../files/reader.ts';
import { revertSteps } from '../../files/revert.ts';
import type { WriteStep } from '../../files/steps.ts';
import type { ActionChannel, ActionRequest, Actor, Outcome } from '../../model/action.ts';
import { isReverted, progressFingerprintOf, startedAfter } from '../../model/change-marks.ts';
import { SwarmError } from '../../model/errors.ts';
import { isRecord } from '../../model/json-value.ts';
import { isRefusal, type Plan, refuse } from '../../model/plan.ts';
import type { View } from '../../model/snapshot.ts';
import { dropFollowUps } from '../owner-state/follow-ups.ts';
import { unhide } from '../owner-state/hidden-items.ts';
import { journalKey } from '../read/hosts.ts';
import type { Swarm } from '../swarm.ts';
import { checkWritable, requireConfirmation } from './consent.ts';
import { commitPlan, finishCutShort, recordChange } from './job.ts';

export type UndoRequest = Pick<ActionRequest, 'actor' | 'confirmed' | 'dryRun'> &
  Partial<Pick<ActionRequest, 'target'>>;

/** One undo looks at the journal several times. A reader compares each file with the disk, and parses only new ones. */
const readers = new WeakMap<Swarm, Reader>();

/** The changes made to this swarm's sources, oldest first. */
export function auditTrail(swarm: Swarm, reader = readers.get(swarm) ?? new Reader(null)): JournalEntry[] {
  if (!readers.has(swarm)) readers.set(swarm, reader);
  const places = new Set(swarm.allViews.map(({ source }) => journalKey(source)));
  const own = reader.readAll(() => readJournal(swarm.ownerState.journal, reader));
  const all = [...own, ...swarm.hosts.flatMap(({ changes }) => changes)];
  return all.filter(({ place }) => places.has(place)).sort((a, b) => journalPositionOf(a.id) - journalPositionOf(b.id));
}

export { shortIdOf };

const JOURNAL_LIMIT = `the journal keeps the newest ${JOURNAL_BOUNDS.entries} changes, and at most ${JOURNAL_BOUNDS.kilobytes / 1024} MB`;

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

/** An undo that a stale copy has overwritten no longer counts, so its change can be taken back again. */
function isUndone(swarm: Swarm, { id, place }: JournalEntry): boolean {
  const latest = auditTrail(swarm).findLast(({ undoes }) => undoes === id);
  const view = swarm.sources.find(({ key }) => key === place)?.view;
  if (!view || !latest?.marks?.length) return latest !== undefined;
  const isRedone = auditTrail(swarm).some(
    (later) => later.place === place && later.subject === latest.subject && later.id > latest.id,
  );
  return isRedone || !latest.marks.every((mark) => isReverted(mark, view));
}

/**
 * Finishes the changes that a crash cut short, which are not in the journal yet. Without this, "the last change" would be
 * an older one. Gives what it did. Unless that leaves the actor a new last change, it is unclear what they meant to undo.
 */
export async function finishBeforeUndo(swarm: Swarm, { actor, dryRun }: UndoRequest): Promise<string[]> {
  const pending = swarm.sources.filter(({ isMidChange }) => isMidChange);
  if (pending.length === 0) return [];
  if (dryRun)
    throw new SwarmError('refused', 'A change was cut short. `swarmtop doctor` or the real undo finishes it first.');
  checkWritable(swarm);
  const known = new Set(auditTrail(swarm).map(({ id }) => id));
  const reports: string[] = [];
  for (const open of pending) reports.push(...(await finishCutShort(swarm, open, { action: 'undo', actor })));
  const last = lastChange(swarm, actor);
  if (reports.length === 0 || (last && !known.has(last.id))) return reports;
  throw new SwarmError(
    'refused',
    `${reports.join('\n')}\nNothing more was undone. See \`swarmtop log\`, then undo again if you want to.`,
  );
}

/** The change with this id, long or short; with none, the actor's last. */
export function changeToUndo(swarm: Swarm, actor: Actor, id?: string | null): JournalEntry {
  const refusal = (why: string) => new SwarmError('refused', why);
  if (id === undefined || id === null) {
    const last = lastChange(swarm, actor);
    if (last) return last;
    throw refusal(
      `${actor.name} has made no change here that could be undone. One may be too old to undo: ${JOURNAL_LIMIT}.`,
    );
  }
  const entries = auditTrail(swarm);
  const entry = entries.findLast((candidate) => candidate.id === id || shortIdOf(candidate) === id);
  if (!entry) {
    const causes = `Either the id is wrong, or the change is too old to undo: ${JOURNAL_LIMIT}`;
    throw new SwarmError('usage', `There is no change "${id}" here. ${causes}. \`swarmtop log\` shows the ids.`);
  }
  const name = nameOfChange(entry);
  if (entry.actor !== actor.name) throw refusal(`${name} is ${entry.actor}'s change, and you are ${actor.name}.`);
  if (entry.undoes) throw refusal(`${name} is itself an undo. Make the change again instead.`);
  if (isUndone(swarm, entry)) throw refusal(`${name} has been undone already.`);
  return entry;
}

/** `target` names a change. Without it the last is meant. */
export async function undo(swarm: Swarm, request: UndoRequest, channel: ActionChannel): Promise<Outcome> {
  if (!request.dryRun) checkWritable(swarm);
  const entry = changeToUndo(swarm, request.actor, request.target);
  const confirmed = entry.final
    ? undefined
    : await requireConfirmation(request, `Undo ${nameOfChange(entry)}.`, channel);
  return takeBack(swarm, entry, { ...request, confirmed }, channel).catch((error) => {
    const earlier = error instanceof SwarmError && error.code === 'refused' && changeBefore(swarm, entry);
    if (!earlier) throw error;
    // Another machine names the way past among its own changes only.
    const [cause] = error.message.split(`\n${WAY_PAST}`);
    const how = `\`swarmtop undo ${shortIdOf(earlier)}\``;
    throw new SwarmError('refused', `${cause}\n${WAY_PAST} ${nameOfChange(earlier)}: ${how}.`);
  });
}

/** One tracked file is enough to refuse, and a command line has a limit. */
const MOST_PATHS_ASKED = 200;

const WAY_PAST = 'To undo your earlier change,';

function whatHappenedSince({ subject, subjects, standing, marks = [] }: JournalEntry, view: View): string {
  if (marks.length > 0 && marks.every((mark) => isReverted(mark, view)))
    return 'it has been taken back already, by hand or by git.';
  if (subjects) return 'one of its tasks, or a task that waited for one, has been acted on since.';
  const [started] = subject === null ? [] : startedAfter(view, subject);
  const alone = { ...view, tasks: view.tasks.filter(({ id }) => id === subject) };
  return started && progressFingerprintOf(alone, subject) === standing
    ? `${started.agent ?? 'an agent'} has started ${started.id} since.`
    : `${subject ?? view.source.id} has been acted on since.`;
}

/** After a branch switch the same paths hold another branch's files, unless git tracks none of them. */
async function branchRefusal(swarm: Swarm, { branch }: JournalEntry, folder: string, steps: readonly WriteStep[]) {
  const current = branchAt(folder);
  if (branch === undefined || current === undefined) return null;
  if (current === UNKNOWN_BRANCH)
    return 'git cannot say which branch is checked out. Run `git status` there to see why, or change it back by hand.';
  if (current === branch) return null;
  const { readWithGit } = await import('../../programs/git/git.ts');
  const names = steps.slice(0, MOST_PATHS_ASKED).map(({ path }) => relative(folder, path));
  const tracked = await readWithGit(swarm.context.run, folder, ['ls-files', '--', ...names]);
  if (tracked === '') return null;
  return `it was made on the git branch ${branch}, and ${current} is checked out now. Undo it there, or change it back here by hand.`;
}

async function takeBack(
  swarm: Swarm,
  entry: JournalEntry,
  request: UndoRequest,
  channel: ActionChannel,
): Promise<Outcome> {
  const cannot = (why: string) => `Cannot undo ${nameOfChange(entry)}: ${why}`;
  if (entry.final) throw new SwarmError('refused', cannot(`${entry.final}.`));
  const summary = `Undid ${nameOfChange(entry)}`;
  const host = swarm.hosts.find(({ changes }) => changes.includes(entry));
  if (host) {
    const there = { ...request, action: 'undo', source: null, target: entry.id, inputs: {} };
    return { ...(await host.perform(there, channel, !request.dryRun)), summary };
  }

  const attribution = { ...request, action: 'undo', monitor: channel };
  const source = swarm.allViews.find((view) => journalKey(view.source) === entry.place)?.source;
  if (source && isRecord(entry.memo) && entry.memo.setAside !== undefined) {
    if (request.dryRun) return { summary, diff: '' };
    unhide(swarm.ownerState.hiddenItems, new Set([entry.memo.setAside].flat()));
    return {
      summary,
      ...recordChange(swarm, attribution, source, { subject: entry.subject, summary, undoes: entry.id }),
    };
  }

  const open = swarm.sources.find(({ key }) => key === entry.place);
  const steps = stepsOfEntry(swarm.ownerState.journal, entry);
  if (!open) throw new SwarmError('refused', cannot('its source is gone.'));
  if (!steps) throw new SwarmError('refused', cannot('it is too old, or its record was damaged.'));
  const otherBranch = await branchRefusal(swarm, entry, open.source.scope()?.folder ?? open.location.path, steps);
  if (otherBranch) throw new SwarmError('refused', cannot(otherBranch));
  const outcome = await commitPlan(
    swarm,
    open,
    attribution,
    (files, view): Plan => {
      if (isUndone(swarm, entry)) return refuse(cannot('it was undone meanwhile.'));
      if (progressFingerprintOf(view, entry.subjects ?? entry.subject) !== entry.standing)
        return refuse(cannot(whatHappenedSince(entry, view)));
      const plan = open.source.undo?.({ ...entry, steps }, files, view) ?? revertSteps(steps, files);
      if (isRefusal(plan)) return refuse(cannot(plan.refusal));
      return {
        ...(Array.isArray(plan) ? { edits: plan } : plan),
        summary,
        subject: entry.subject ?? undefined,
        subjects: entry.subjects,
      };
    },
    { undoes: entry.id },
  );
  if (!request.dryRun)
    dropFollowUps(
      swarm.ownerState.followUps,
      entry.place,
      ({ at, summary }) => at === entry.at && summary === entry.summary,
    );
  swarm.ownerState.reader.invalidate();
  swarm.changed(open);
  return outcome;
}
