/** Gives an agent its next prompt, or on purpose one of its program's own commands. It never answers a request. */
import type { Offer, Outcome, Selection } from '../../../model/action.ts';
import { isRefusal, type Refusal, refuse, refuseAsUsageError, throwIfRefused } from '../../../model/plan.ts';
import type { Agent } from '../../../model/snapshot.ts';
import { oneLine, plural, shorten } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { flag, longText, text } from '../../inputs.ts';
import type { Job } from '../../system.ts';
import { asPasted, type Prompt } from '../keys/send-prompt.ts';
import { givePrompt, type PromptOrCommand } from '../sending/give-prompt.ts';
import { paneOf } from '../sending/pane-of.ts';
import { withCheckedAgent } from '../sending/typing-guard.ts';
import type { RunningAgents } from '../source.ts';

const MOST_KILOBYTES = 100;
const QUOTED_LENGTH = 300;
const COMMAND_HELP = "one of the program's own commands, such as /compact";

type OnAgent = Selection & { agent: Agent };

export const send = defineHandler(
  {
    name: 'send',
    command: 'agent send',
    key: 'S',
    label: 'send',
    help: 'Give an agent its next prompt. The TEXT - reads it from standard input',
    example: 'agent send backend "The key is renewed; try again" --yes',
    target: 'agent',
    takesSeveral: true,
    inputs: {
      text: longText('the prompt', { positional: true }),
      command: flag(`run the text as ${COMMAND_HELP}`),
    },
    confirm: true,
    who: 'person',
    onItem({ kind, line }) {
      // A reply to a finished turn settles nothing, so Enter confirms it.
      if (kind === 'finished') return { label: 'reply', takesEnter: true };
      return line ? { label: 'deliver' } : undefined;
    },
  },
  {
    offer(selection, inputs) {
      const offered = offerToSend(selection, inputs.text, inputs.command || isItemsCommand(selection, inputs.text));
      const line = selection.item?.line;
      return isRefusal(offered) || !line ? offered : { ...offered, preset: { text: line } };
    },
    run(job, source: RunningAgents) {
      const { text, command } = job.inputs;
      const orAsMessage = !command && isItemsCommand(job.selection, text);
      return sendTo(job, source, { text, isCommand: command || orAsMessage, orAsMessage });
    },
  },
);

export const sendCommand = defineHandler(
  {
    name: 'send-command',
    command: 'agent command',
    label: 'command',
    help: "Run one of an agent program's own commands, as `agent send --command` does",
    example: 'agent command backend /compact --yes',
    target: 'agent',
    takesSeveral: true,
    inputs: { command: text(COMMAND_HELP, { positional: true }) },
    confirm: true,
    who: 'person',
  },
  {
    offer: (selection, inputs) => offerToSend(selection, inputs.command, true),
    run: (job, source: RunningAgents) => sendTo(job, source, { text: job.inputs.command, isCommand: true }),
  },
);

/** A follow-up's command stays one while the owner changes only its arguments. */
const isItemsCommand = ({ item }: Selection, text = item?.line ?? ''): boolean =>
  item?.isCommand === true && text.split(' ', 1)[0] === item.line?.split(' ', 1)[0];

function wellFormed(prompt: PromptOrCommand): PromptOrCommand | Refusal {
  if (prompt.isCommand && !/^\/\w.*$/.test(prompt.text.trim()))
    return refuseAsUsageError("A program's own command is one line that starts with a slash, such as /compact.");
  if (Buffer.byteLength(prompt.text) > MOST_KILOBYTES * 1024)
    return refuseAsUsageError(`A prompt holds at most ${MOST_KILOBYTES} KB. Put the rest in a file, and name that.`);
  return prompt;
}

export function offerToSend({ view, agent, item }: OnAgent, text?: string, isCommand?: boolean): Offer {
  const pane = paneOf(agent);
  // An agent outside tmux may still be reached through its program's own channel.
  if (isRefusal(pane) && (agent.pane !== null || agent.program === null || agent.nativeState === 'gone')) return pane;
  if (agent.nativeState === 'asking') return refuseAtRequest({ view, agent });
  // A reply is for the words that its item showed, and a program that was started again is another agent.
  const basis = [agent.id, agent.pane, agent.pid, item?.title, item?.line];
  const where = isRefusal(pane) ? `${agent.name}, which runs outside tmux` : `${agent.name}'s pane (${pane.where})`;
  if (text === undefined)
    return { effect: `Type this ${isCommand ? 'command' : 'prompt'} and Enter into ${where}.`, basis };
  const prompt = wellFormed({ text, isCommand });
  if (isRefusal(prompt)) return prompt;
  const typed = typedForm(agent, prompt);
  const lines = typed.split('\n').length;
  const quoted = `"${shorten(oneLine(typed), QUOTED_LENGTH)}"${lines > 1 ? ` (${plural(lines, 'line')})` : ''}`;
  return { effect: [`Type ${quoted} and Enter into ${where}.`, ...changesTo(prompt, typed)].join(' '), basis };
}

function refuseAtRequest({ view, agent }: OnAgent): Refusal {
  const item = view.inbox.find(({ kind, subject }) => kind === 'prompt' && subject === agent.id);
  const asks = `${agent.name} is waiting at a request (${item?.request?.summary ?? agent.activity}), and takes no prompt`;
  if (item?.request?.blocked)
    return refuse(`${asks}. "inbox answer" cannot answer it, because ${item.request.blocked}. Jump to its pane`);
  return refuse(`${asks}. Answer that with: swarmtop inbox answer ${item?.ref ?? 'REF'} CHOICE`);
}

function typedForm({ program, pane }: Agent, prompt: Prompt): string {
  if (!program) return oneLine(prompt.text);
  return pane ? asPasted(prompt) : prompt.text.trim();
}

/** How the text that is typed differs from the owner's, in whole sentences. */
function changesTo({ text, isCommand }: Prompt, typed: string): string[] {
  const isPrefixed = typed.startsWith('Message: ') && !text.trim().startsWith('Message: ');
  const why = isCommand
    ? 'because the program has no such command'
    : 'so that the program does not run it; --command would';
  const isJoined = text.trim().includes('\n') && !typed.includes('\n');
  return [
    ...(isPrefixed ? [`It starts with "Message:" ${why}.`] : []),
    ...(isJoined ? ['Its lines are joined, because this program takes one line.'] : []),
  ];
}

export async function sendTo(
  job: Omit<Job, 'inputs'> & { selection: OnAgent },
  source: RunningAgents,
  given: PromptOrCommand,
): Promise<Outcome> {
  const { agent, item } = job.selection;
  const prompt = throwIfRefused(wellFormed(given));
  const described = (sent: string) => ({
    summary: `Sent "${shorten(oneLine(sent), 60)}" to ${agent.name}${agent.pane ? "'s pane" : ''}`,
    data: { source: agent.source, id: agent.id, pane: agent.pane, sent },
    warnings: changesTo(prompt, sent),
  });
  if (job.dryRun) return { ...described(typedForm(agent, prompt)), diff: '' };
  // The text may be a secret, so the log does not keep it.
  const what = prompt.isCommand ? `the command ${prompt.text.trim().split(' ', 1)[0]}` : 'a prompt';
  const { taken, note, sent } = await withCheckedAgent(job, source, async (running, checked) => {
    // A follow-up is kept already, and a line for a program that is not known goes in one piece.
    const isKept = agent.program !== null && !prompt.isCommand && !item?.line;
    const settle = isKept
      ? job.keepWhileTyping({ agent: agent.id, line: prompt.text }, `A prompt for ${agent.name}`)
      : () => {};
    try {
      const receipt = await givePrompt(source, running, checked, prompt, () =>
        job.record(`Sent ${what} to ${agent.name}`, agent.id),
      );
      if (!receipt.taken) job.record(`${agent.name} was not seen to take ${what}`, agent.id);
      settle(receipt.taken ? null : { note: receipt.note });
      return receipt;
    } catch (error) {
      settle(null);
      throw error;
    }
  });
  const outcome = { ...described(sent), delivery: Promise.resolve({ told: taken, note }) };
  return taken
    ? outcome
    : { ...outcome, summary: `${agent.name} was not seen to take ${what}`, data: { ...outcome.data, taken } };
}
