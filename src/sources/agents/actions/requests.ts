/** The owner's replies to an agent's request: allow, deny and answer. */
import type { Selection } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { isRefusal, refuse, throwIfRefused } from '../../../model/plan.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { ALLOW, ANSWER, DENY } from '../../shared/actions/request-actions.ts';
import { PARTIAL_REQUEST_NOTE } from '../inbox.ts';
import { describeChoices, parseAnswers, pickedChoices, WIDENING_WARNING } from '../sending/choices.ts';
import { giveAnswer, openRequestIn } from '../sending/give-answer.ts';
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

const quoted = (choices: readonly { label: string }[]) =>
  choices.map(({ label }) => `"${shorten(label, 120)}"`).join(', ');

export const answer = defineHandler(ANSWER, {
  offer(selection, inputs) {
    const open = openRequestIn(selection);
    if (isRefusal(open)) return open;
    const { agent, request, basis } = open;
    const shown = { basis, mustSee: request.text };
    if (!inputs.answer) return { effect: `Answer ${agent.name}: ${request.summary}`, ...shown };
    const answers = parseAnswers(request, inputs.answer);
    if (isRefusal(answers)) return answers;
    const picked = pickedChoices(request, answers);
    const effect = `Answer ${agent.name} with ${quoted(picked)}, for: ${request.summary}.`;
    const has = (wanted: string) => picked.some((choice) => choice.effect === wanted);
    if (has('widen'))
      return {
        effect: `${effect} This ${WIDENING_WARNING}, so it also covers later requests.`,
        ...shown,
        confirm: true,
      };
    return request.partial && has('allow')
      ? { effect: `${effect} ${PARTIAL_REQUEST_NOTE}`, ...shown, confirm: true }
      : { effect, ...shown };
  },
  run(job, source: RunningAgents) {
    const open = throwIfRefused(openRequestIn(job.selection));
    const { agent, request } = open;
    if (job.inputs.note)
      throw new SwarmError('usage', 'This request takes no --note with an answer. "inbox deny" takes one.');
    const answers = throwIfRefused(parseAnswers(request, job.inputs.answer.map(oneLine)));
    const summary = `Answered ${agent.name} with ${quoted(pickedChoices(request, answers))}`;
    const hasOwnWords = answers.answers.some((given) => 'text' in given);
    const logged = hasOwnWords ? `Answered ${agent.name}: ${request.summary}` : `${summary}: ${request.summary}`;
    return giveAnswer(job, source, { ...open, answer: answers, summary, logged });
  },
});
