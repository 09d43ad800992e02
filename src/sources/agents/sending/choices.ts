/** A request's choices in words, and the owner's words as an answer to it. */
import type {
  AgentRequest,
  Answer,
  QuestionAnswer,
  RequestChoice,
  RequestQuestion,
} from '../../../model/agent-request.ts';
import { type Refusal, refuse } from '../../../model/plan.ts';
import { plural } from '../../../model/text.ts';
import { withoutShortcut } from '../screen/dialog.ts';

export const WIDENING_WARNING = 'changes a rule or a mode';

export const describeChoices = (choices: readonly RequestChoice[]): string[] =>
  choices.map(
    ({ label, effect }, index) => `${index + 1}. ${label}${effect === 'widen' ? ` (${WIDENING_WARNING})` : ''}`,
  );

export const notAChoice = (text: string, choices: readonly RequestChoice[]): string =>
  [`"${text}" is not exactly one of its choices. Nothing was sent. They are:`, ...describeChoices(choices)].join(
    '\n  ',
  );

/** A menu that is no question is one question that takes one choice. */
export const questionsOf = (request: AgentRequest): RequestQuestion[] =>
  request.questions ?? [{ text: request.summary, choices: request.choices, multiple: false, freeText: false }];

export type Answers = Extract<Answer, { is: 'answers' }>;

/** `words` has one entry for each question that is answered, from the first. */
export function parseAnswers(request: AgentRequest, words: readonly string[]): Answers | Refusal {
  const questions = questionsOf(request);
  if (words.length > questions.length) {
    const counts = `It shows ${plural(questions.length, 'question')}, and ${words.length} answers were given`;
    const advice = 'Put an answer of several words in quotes, and answer a later question once it is shown';
    return refuse(`${counts}. ${advice}. Nothing was sent.`);
  }
  const answers: QuestionAnswer[] = [];
  for (const [index, question] of questions.slice(0, words.length).entries()) {
    const text = words[index]?.trim() ?? '';
    const answer = parseAnswer(request, question, text);
    if (!answer) return refuse(notAChoice(text, question.choices));
    answers.push(answer);
  }
  return { is: 'answers', answers };
}

function parseAnswer(request: AgentRequest, question: RequestQuestion, text: string): QuestionAnswer | null {
  const { choices, multiple, freeText } = question;
  const named = (words: string) => choiceNamed({ ...request, choices }, words.trim());
  const one = named(text);
  if (one !== null) return { choices: [one] };
  const several = multiple ? text.split(',').map(named) : [null];
  if (several.every((index) => index !== null)) return { choices: [...new Set(several)] };
  // A number that is no choice is far more likely a slip than the owner's own words.
  return freeText && text !== '' && !(choices.length > 0 && /^\d$/.test(text)) ? { text } : null;
}

/** The choices that the answers pick, and the texts that they give, in order. */
export function pickedChoices(request: AgentRequest, { answers }: Answers): RequestChoice[] {
  return answers.flatMap((answer, index): RequestChoice[] => {
    if ('text' in answer) return [{ label: answer.text, effect: 'other' }];
    return answer.choices.flatMap((choice) => questionsOf(request)[index]?.choices[choice] ?? []);
  });
}

const SHORT_FORMS = new Map([
  ['y', 'yes'],
  ['n', 'no'],
]);

const normal = (text: string) =>
  withoutShortcut(text.trim().replace(/\s+/g, ' ')).replaceAll('’', "'").normalize('NFC').toLowerCase();

/**
 * The position of the one choice that the text names: by its number, by its whole label, or as `yes`, `no`, `y` or `n`.
 * A yes never names a choice that widens. Text that could mean two choices names none.
 */
export function choiceNamed({ choices }: Pick<AgentRequest, 'choices'>, text: string): number | null {
  const typed = normal(text);
  const isLabel = choices.some(({ label }) => normal(label) === typed);
  const said = (!isLabel && SHORT_FORMS.get(typed)) || typed;
  const where = (matches: (choice: (typeof choices)[number], index: number) => boolean) =>
    choices.flatMap((choice, index) => (matches(choice, index) ? [index] : []));
  const only = (found: number[]) => (found.length === 1 ? (found[0] ?? null) : null);

  const named = where(({ label }, index) => normal(label) === said || String(index + 1) === said);
  if (said !== 'yes' && said !== 'no') return only(named);
  const byEffect = where(({ effect }) => effect === (said === 'yes' ? 'allow' : 'deny'));
  if (byEffect.length > 0) return only(byEffect) ?? only(byEffect.filter((index) => named.includes(index)));
  // The choices of a question have no effects, so there the label decides.
  if (choices.some(({ effect }) => effect !== 'other')) return null;
  return only(named) ?? only(where(({ label }) => normal(label).startsWith(`${said},`)));
}
