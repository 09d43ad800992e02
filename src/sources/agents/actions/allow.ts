import type { Selection } from '../../../model/action.ts';
import { isRefusal, refuse, throwIfRefused } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { ALLOW } from '../../shared/actions/request-actions.ts';
import { describeChoices } from '../choices.ts';
import { giveAnswer, openRequestIn } from '../give-answer.ts';
import { PARTIAL_REQUEST_NOTE } from '../inbox.ts';
import type { RunningAgents } from '../source.ts';

/** Allowing means this once, so a request whose only yes changes a rule cannot be allowed. */
function allowableRequestIn(selection: Selection) {
  const open = openRequestIn(selection);
  if (isRefusal(open) || open.request.choices.some(({ effect }) => effect === 'allow')) return open;
  const choices = describeChoices(open.request.choices);
  return refuse(
    ['None of its choices allows it just this once. Pick one with "inbox answer":', ...choices].join('\n  '),
  );
}

export const allow = defineHandler(ALLOW, {
  offer(selection) {
    const open = allowableRequestIn(selection);
    if (isRefusal(open)) return open;
    const { agent, request, basis } = open;
    const offered = { effect: `Allow ${agent.name} this once: ${request.summary}.`, basis, mustSee: request.text };
    // Another request could differ from this one in nothing but the part that is off screen.
    return request.partial
      ? { ...offered, effect: `${offered.effect} ${PARTIAL_REQUEST_NOTE}`, confirm: true }
      : offered;
  },
  run(job, source: RunningAgents) {
    const open = throwIfRefused(allowableRequestIn(job.selection));
    const summary = `Allowed ${open.agent.name} once: ${open.request.summary}`;
    return giveAnswer(job, source, { ...open, answer: { is: 'allow' }, summary });
  },
});
