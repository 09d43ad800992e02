import { escapeControls } from '../../../model/text.ts';
import type { PaneKeyboard } from '../keys/keyboard.ts';
import { type Prompt, type PromptReceipt, sendPrompt } from '../keys/send-prompt.ts';
import type { RunningAgent } from '../running-agent.ts';
import type { ScreenInspection } from '../screen/read-screen.ts';
import type { RunningAgents } from '../source.ts';
import { nothingSent } from './nothing-sent.ts';
import { keyboardFor, type Warrant } from './typing-guard.ts';

/** With `orAsMessage`, a command is a plugin's, and a program that lacks it is given its words as a prompt. */
export type PromptOrCommand = Prompt & { orAsMessage?: boolean };

/** How long a program may take to say that it has no such command. */
const UNKNOWN_PATIENCE_MS = 2000;

/**
 * Gives an agent its next prompt, in its pane or else through a channel. Call it under the agent's lock. `onSent` is called
 * as soon as anything has gone to the agent.
 */
export async function givePrompt(
  source: RunningAgents,
  agent: RunningAgent,
  warrant: Warrant,
  prompt: PromptOrCommand,
  onSent = () => {},
): Promise<PromptReceipt> {
  const { pane, key } = agent;
  const throughChannel = agent.reports.find((report) => report.prompt)?.prompt;
  let receipt: PromptReceipt;
  if (pane) {
    const keyboard = await keyboardFor(source, agent, warrant);
    keyboard.aroundFirstKey = (press) => press().then(onSent);
    receipt = prompt.isCommand ? await runCommand(keyboard, prompt) : await sendPrompt(keyboard, prompt);
  } else if (throughChannel && (!prompt.isCommand || prompt.orAsMessage)) {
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

async function runCommand(keyboard: PaneKeyboard, { text, orAsMessage }: PromptOrCommand): Promise<PromptReceipt> {
  const screens = keyboard.program?.screens;
  const unknown = screens?.from === 'layout' ? screens.unknownCommand : undefined;
  if (!unknown) return sendPrompt(keyboard, { text, isCommand: !orAsMessage });

  const receipt = await sendPrompt(keyboard, { text, isCommand: true });
  if (!receipt.taken) return receipt;
  const [name] = receipt.sent.split(' ', 1);
  const isUnknown = ({ box }: ScreenInspection) => unknown.exec(box?.above.join('\n') ?? '')?.groups?.name === name;
  // A program may look busy, or be half drawn, just before it turns a command down, so neither ends the wait.
  const hasReacted = (view: ScreenInspection) => view.dialog !== null || isUnknown(view);
  // A command may end the program, and close its pane.
  const view = await keyboard.waitFor(hasReacted, UNKNOWN_PATIENCE_MS).catch(() => null);
  if (!view || !isUnknown(view)) return receipt;
  if (!orAsMessage) return { ...receipt, taken: false, note: `the program has no command ${name}` };
  const message = await sendPrompt(keyboard, { text });
  return { ...message, caveat: `as a message, because its program has no command ${name}` };
}
