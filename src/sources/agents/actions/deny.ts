import { isRefusal, throwIfRefused } from '../../../model/plan.ts';
import { oneLine } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { DENY } from '../../shared/actions/request-actions.ts';
import { giveAnswer, openRequestIn } from '../give-answer.ts';
import type { RunningAgents } from '../source.ts';

export const deny = defineHandler(DENY, {
  offer(selection) {
    const open = openRequestIn(selection);
    if (isRefusal(open)) return open;
    const { agent, request, basis } = open;
    return { effect: `Refuse ${agent.name}: ${request.summary}. It is given your note.`, basis };
  },
  run(job, source: RunningAgents) {
    const open = throwIfRefused(openRequestIn(job.selection));
    const { note } = job.inputs;
    const answer = { is: 'deny' as const, note: note ? oneLine(note) : null };
    return giveAnswer(job, source, { ...open, answer, summary: `Denied ${open.agent.name}: ${open.request.summary}` });
  },
});
