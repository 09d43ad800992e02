import { oneLine } from '../../../model/text.ts';
import { defineHandler, orRefuse } from '../../handler.ts';
import { DENY } from '../../shared/request-actions.ts';
import { giveAnswer, openRequestIn } from '../give-answer.ts';
import type { RunningAgents } from '../source.ts';

export const deny = defineHandler(DENY, {
  offer(selection) {
    const open = openRequestIn(selection);
    if ('refusal' in open) return open;
    const { agent, request } = open;
    return {
      effect: `Refuse ${agent.name}: ${request.summary}. It is given your note.`,
      preset: { request: request.id },
    };
  },
  run(job, source: RunningAgents) {
    const open = orRefuse(openRequestIn(job.selection));
    const { note, request: seenId } = job.inputs;
    const answer = { is: 'deny' as const, note: note ? oneLine(note) : null };
    return giveAnswer(job, source, {
      ...open,
      seenId,
      answer,
      summary: `Denied ${open.agent.name}: ${open.request.summary}`,
    });
  },
});
