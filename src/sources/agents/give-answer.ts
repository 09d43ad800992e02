/** Gives the owner's answer to the one request that they saw, through the program's channel or else its pane. */

import type { Offer, Outcome, Selection } from '../../model/action.ts';
import type { AgentRequest, Answer } from '../../model/agent-request.ts';
import { SwarmError } from '../../model/errors.ts';
import type { Agent } from '../../model/snapshot.ts';
import type { Job } from '../system.ts';
import { type AnswerReceipt, answerRequest } from './keys/answer-request.ts';
import { nothingSent } from './nothing-sent.ts';
import type { RunningAgent } from './running-agent.ts';
import type { RunningAgents } from './source.ts';
import { paneToTypeIn } from './typing-guard.ts';

/** A request that swarmtop has read, and so can answer. */
export interface OpenRequest {
  agent: Agent;
  request: AgentRequest;
}

/** The request of the selected inbox item, or why that cannot be answered from here. */
export function openRequestIn({ item, agent }: Selection): OpenRequest | Extract<Offer, { refusal: string }> {
  if (item?.kind !== 'prompt' && item?.request?.id) return { refusal: `${item.ref} is a question. Use "inbox answer"` };
  if (item?.kind !== 'prompt' || !agent)
    return { refusal: `${item?.ref} is not a request that waits in an agent's terminal` };
  if (!item.request)
    return { refusal: 'The swarmtop on that machine is too old to answer a request. Jump to the pane' };
  return item.request.id ? { agent, request: item.request } : { refusal: item.why };
}

export interface Decision extends OpenRequest {
  /** The id of the request that the owner saw, where the front end has kept it. */
  seenId: string | undefined;
  answer: Answer;
  /** The result, in the past tense. */
  summary: string;
  /** What the log keeps in its place, where the summary could hold a secret. */
  logged?: string;
}

export async function giveAnswer(
  job: Pick<Job, 'dryRun' | 'record'>,
  source: RunningAgents,
  decision: Decision,
): Promise<Outcome> {
  const { agent, request, answer, summary } = decision;
  const changed = `${agent.name}'s request changed while you were deciding, or was answered elsewhere. Nothing was sent`;
  const refusal = new SwarmError('refused', `${changed}; \`swarmtop inbox list\` shows what waits now.`);
  if ((decision.seenId ?? request.id) !== request.id) throw refusal;
  const data = { source: agent.source, id: agent.id, pane: agent.pane, request: request.id };
  if (job.dryRun) return { summary, data, diff: '' };

  const { taken, note, unsentNote } = await source.withAgent(agent.ref, async (running) => {
    const { status } = running;
    if (status.state !== 'asking' || !status.request || status.request.id !== request.id) throw refusal;
    const receipt = await send(source, running, answer);
    source.memory.countAnswer(running.key);
    return receipt;
  });
  job.record(decision.logged ?? summary, agent.id);
  const unsent = unsentNote ? { agent: agent.id, line: unsentNote } : undefined;
  return { summary, data, unsent, delivery: Promise.resolve({ told: taken, note }) };
}

async function send(
  { context }: RunningAgents,
  { report, pane }: RunningAgent,
  answer: Answer,
): Promise<AnswerReceipt> {
  if (report?.answer) return report.answer(answer);
  // The positions in an answer are those of the request that the owner was shown, so only the screen's own will do.
  if (report || pane?.screen?.state !== 'asking') {
    throw nothingSent('This request can be answered only in its own terminal.');
  }
  const access = await paneToTypeIn(pane, context.run);
  const { promptPatterns } = context.settings.tmux;
  return answerRequest(access, pane.running?.program ?? null, pane.screen.request, answer, promptPatterns);
}
