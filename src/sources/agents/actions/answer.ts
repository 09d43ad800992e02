import { SwarmError } from '../../../model/errors.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import { defineHandler, orRefuse } from '../../handler.ts';
import { ANSWER } from '../../shared/request-actions.ts';
import { parseAnswers, pickedChoices, WIDENING_WARNING } from '../choices.ts';
import { giveAnswer, openRequestIn } from '../give-answer.ts';
import { PARTIAL_REQUEST_NOTE } from '../inbox.ts';
import type { RunningAgents } from '../source.ts';

const quoted = (choices: readonly { label: string }[]) =>
  choices.map(({ label }) => `"${shorten(label, 120)}"`).join(', ');

export const answer = defineHandler(ANSWER, {
  offer(selection, inputs) {
    const open = openRequestIn(selection);
    if ('refusal' in open) return open;
    const { agent, request } = open;
    const preset = { request: request.id };
    if (!inputs.answer) return { effect: `Answer ${agent.name}: ${request.summary}`, preset };
    const answers = parseAnswers(request, inputs.answer);
    if ('refusal' in answers) return answers;
    const picked = pickedChoices(request, answers);
    const effect = `Answer ${agent.name} with ${quoted(picked)}, for: ${request.summary}.`;
    const has = (wanted: string) => picked.some((choice) => choice.effect === wanted);
    if (has('widen'))
      return { effect: `${effect} This ${WIDENING_WARNING}, so it also covers later requests.`, preset, confirm: true };
    return request.partial && has('allow')
      ? { effect: `${effect} ${PARTIAL_REQUEST_NOTE}`, preset, confirm: true }
      : { effect, preset };
  },
  run(job, source: RunningAgents) {
    const open = orRefuse(openRequestIn(job.selection));
    const { agent, request } = open;
    if (job.inputs.note)
      throw new SwarmError('usage', 'This request takes no --note with an answer. "inbox deny" takes one.');
    const answers = orRefuse(parseAnswers(request, job.inputs.answer.map(oneLine)));
    const summary = `Answered ${agent.name} with ${quoted(pickedChoices(request, answers))}`;
    const hasOwnWords = answers.answers.some((given) => 'text' in given);
    const logged = hasOwnWords ? `Answered ${agent.name}: ${request.summary}` : `${summary}: ${request.summary}`;
    return giveAnswer(job, source, { ...open, seenId: job.inputs.request, answer: answers, summary, logged });
  },
});
