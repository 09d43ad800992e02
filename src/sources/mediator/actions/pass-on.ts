import { graphOf } from '../../../model/graph.ts';
import { type Edit, isRefusal, type Plan, refuse, throwIfRefused } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { offerPassOn, PASS_ON } from '../../shared/waiting/pass-on.ts';
import { answerEdits } from '../changes/answers.ts';
import { commitTeamPlan } from '../changes/commit-plan.ts';
import { freshTask, indexEdits, logEdit, type PlanContext, rowOf } from '../changes/plan-context.ts';
import { setFields } from '../formats/edit-fields.ts';
import type { MediatorSource } from '../source.ts';
import { answerIn } from '../waiting/hand-edits.ts';

export const passOn = defineHandler(PASS_ON, {
  offer: ({ item }) => offerPassOn(item),
  run(job, source: MediatorSource) {
    const { item } = job.selection;
    throwIfRefused(offerPassOn(item));
    return commitTeamPlan(job, source, (context) => planPassOn(context, item.subject));
  },
});

function planPassOn(context: PlanContext, id: string): Plan {
  const escalation = context.team.escalations.get(id)?.escalation;
  const fresh = graphOf(context.view.tasks).task(id) && freshTask(context, id);
  if (isRefusal(fresh)) return fresh;
  const answer = escalation && !escalation.decision && answerIn(fresh?.task, escalation);
  if (!answer) return refuse(`No agent waits on a change to ${id} any more.`);

  // The new agent could not claim a task that is still failed.
  const status = answer.new_agent === undefined ? fresh?.file.status : 'pending';
  const edits: Edit[] = [];
  if (fresh && status) {
    const { file, text } = fresh;
    if (status !== file.status) edits.push({ op: 'write', path: file.path, text: setFields(text, { status }) });
    edits.push(...indexEdits(context, [{ ...rowOf(id, file, file), status }]));
  }
  const left = { status: status ?? fresh?.task.nativeStatus ?? null, attempts: fresh?.file.attempts ?? null };
  const fields = { from: escalation.agent_name, to: answer.new_agent };
  return {
    summary: `Passed on the change to ${id} as ${answer.user_decision}`,
    subject: id,
    edits: [
      ...edits,
      ...answerEdits(context, id, answer, left),
      logEdit(context, { action: answer.user_decision, subject: id, fields, note: answer.note }),
    ],
    data: answer,
    tell: { agent: null, line: `The owner changed ${id} by hand. Go by its file.` },
  };
}
