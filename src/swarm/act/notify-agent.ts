/** Telling an agent of a decision, and keeping a follow-up for as long as it has not heard. */
import type { Delivery } from '../../model/action.ts';
import { progressFingerprintOf } from '../../model/change-marks.ts';
import { causeOf, messageOf } from '../../model/errors.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import type { AgentNotice, Change } from '../../model/plan.ts';
import { MINUTE } from '../../model/time.ts';
import type { Untold } from '../../sources/system.ts';
import {
  dropFollowUps,
  type FollowUp,
  keepFollowUp,
  settleFollowUp,
  updateFollowUp,
} from '../owner-state/follow-ups.ts';
import type { OpenSource } from '../read/open-source.ts';
import type { Swarm } from '../swarm.ts';

const NOTICE_PATIENCE_MS = 2 * MINUTE;

type Decision = Pick<Change, 'tell' | 'summary' | 'subject' | 'subjects'>;

/** As it stands before any notice is sent: hidden, and shown if its sender dies. */
export function followUpFor(
  open: OpenSource,
  { tell, summary, subject, subjects }: Decision,
  at: number,
): FollowUp | undefined {
  if (!tell) return undefined;
  const about = {
    subject: subject ?? null,
    subjects,
    standing: progressFingerprintOf(open.view, subjects ?? subject ?? null),
    progressOfEach: subjects?.map((id) => progressFingerprintOf(open.view, id)),
  };
  const unsent = { note: 'the notice was interrupted', hiddenUntil: at + NOTICE_PATIENCE_MS };
  return { at, place: open.key, summary, ...about, ...tell, ...unsent };
}

/** A state folder that cannot be written undoes no decision, so the cause is returned rather than thrown. */
function inOwnerState(swarm: Swarm, write: (folder: string) => void): string[] {
  try {
    write(swarm.ownerState.followUps);
    return [];
  } catch (error) {
    return [`No follow-up could be kept: ${causeOf(error)}.`];
  } finally {
    swarm.ownerState.reader.invalidate();
    swarm.changed();
  }
}

export function saveFollowUp(swarm: Swarm, { replacesAll, ...followUp }: FollowUp & AgentNotice): string[] {
  return inOwnerState(swarm, (folder) => {
    // What the owner has said to a single agent, such as a note, is no decision on the source.
    if (replacesAll) dropFollowUps(folder, followUp.place, ({ agent }) => agent === followUp.agent);
    keepFollowUp(folder, followUp);
  });
}

export function notifyAgent(swarm: Swarm, followUp: FollowUp, deliver?: () => Promise<Delivery>) {
  const settle = (delivery: Delivery) => {
    inOwnerState(swarm, (folder) => settleFollowUp(folder, followUp, delivery));
    return delivery;
  };
  const delivery = deliver
    ? deliver()
        .catch((error) => ({ told: false, note: messageOf(error) }))
        .then(settle)
    : Promise.resolve(settle({ told: false, note: 'nobody is waiting for it' }));
  return { line: followUp.line, delivery };
}

export function keepWhileTyping(swarm: Swarm, open: OpenSource, notice: AgentNotice, summary: string) {
  const at = swarm.context.now();
  const about = { place: open.key, subject: null, standing: '', kind: `note-${fingerprint(notice).slice(-4)}` };
  const unsent = {
    note: 'swarmtop was stopped while it typed',
    hiddenUntil: at + NOTICE_PATIENCE_MS,
    sender: process.pid,
  };
  const followUp = { ...about, ...notice, ...unsent, at, summary };
  saveFollowUp(swarm, followUp);
  return (untold: Untold | null): void => {
    inOwnerState(swarm, (folder) =>
      untold
        ? updateFollowUp(folder, followUp, { ...untold, hiddenUntil: undefined })
        : settleFollowUp(folder, followUp, { told: true, note: '' }),
    );
  };
}

export function endFollowUp(swarm: Swarm, open: OpenSource, about: string): void {
  inOwnerState(swarm, (folder) => dropFollowUps(folder, open.key, ({ subject, kind }) => (subject ?? kind) === about));
}
