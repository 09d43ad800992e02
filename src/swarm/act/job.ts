import type { CommitMonitor } from '../../files/commit.ts';
import type { FreshFiles } from '../../files/fresh.ts';
import { branchAt } from '../../files/git-repository.ts';
import type { WriteIntent } from '../../files/intent.ts';
import { appendToJournal } from '../../files/journal.ts';
import { type JournalEntry, readJournal } from '../../files/journal-entries.ts';
import type { LockScope } from '../../files/lock.ts';
import { Reader } from '../../files/reader.ts';
import type { WriteStep } from '../../files/steps.ts';
import { previewChange, type Transaction, transact } from '../../files/transact.ts';
import type { ActionChannel, ActionRequest, Outcome, Selection } from '../../model/action.ts';
import { changeMarksBetween, progressFingerprintOf } from '../../model/change-marks.ts';
import { causeOf, SwarmError } from '../../model/errors.ts';
import type { Change, Plan } from '../../model/plan.ts';
import { maskSecrets } from '../../model/secrets.ts';
import type { SourceInfo, Subject, View } from '../../model/snapshot.ts';
import { SECOND } from '../../model/time.ts';
import { OWNER } from '../../model/vocabulary.ts';
import { systemOf } from '../../sources/registry.ts';
import type { Checked, Job } from '../../sources/system.ts';
import type { FollowUp } from '../owner-state/follow-ups.ts';
import { journalKey } from '../read/hosts.ts';
import type { OpenSource } from '../read/open-source.ts';
import type { Swarm } from '../swarm.ts';
import { viewAfterChange, viewBeforeChange } from './change-views.ts';
import { endFollowUp, followUpFor, keepWhileTyping, notifyAgent, saveFollowUp } from './notify-agent.ts';

type Attribution = Pick<ActionRequest, 'action' | 'actor' | 'dryRun'> & { monitor?: CommitMonitor };
type Planner = (files: FreshFiles, view: View) => Plan;
type Details = Pick<JournalEntry, 'subject' | 'summary'> & Partial<JournalEntry>;

const stampOf = ({ actor, action }: Attribution) => ({
  actor: actor.name,
  through: actor.through,
  action,
});

const PENDING =
  'An earlier change is pending. The real command finishes that first, and may then be refused; `swarmtop doctor` finishes it now.';

/** `checkBasis` throws unless the request's basis, or that of every member of its batch, holds in a view. */
export function createJob(
  swarm: Swarm,
  open: OpenSource,
  request: ActionRequest,
  checkBasis: (view: View) => Selection[],
  channel: ActionChannel,
  subject?: Subject,
): Job {
  let wasChecked = false;
  const check = (view: View) => {
    const [selection] = checkBasis(view);
    wasChecked = true;
    return selection as Checked;
  };
  // The job's own first change alters the basis, so its later ones are not checked.
  let hasCommitted = false;
  const guarded =
    (plan: Planner): Planner =>
    (files, view) => {
      if (!hasCommitted) check(swarm.viewOf(open));
      return plan(files, view);
    };
  return {
    ...channel,
    action: request.action,
    target: subject && 'id' in subject ? subject.id : null,
    inputs: request.inputs,
    actor: request.actor,
    dryRun: request.dryRun ?? false,
    confirmedAtTerminal: request.confirmed === 'terminal',
    view: () => open.freshView(),
    checkBasis(view) {
      swarm.ownerState.reader.invalidate();
      if (!view) open.freshView();
      return check(view ?? swarm.viewOf(open));
    },
    journal: () => readJournal(swarm.ownerState.journal, new Reader(null)).filter(({ place }) => place === open.key),
    async commit(plan, deliver) {
      const { followUp, ...outcome } = await commitPlan(swarm, open, { ...request, monitor: channel }, guarded(plan));
      hasCommitted = true;
      return followUp
        ? { ...outcome, ...notifyAgent(swarm, followUp, deliver && (() => deliver(outcome.change))) }
        : outcome;
    },
    commitQuietly: (plan) =>
      transactOn(swarm, open, { ...request, monitor: channel }, [], {
        stamp: () => ({ at: swarm.context.now(), ...stampOf(request) }),
        plan,
        committed: ({ change }) => change,
      }).finally(() => swarm.changed(open)),
    async supervise(changed) {
      const itself = { action: request.action, actor: { name: request.action, isOwner: false, isCertain: true } };
      const { supervise } = await import('./supervise.ts');
      return supervise(swarm, open, (plan) => commitPlan(swarm, open, itself, plan), changed);
    },
    forget: () => swarm.forget(),
    record(summary, id) {
      const final = 'it was not a change to local files';
      if (!request.dryRun) recordChange(swarm, request, open.view.source, { subject: id ?? null, summary, final });
      if (!wasChecked && !request.dryRun) throw new Error(`${request.action} wrote without calling job.checkBasis`);
    },
    keepWhileTyping: (notice, summary) => keepWhileTyping(swarm, open, notice, summary),
    endFollowUp: (about) => endFollowUp(swarm, open, about),
  };
}

/** Records a change that has been made. The change stands even if the journal cannot be written, so that is a warning. */
export function recordChange(
  swarm: Swarm,
  attribution: Attribution,
  source: SourceInfo,
  details: Details,
  steps?: WriteStep[],
): { warnings: string[]; undoable?: string } {
  const { journal, reader } = swarm.ownerState;
  const stamp = { at: swarm.context.now(), ...stampOf(attribution) };
  try {
    const entry = appendToJournal(
      journal,
      { ...stamp, source: source.id, place: journalKey(source), ...details },
      steps,
    );
    return { warnings: [], undoable: entry.final || entry.undoes ? undefined : entry.id };
  } catch (error) {
    return { warnings: [`${journal}: ${causeOf(error)}. The change was made, but cannot be undone.`] };
  } finally {
    reader.invalidate();
    swarm.changed();
  }
}

export async function commitPlan(
  swarm: Swarm,
  open: OpenSource,
  attribution: Attribution,
  planner: Planner,
  extra: Partial<JournalEntry> = {},
): Promise<Outcome & { change: Change; followUp?: FollowUp }> {
  let before = open.view;
  let at = 0;
  const plan = (files: FreshFiles) => {
    at = swarm.context.now();
    before = open.freshView();
    return planner(files, before);
  };
  const outcomeOf = (change: Change, warnings: string[] = []) => {
    const data = { source: open.id, id: change.subject, ...change.data };
    return { change, summary: change.summary, data, warnings: [...(change.warnings ?? []), ...warnings] };
  };
  if (attribution.dryRun) {
    const { change, steps } = previewChange({ plan, limitOf: open.reader.limitOf });
    return {
      ...outcomeOf(change, open.isMidChange ? [PENDING] : []),
      diff: (await import('../../files/step-diff.ts')).diffOf(steps),
    };
  }
  const finished: string[] = [];
  return transactOn(swarm, open, attribution, finished, {
    stamp: () => ({ at, ...stampOf(attribution), undoes: extra.undoes }),
    plan,
    committed({ change, steps }) {
      const found = viewBeforeChange(open, before, steps, at);
      for (const { path } of steps) open.reader.changed(path);
      swarm.changed(open);
      // The follow-up is saved before the intent is removed. Otherwise a crash here would leave the agent untold for good.
      const followUp = followUpFor(open, change, at);
      const saveWarnings = followUp && attribution.actor.isOwner ? saveFollowUp(swarm, followUp) : [];
      if (steps.length === 0 || change.quiet) return { ...outcomeOf(change, [...finished, ...saveWarnings]), followUp };
      const { summary, memo, final, subjects, subject = null } = change;
      const after = viewAfterChange(open, steps, at);
      const recordsUpdateTimes = systemOf(open.location.kind)?.list?.timesFrom === 'records';
      const evidenceForUndo = {
        at,
        standing: progressFingerprintOf(after, subjects ?? subject),
        marks: changeMarksBetween(found, after, recordsUpdateTimes),
      };
      const branch = branchAt(scopeOf(open).folder);
      const { warnings, undoable } = recordChange(
        swarm,
        attribution,
        before.source,
        { subject, subjects, summary, memo, final, branch, ...evidenceForUndo, ...extra },
        steps,
      );
      return { ...outcomeOf(change, [...finished, ...warnings, ...saveWarnings]), followUp, undoable };
    },
  });
}

/** Finishes a change that a crash cut short, if there is one, and gives what it did. */
export async function finishCutShort(swarm: Swarm, open: OpenSource, attribution: Attribution): Promise<string[]> {
  if (!open.isMidChange) return [];
  return (await commitPlan(swarm, open, attribution, () => ({ summary: '', edits: [] }))).warnings ?? [];
}

function scopeOf(open: OpenSource): LockScope {
  const scope = open.source.scope();
  if (!scope) throw new SwarmError('refused', `${open.id} is only read, never written.`);
  return scope;
}

/** Runs a transaction under the source's lock. What it says of changes that a crash had left is added to `finished`. */
function transactOn<Result>(
  swarm: Swarm,
  open: OpenSource,
  attribution: Attribution,
  finished: string[],
  parts: Pick<Transaction<Result>, 'stamp' | 'plan' | 'committed'>,
): Promise<Result> {
  return transact({
    ...parts,
    scope: scopeOf(open),
    replaced: open.replacedIn(scopeOf(open).folder),
    waitMs: swarm.context.settings.thresholds.lockWaitSeconds * SECOND,
    monitor: attribution.monitor,
    limitOf: open.reader.limitOf,
    recovered(recovery) {
      if ('unfinished' in recovery) return void finished.push(`${recovery.unfinished}. See \`swarmtop doctor\`.`);
      const summary = `First finished a change that was cut short: ${recovery.finished.summary}`;
      finished.push(summary, ...recordRecovered(swarm, open, attribution, recovery.finished));
    },
  }).catch((error) => {
    // A command that is run again after a crash is often refused by its own first try.
    if (error instanceof SwarmError) error.message = [error.message, ...finished].join('\n');
    throw error;
  });
}

/** Adds the journal entry and the follow-up for a change that recovery has finished. It sends no notice, as that may be days late. */
function recordRecovered(swarm: Swarm, open: OpenSource, attribution: Attribution, intent: WriteIntent): string[] {
  const { actor, through, action, summary, memo, final, steps, subjects, branch, undoes, subject = null } = intent;
  const isIt = (entry: JournalEntry) =>
    entry.at === intent.at && entry.place === open.key && entry.summary === maskSecrets(summary);
  const reader = new Reader(null);
  if (reader.readAll(() => readJournal(swarm.ownerState.journal, reader, intent.at)).some(isIt)) return [];
  const view = open.freshView();
  const at = swarm.context.now();
  const followUp = actor === OWNER ? followUpFor(open, intent, at) : undefined;
  const saveWarnings = followUp
    ? saveFollowUp(swarm, { ...followUp, note: 'the command was cut short', hiddenUntil: undefined })
    : [];
  // An intent that an older version wrote does not say which change its undo took back.
  const why = action === 'undo' ? 'it was itself an undo' : final;
  const details = {
    at,
    actor,
    through,
    action,
    subject,
    subjects,
    branch,
    summary,
    memo,
    final: why,
    undoes,
    standing: progressFingerprintOf(view, subjects ?? subject),
  };
  return [...saveWarnings, ...recordChange(swarm, attribution, view.source, details, steps).warnings];
}
