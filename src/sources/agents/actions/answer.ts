import { SwarmError } from '../../../model/errors.ts';
import { isRefusal, throwIfRefused } from '../../../model/plan.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { ANSWER } from '../../shared/actions/request-actions.ts';
import { parseAnswers, pickedChoices, WIDENING_WARNING } from '../choices.ts';
import { giveAnswer, openRequestIn } from '../give-answer.ts';
import { PARTIAL_REQUEST_NOTE } from '../inbox.ts';
import type { RunningAgents } from '../source.ts';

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
