import type { DeliveryReceipt } from '../../model/agent-request.ts';
import { sendPrompt } from './keys/send-prompt.ts';
import { nothingSent } from './nothing-sent.ts';
import type { RunningAgent } from './running-agent.ts';
import type { RunningAgents } from './source.ts';
import { paneToTypeIn } from './typing-guard.ts';

/** Gives an agent its next prompt, in its pane or else through a channel. Call it inside `withAgent`. */
export async function givePrompt(
  { context, memory }: RunningAgents,
  agent: RunningAgent,
  text: string,
): Promise<DeliveryReceipt> {
  const { pane, key, unseenTurn } = agent;
  const throughChannel = agent.reports.find(({ prompt }) => prompt)?.prompt;
  let receipt: DeliveryReceipt;
  if (pane) {
    const access = await paneToTypeIn(pane, context.run);
    receipt = await sendPrompt(access, pane.running?.program ?? null, text, context.settings.tmux.promptPatterns);
  } else if (throughChannel) receipt = await throughChannel(text);
  else throw nothingSent('It runs outside tmux, and cannot be given a prompt just now.');
  if (receipt.taken) memory.forgetSeen(key);
  else if (unseenTurn) memory.markSeen(key, unseenTurn);
  return receipt;
}
