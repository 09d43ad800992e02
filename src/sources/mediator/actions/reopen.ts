import { type Refusal, refuse } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { plural, shellQuote } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { REOPEN } from '../../shared/task-actions.ts';
import { changeTask, type TaskChange } from '../changes/change-task.ts';
import { openEscalation, type Team } from '../read.ts';
import type { MediatorSource } from '../source.ts';
import { offerTransition } from '../transitions.ts';

export const reopen = defineHandler(REOPEN, {
  offer({ task, view }) {
    const kept =
      task.status === 'failed' ? 'Its owner stays, and one attempt is counted' : 'Its owner and attempts stay';
    return offerTransition('reopen', task, view, () => ({ effect: `Make ${task.id} pending again. ${kept}.` }));
  },
  run: (job, source: MediatorSource) =>
    changeTask(job, source, 'reopen', (task, { team }) => {
      const change = reopening(task, team);
      if (!job.actor.isOwner) return refusalForAgent(task, team) ?? change;
      return { ...change, decision: { answer: { user_decision: 'retry' }, words: `reopen ${task.id}` } };
    }),
});

/** A scheduler tries a failed task again by reopening it, so this is where attempts are counted. */
function reopening({ id, nativeStatus, attempts: used }: Task, { config }: Team): TaskChange {
  if (nativeStatus !== 'failed') return { summary: `Reopened ${id}`, event: { action: 'reopen' } };
  const attempts = (used ?? 0) + 1;
  return {
    summary: `Reopened ${id}, with attempts at ${attempts} (the limit is ${config.maxAttempts})`,
    fields: { attempts },
    event: { action: 'reopen', fields: { attempts } },
  };
}

/** An agent may not reopen a task that the owner has decided on, or has yet to decide on. */
function refusalForAgent({ id, nativeStatus, agent, attempts }: Task, team: Team): Refusal | null {
  if (nativeStatus === 'skipped') return refuse(`${id} was skipped, and only the owner can bring it back.`);
  if (openEscalation(team, id, agent)) return refuse(`${id} waits for the owner's decision.`);
  const { maxAttempts } = team.config;
  if (nativeStatus !== 'failed' || (attempts ?? 0) < maxAttempts) return null;
  return refuse(
    `${id} has used up its ${plural(maxAttempts, 'attempt')}, so the owner decides. ` +
      `Escalate it: swarmtop escalate ${shellQuote(id)} --reason max_attempts --wait`,
  );
}
