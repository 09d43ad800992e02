/** Answers a form in a pane one page at a time, each only once it is on screen as the owner saw it. */
import type { AgentRequest, QuestionAnswer, RequestQuestion } from '../../model/agent-request.ts';
import { plural } from '../../model/text.ts';
import type { AnswerReceipt } from './keys/answer-request.ts';
import type { RunningAgent } from './running-agent.ts';
import type { RunningAgents } from './source.ts';

/** The question, and the words of the choices that the answer picks. A page may have more choices than its call. */
const meaningOf = (question: RequestQuestion | undefined, answer: QuestionAnswer) =>
  JSON.stringify([question?.text, 'choices' in answer && answer.choices.map((at) => question?.choices[at]?.label)]);

/** Call it inside `withAgent`. `answerPage` presses the keys for the page that this agent shows. */
export async function answerForm(
  source: RunningAgents,
  first: RunningAgent,
  { questions = [] }: AgentRequest,
  answers: readonly QuestionAnswer[],
  answerPage: (agent: RunningAgent, answer: QuestionAnswer) => Promise<AnswerReceipt>,
): Promise<AnswerReceipt> {
  let receipt: AnswerReceipt = { taken: false, note: 'no answer was given' };
  for (const [index, answer] of answers.entries()) {
    const stopped = (why: string) => ({ taken: false, note: `${plural(index, 'answer')} went in, and then ${why}` });
    if (index === 0) receipt = await answerPage(first, answer);
    else {
      await source.lookAgain(first);
      const agent = source.running.find(({ key }) => key === first.key);
      const page = agent?.status.state === 'asking' ? agent.status.request?.questions?.[0] : undefined;
      const isSameCall = agent?.transcript?.fit?.callId === first.transcript?.fit?.callId;
      if (!agent || !isSameCall || meaningOf(page, answer) !== meaningOf(questions[index], answer))
        return stopped('the pane did not show the next question as you saw it');
      receipt = await answerPage(agent, answer).catch((error: Error) => stopped(`it stopped: ${error.message}`));
    }
    if (!receipt.taken) break;
  }
  return receipt;
}
