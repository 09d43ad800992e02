/** Checks that an answer fits a request. Each function throws a usage error, before anything is sent, if it does not. */

import type { Answer, QuestionAnswer, RequestChoice, RequestQuestion } from '../../../model/agent-request.ts';
import { plural } from '../../../model/text.ts';
import { nothingSent } from '../sending/nothing-sent.ts';

const misfit = (reason: string) => nothingSent(`${reason}.`, 'usage');

/** The one option that an answer picks, for a request that has no questions. `allow` never picks one that widens. */
export function chosenOption<Option extends RequestChoice>(options: readonly Option[], answer: Answer): Option {
  const option =
    answer.is === 'answers'
      ? options[onlyPosition(answer.answers) ?? options.length]
      : options.find(({ effect }) => effect === answer.is);
  if (!option) throw misfit(`This request takes one of: ${options.map(({ label }) => label).join('; ')}`);
  return option;
}

function onlyPosition([first, ...others]: readonly QuestionAnswer[]): number | undefined {
  return first && others.length === 0 && 'choices' in first && first.choices.length === 1
    ? first.choices[0]
    : undefined;
}

/** A channel sends all answers in one message, so every question needs its own. */
export function answersFor(questions: readonly RequestQuestion[], answer: Answer): QuestionAnswer[] {
  if (answer.is === 'answers' && answer.answers.length === questions.length) return answer.answers;
  throw misfit(`This request has ${plural(questions.length, 'question')}, and needs an answer to each`);
}

/** The labels that an answer picks, or the owner's own words. */
export function answerTextsOf(question: RequestQuestion | undefined, answer: QuestionAnswer): string[] {
  if ('text' in answer) {
    if (question?.freeText) return [answer.text];
    throw misfit(`"${question?.text}" takes only one of its choices`);
  }
  const labels = answer.choices.flatMap((position) => question?.choices[position]?.label ?? []);
  const isCountRight = labels.length === 1 || (labels.length > 1 && question?.multiple);
  if (isCountRight && labels.length === answer.choices.length) return labels;
  throw misfit(`Those choices do not answer "${question?.text}"`);
}
