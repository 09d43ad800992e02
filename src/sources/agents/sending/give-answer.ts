/** Gives the owner's answer to the one request that they saw, through the program's channel or else its pane. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { Basis, Outcome, Selection } from '../../../model/action.ts';
import type { AgentRequest, Answer, QuestionAnswer, RequestQuestion } from '../../../model/agent-request.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { type Refusal, refuse } from '../../../model/plan.ts';
import type { Agent } from '../../../model/snapshot.ts';
import { plural } from '../../../model/text.ts';
import { requestFor } from '../../shared/requests/tool-use.ts';
import type { Checked, Job } from '../../system.ts';
import { type AnswerReceipt, answerRequest } from '../keys/answer-request.ts';
import type { RunningAgent } from '../running-agent.ts';
import { withoutSpaces } from '../screen/lines.ts';
import type { RunningAgents } from '../source.ts';
import { nothingSent } from './nothing-sent.ts';
import { keyboardFor, withCheckedAgent } from './typing-guard.ts';

// Answers a form in a pane one page at a time, each only once it is on screen as the owner saw it.

/** The question, and the words of the choices that the answer picks. A page may have more choices than its call. */
const meaningOf = (question: RequestQuestion | undefined, answer: QuestionAnswer) =>
  JSON.stringify([question?.text, 'choices' in answer && answer.choices.map((at) => question?.choices[at]?.label)]);

/** Call it inside `withAgent`. `answerPage` presses the keys for the page that this agent shows. */
async function answerForm(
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

/** A request that swarmtop has read, and so can answer. */
export interface OpenRequest {
  agent: Agent;
  request: AgentRequest;
  basis: Basis;
}

/** The request of the selected inbox item, or why that cannot be answered from here. */
export function openRequestIn({ item, agent }: Selection): OpenRequest | Refusal {
  if (item?.kind !== 'prompt' && item?.request?.id) return refuse(`${item.ref} is a question. Use "inbox answer"`);
  if (item?.kind !== 'prompt' || !agent)
    return refuse(`${item?.ref} is not a request that waits in an agent's terminal`);
  const { request } = item;
  if (!request?.id) return refuse(item.why);
  if (request.blocked)
    return refuse(`${agent.name} cannot be answered from here, because ${request.blocked}. Jump to its pane`);
  return { agent, request, basis: [agent.id, request.id, request.summary, request.choices, request.partial === true] };
}

export interface Decision extends OpenRequest {
  answer: Answer;
  /** The result, in the past tense. */
  summary: string;
  /** What the log keeps in its place, where the summary could hold a secret. */
  logged?: string;
}

type AnswerJob = Pick<Job, 'dryRun' | 'record' | 'checkBasis' | 'keepWhileTyping'>;

const NOTE_WAITS =
  'it could not take the note yet; an open dashboard or `swarmtop watch` will type it once the agent is idle';

const DENIAL_UNSEEN =
  'it had several requests open, and its transcript does not show this one denied; if it was allowed in its terminal first, it runs';
/** A program writes its transcript a moment after the event. */
const TRANSCRIPT_PATIENCE_MS = 5000;

export async function giveAnswer(job: AnswerJob, source: RunningAgents, decision: Decision): Promise<Outcome> {
  const { agent, request, answer, summary, logged = summary } = decision;
  const data = { source: agent.source, id: agent.id, pane: agent.pane, request: request.id };
  if (job.dryRun) return { summary, data, diff: '' };

  const { taken, note, unsentNote } = await withCheckedAgent(
    { ...job, selection: { agent } },
    source,
    async (running, checked) => {
      // The note follows the denial as a second step, which a kill must not lose.
      const line = answer.is === 'deny' ? answer.note : null;
      const settleNote = line
        ? job.keepWhileTyping({ agent: agent.id, line }, `A note on: ${request.summary}`)
        : () => {};
      try {
        const record = () => job.record(logged, agent.id);
        const receipt =
          answer.is === 'answers' && answer.answers.length > 1 && !running.report?.answer
            ? await answerForm(source, running, request, answer.answers, (page, given) =>
                send(source, page, checked, { is: 'answers', answers: [given] }, page === running ? record : () => {}),
              )
            : await send(source, running, checked, answer, record);
        if (receipt.taken) source.memory.countAnswer(running.key);
        else job.record(`${agent.name} was not seen to take that answer`, agent.id);
        const waits = receipt.unsentNote ? ({ note: NOTE_WAITS, typeWhenIdle: true } as const) : null;
        settleNote(receipt.taken ? waits : { note: receipt.note });
        return receipt;
      } catch (error) {
        settleNote(null);
        throw error;
      }
    },
  );
  const delivery = Promise.resolve({ told: taken, note });
  if (!taken)
    return {
      summary: `${agent.name} was not seen to take the answer to: ${request.summary}`,
      data: { ...data, taken },
      delivery,
    };
  return { summary, data, delivery, warnings: unsentNote ? [`The note is kept as a follow-up: ${NOTE_WAITS}.`] : [] };
}

async function send(
  source: RunningAgents,
  running: RunningAgent,
  checked: Checked,
  answer: Answer,
  record: () => void,
): Promise<AnswerReceipt> {
  const { report, pane, key } = running;
  if (report?.answer) {
    const asked = report.state === 'asking' ? report.request : null;
    const wasDenied = source.transcripts.watchForDenial(
      running.identity,
      ({ use }) => requestFor(use).text === asked?.text,
    );
    const receipt = await report.answer(answer);
    record();
    return !receipt.mayBeIgnored || (await comesTrue(wasDenied)) ? receipt : { taken: false, note: DENIAL_UNSEEN };
  }
  // The positions in an answer are those of the request that the owner was shown, so only the screen's own will do.
  if (report || pane?.screen?.state !== 'asking') {
    throw nothingSent('This request can be answered only in its own terminal.');
  }
  const { request } = pane.screen;
  const callId = running.transcript?.fit?.callId;
  const dialog = fingerprint([withoutSpaces(request.text), callId]);
  if (source.memory.hasHadKey(key, dialog)) {
    const why = 'The program may still read that key, and a second one would answer whatever it asks next';
    throw nothingSent(
      `This request has had a key already, and its pane has not changed since. ${why}. Jump to its pane.`,
    );
  }
  const keyboard = await keyboardFor(source, running, checked);
  keyboard.aroundFirstKey = async (press) => {
    // In a small pane the next request may look just like this one, and only the transcript tells them apart.
    if (callId && !source.transcripts.isWaiting(running.identity, callId))
      throw nothingSent('The request is gone: it was answered elsewhere, or the agent has moved on.');
    source.memory.noteKey(key, dialog);
    await press().catch((error) => {
      // After a refusal tmux has written nothing. After a time-out it still may.
      if (error?.code === 'refused') source.memory.noteKey(key);
      throw error;
    });
    record();
  };
  return answerRequest(keyboard, request, answer);
}

async function comesTrue(test: () => boolean): Promise<boolean> {
  for (const deadline = performance.now() + TRANSCRIPT_PATIENCE_MS; performance.now() < deadline; await sleep(50))
    if (test()) return true;
  return test();
}
