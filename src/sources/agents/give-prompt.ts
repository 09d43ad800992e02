import { escapeControls } from '../../model/text.ts';
import { type Prompt, type PromptReceipt, sendPrompt } from './keys/send-prompt.ts';
import { nothingSent } from './nothing-sent.ts';
import type { RunningAgent } from './running-agent.ts';
import type { RunningAgents } from './source.ts';
import { keyboardFor, type Warrant } from './typing-guard.ts';

/**
 * Gives an agent its next prompt, in its pane or else through a channel. Call it under the agent's lock. `onSent` is called
 * as soon as anything has gone to the agent.
 */
export async function givePrompt(
  source: RunningAgents,
  agent: RunningAgent,
  warrant: Warrant,
  prompt: Prompt,
  onSent = () => {},
): Promise<PromptReceipt> {
  const { pane, key } = agent;
  const throughChannel = agent.reports.find((report) => report.prompt)?.prompt;
  let receipt: PromptReceipt;
  if (pane) {
    const keyboard = await keyboardFor(source, agent, warrant);
    keyboard.aroundFirstKey = (press) => press().then(onSent);
    receipt = await sendPrompt(keyboard, prompt);
  } else if (throughChannel && !prompt.isCommand) {
    const sent = escapeControls(prompt.text).trim();
    receipt = { ...(await throughChannel(sent)), sent };
    onSent();
  } else throw nothingSent('It runs outside tmux, and cannot be given this just now.');
  if (!receipt.taken) return receipt;
  // A prompt for an idle agent replies to its answers. One that is queued leaves them unread.
  if (!agent.transcript?.conversation) source.memory.forgetSeen(key);
  else if (agent.unseenTurn && agent.status.state === 'idle') source.memory.markSeen(key, agent.unseenTurn);
  return receipt;
}
