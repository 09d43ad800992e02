/** Actions on an agent's tmux pane. They belong to no system. */
import type { Action, Offer, Selection } from '../../model/action.ts';
import { textInput } from '../../model/action.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import type { Agent, InboxItem, View } from '../../model/snapshot.ts';
import { oneLine, shellQuote } from '../../model/text.ts';
import { SOURCE_KINDS } from '../../sources/registry.ts';

export const TAIL_LINES = 40;

/** The label of an agent's fact that says where its pane is, and what runs there. */
export const PANE_FACT = 'tmux';

const QUOTED_LINES = 6;
const SCHEDULER = 'scheduler';

const onAgents = { kinds: SOURCE_KINDS, target: 'agent' } as const;

export const PANE_ACTIONS: readonly Action[] = [
  {
    ...onAgents,
    name: 'tail',
    command: 'agent tail',
    label: 'tail',
    help: "Show the last lines of an agent's tmux pane",
    example: 'agent tail backend --lines 20',
    inputs: [{ name: 'lines', help: `how many (default: ${TAIL_LINES})`, type: 'number' }],
    reads: true,
  },
  {
    ...onAgents,
    name: 'jump',
    command: 'agent jump',
    key: 'J',
    label: 'jump',
    help: "Go to an agent's tmux pane",
    example: 'agent jump backend',
    inputs: [],
    who: 'owner',
  },
  {
    ...onAgents,
    name: 'send',
    command: 'agent send',
    key: 'S',
    label: 'send',
    help: "Type one line into an agent's tmux pane",
    example: 'agent send backend "The key is renewed; try again" --yes',
    inputs: [
      { name: 'text', help: 'the line to type', type: 'text', positional: true, required: true },
      { name: 'settles', help: 'the follow-up that the line stands for', type: 'text', hidden: true },
      { name: 'asked', help: 'the prompt that the line answers', type: 'text', hidden: true },
    ],
    confirm: true,
    who: 'owner',
  },
];

export const isPaneAction = (name: string): boolean => PANE_ACTIONS.some((action) => action.name === name);

export function paneOffer(action: string, { view, agent, item, inputs = {} }: Selection): Offer | undefined {
  if (!isPaneAction(action)) return undefined;
  if (!agent && item?.line && item.agent === null) {
    const remedy = `tmux set -p @swarmtop-agent ${shellQuote(`${view.source.id.replace(/@.*/, '')}:${SCHEDULER}`)}`;
    return { refusal: `No tmux pane is known for the ${SCHEDULER}. In its pane, run: ${remedy}` };
  }
  if (!agent) return { refusal: 'No agent is selected' };
  const { name, pane } = agent;
  const { host } = view.source;
  const where = agent.facts.findLast(({ label }) => label === PANE_FACT)?.value;
  if (!pane || !where) {
    const remedy = `tmux set -p @swarmtop-agent ${shellQuote(agent.id)}`;
    return { refusal: `No tmux pane is known for ${name}. In its pane, run: ${remedy}` };
  }
  if (action === 'tail') return { effect: `Show the last lines of ${name}'s pane.` };
  if (action === 'jump') {
    if (host)
      return { refusal: `${name}'s pane is on ${host}. Run: ssh -t ${host} tmux attach -t ${shellQuote(pane)}` };
    return { effect: `Go to ${name}'s pane (${where}).` };
  }
  const text = textInput(inputs, 'text');
  const said = item?.line && { text: oneLine(item.line), settles: item.ref.slice(item.source.length + 1) };
  return {
    effect: `${quoted(promptOf(view, agent))}Type ${text ? `"${oneLine(text)}"` : 'this line'} and Enter into ${name}'s pane (${where}).`,
    preset: { ...said, asked: promptMark(view, agent) },
  };
}

const promptOf = (view: View, agent: Agent) =>
  view.inbox.find(({ kind, subject }) => kind === 'prompt' && subject === agent.id);

/** The question comes first, where a small screen still shows it, and then the lines around it. */
function quoted(prompt: InboxItem | undefined): string {
  if (!prompt) return '';
  const lines = prompt.body.split('\n').map((line) => line.trim());
  const around = lines.length > 1 ? lines.slice(-QUOTED_LINES).map((line) => `> ${line}\n`) : [];
  return `${prompt.title}\n${around.join('')}`;
}

/** A `y` meant for one question must not answer the next. */
export const promptMark = (view: View, agent: Agent): string => fingerprint(promptOf(view, agent)?.body ?? null);

/** The quickest way to pass a follow-up on, where there is one. A line for nobody in particular is for whoever leads. */
export function withSendOption(item: InboxItem, view: View | undefined): InboxItem {
  const name = (item.agent ?? view?.source.leader ?? SCHEDULER).toLowerCase();
  const agent = view?.agents.find(({ id }) => id.toLowerCase() === name);
  if (!item.line || !agent?.pane) return item;
  const advice = { ...item.advice, send: `type the line into ${agent.name}'s pane` };
  return { ...item, agent: agent.id, options: ['send', ...item.options], advice };
}
