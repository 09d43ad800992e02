import type { AgentRequest, RequestQuestion } from '../../model/agent-request.ts';

/** A set of questions that is known whole. Its text has every one with its choices, since one answer settles them all. */
export function questionsRequest(questions: RequestQuestion[]): Omit<AgentRequest, 'choices'> | null {
  if (!questions[0]) return null;
  const paragraphs = questions.map(({ text, choices }) =>
    [text, ...choices.map(({ label }, at) => `${at + 1}. ${label}`)].join('\n'),
  );
  return { type: 'question', summary: questions[0].text, text: paragraphs.join('\n\n'), questions };
}
