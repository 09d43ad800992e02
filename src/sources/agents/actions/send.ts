import type { Offer, Outcome } from '../../../model/action.ts';
import type { AgentRequest } from '../../../model/agent-request.ts';
import { SwarmError } from '../../../model/errors.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { checkActor } from '../../../model/permission.ts';
import type { Agent, InboxItem, View } from '../../../model/snapshot.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import { declareAction, defineHandler, type JobFor } from '../../handler.ts';
import { optional, text } from '../../inputs.ts';
import { notAChoice, WIDENING_WARNING } from '../choices.ts';
import { giveAnswer } from '../give-answer.ts';
import { givePrompt } from '../give-prompt.ts';
import { choiceNamed } from '../keys/choose.ts';
import { asPrompt } from '../keys/send-prompt.ts';
import { nothingSent } from '../nothing-sent.ts';
import { paneOf } from '../pane-of.ts';
import { requestIdOf } from '../running-agent.ts';
import type { RunningAgents } from '../source.ts';

/** A terminal in line mode drops the rest of a longer line: after 1,023 bytes on macOS, and 4,095 on Linux. */
const MOST_BYTES = process.platform === 'darwin' ? 1000 : 4000;
const QUOTED_LINES = 6;

const SEND = declareAction({
  name: 'send',
  command: 'agent send',
  key: 'S',
  label: 'send',
  help: 'Give an agent its next prompt, or pick the one choice of its menu that the text names',
  example: 'agent send backend "The key is renewed; try again" --yes',
  target: 'agent',
  inputs: {
    text: text('the line to type', { positional: true }),
    settles: optional(text('the follow-up that the line stands for', { hidden: true })),
    asked: optional(text('the prompt that the line answers', { hidden: true })),
    request: optional(text('the id of the request that the line answers', { hidden: true })),
  },
  confirm: true,
  who: 'owner',
  onItem({ kind, line }) {
    // A reply to a finished turn settles nothing, so Enter confirms it.
    if (kind === 'finished') return { label: 'reply', takesEnter: true };
    return line ? { label: 'deliver' } : undefined;
  },
});

export const send = defineHandler(SEND, {
  offer({ view, agent, item }, inputs) {
    const pane = paneOf(agent);
    // An agent outside tmux may still be reached through its program's own channel.
    if ('refusal' in pane && (agent.pane !== null || agent.program === null || agent.nativeState === 'gone'))
      return pane;
    const where = 'refusal' in pane ? `${agent.name}, which runs outside tmux` : `${agent.name}'s pane (${pane.where})`;
    const prompt = promptOf(view, agent);
    const line = inputs.text && oneLine(inputs.text);
    const typed = line && typedForm(agent, line);
    const followUp = item?.line && { text: oneLine(item.line), settles: item.ref.slice(item.source.length + 1) };
    const preset = { ...followUp, asked: markOf(prompt), request: prompt?.request?.id };
    const offered = prompt
      ? offerAtPrompt(prompt, line, where)
      : { effect: `Type ${wording(typed)} and Enter into ${where}.${typed === line ? '' : ` ${WHY_PREFIXED}`}` };
    return 'refusal' in offered ? offered : { ...offered, preset };
  },
  run(job, source: RunningAgents) {
    const { view, agent } = job.selection;
    const line = oneLine(job.inputs.text);
    const prompt = promptOf(view, agent);
    if (job.inputs.asked !== markOf(prompt)) throw changedError(agent);
    if (prompt) checkActor({ command: 'agent send, at a prompt,', who: 'person' }, job.actor, null);
    const request = prompt?.request;
    return request && request.choices.length > 0 ? pick(job, source, request, line) : type(job, source, request, line);
  },
});

const promptOf = (view: View, agent: Agent) =>
  view.inbox.find(({ kind, subject }) => kind === 'prompt' && subject === agent.id);

/** A `y` that was meant for one question must not answer the next. The first release computes the same mark. */
const markOf = (prompt: InboxItem | undefined) => fingerprint(prompt?.body ?? null);

const WHY_PREFIXED = 'It starts with "Message:" so that the program does not run it as a command.';

const typedForm = ({ program, pane }: Agent, line: string) => (program && pane ? asPrompt(line) : line);

function whyNoChoice(line: string, { choices }: AgentRequest): string {
  const hasOnlyWiderYes =
    choices.some(({ effect }) => effect === 'widen') && !choices.some(({ effect }) => effect === 'allow');
  const why = `"${line}" only ever allows once, and every yes here ${WIDENING_WARNING}. Pick one by its number or its label.\n`;
  return (hasOnlyWiderYes && /^y(es)?$/i.test(line) ? why : '') + notAChoice(line, choices);
}

const wording = (line: string | undefined) => (line ? `"${line}"` : 'this line');

const changedError = ({ name }: Agent) =>
  new SwarmError('refused', `${name}'s pane changed while you were deciding. Nothing was sent; look again.`);

function offerAtPrompt({ title, body, request, why }: InboxItem, line: string | undefined, where: string): Offer {
  // The question comes first, where a small screen still shows it, and then the lines around it.
  const lines = body.split('\n').map((each) => `> ${each.trim()}\n`);
  const quoted = `${title}\n${lines.length > 1 ? lines.slice(-QUOTED_LINES).join('') : ''}`;
  if (!request && lines.length > 1) {
    return {
      refusal: 'The swarmtop on that machine is too old to answer a menu safely. Upgrade it, or jump to the pane',
    };
  }
  if (request && !request.id) return { refusal: why };
  if (!request?.choices.length) return { effect: `${quoted}Type ${wording(line)} and Enter into ${where}.` };
  if (!line) return { effect: `${quoted}Type this line's choice, by its number, its label, yes or no, into ${where}.` };
  const choice = request.choices[choiceNamed(request, line) ?? -1];
  if (!choice) return { refusal: `${title}\n${whyNoChoice(line, request)}` };
  const warning = choice.effect === 'widen' ? ` This ${WIDENING_WARNING}, so it also covers later requests.` : '';
  return { effect: `${quoted}Type "${line}" to pick "${choice.label}" in ${where}.${warning}` };
}

async function pick(
  job: JobFor<typeof SEND>,
  source: RunningAgents,
  request: AgentRequest,
  line: string,
): Promise<Outcome> {
  const { agent } = job.selection;
  const index = choiceNamed(request, line);
  if (index === null) throw new SwarmError('refused', whyNoChoice(line, request));
  const summary = `Picked "${request.choices[index]?.label}" for ${agent.name}: ${request.summary}`;
  const answer = { is: 'answers' as const, answers: [{ choices: [index] }] };
  const outcome = await giveAnswer(job, source, { agent, request, seenId: job.inputs.request, answer, summary });
  return { ...outcome, data: { ...outcome.data, sent: line } };
}

/** `request` is a prompt with no choices, such as one that the user's own patterns found. */
async function type(
  job: JobFor<typeof SEND>,
  source: RunningAgents,
  request: AgentRequest | undefined,
  line: string,
): Promise<Outcome> {
  const { agent } = job.selection;
  if (Buffer.byteLength(line) > MOST_BYTES) throw new SwarmError('usage', `A line holds at most ${MOST_BYTES} bytes.`);
  if (request && agent.program) {
    throw nothingSent(`${agent.name} is asking: ${request.summary}. Use "inbox answer".`);
  }
  const sent = typedForm(agent, line);
  const summary = `Sent "${shorten(sent, 60)}" to ${agent.name}${agent.pane ? "'s pane" : ''}`;
  const data = { source: agent.source, id: agent.id, pane: agent.pane, sent };
  if (job.dryRun) return { summary, data, diff: '' };
  const { taken, note } = await source.withAgent(agent.ref, (running) => {
    const isAsking = running.status.state === 'asking';
    if (isAsking !== Boolean(request) || requestIdOf(running.status) !== request?.id) throw changedError(agent);
    return givePrompt(source, running, line);
  });
  // The line may be a secret, so the log does not keep it.
  job.record(`Sent a line to ${agent.name}'s pane`, agent.id);
  // Nothing shows whether an unknown program has read a line.
  return { summary, data, ...(agent.program && { delivery: Promise.resolve({ told: taken, note }) }) };
}
