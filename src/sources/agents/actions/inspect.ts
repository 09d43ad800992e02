/** The actions that show what an agent has been doing: its screen, and its turns. */
import { SwarmError } from '../../../model/errors.ts';
import { isRefusal, refuse, throwIfRefused } from '../../../model/plan.ts';
import { escapeControls, plural } from '../../../model/text.ts';
import { ago, toIso } from '../../../model/time.ts';
import { TmuxPane } from '../../../programs/tmux/tmux-pane.ts';
import { defineHandler } from '../../handler.ts';
import { number, optional } from '../../inputs.ts';
import { paneOf } from '../sending/pane-of.ts';
import type { RunningAgents } from '../source.ts';
import { answerOf, type Turn } from '../transcripts/conversation.ts';
import type { StepOutcome } from '../transcripts/format.ts';

const DEFAULT_LINES = 40;
const MOST_LINES = 10_000;

export const tail = defineHandler(
  {
    name: 'tail',
    command: 'agent tail',
    label: 'tail',
    help: "Show the last lines of an agent's tmux pane",
    example: 'agent tail backend --lines 20',
    target: 'agent',
    inputs: { lines: optional(number(`how many (default: ${DEFAULT_LINES})`)) },
    reads: true,
    tab: 'output',
  },
  {
    offer({ agent }) {
      const pane = paneOf(agent);
      return isRefusal(pane) ? pane : { effect: `Show the last lines of ${agent.name}'s pane.` };
    },
    async run({ selection: { agent }, inputs: { lines = DEFAULT_LINES } }, source: RunningAgents) {
      throwIfRefused(paneOf(agent));
      if (!Number.isInteger(lines) || lines < 1 || lines > MOST_LINES) {
        throw new SwarmError('usage', `--lines is a whole number from 1 to ${MOST_LINES}.`);
      }
      const pane = source.find(agent.ref)?.pane;
      if (!pane) throw new SwarmError('failed', `${agent.name}'s pane is gone.`);
      const { screen } = await new TmuxPane(pane.server, pane.id).read(lines);
      const text = screen.split('\n').slice(-lines).join('\n');
      return { summary: `${agent.name}'s pane`, text, log: { earlier: null }, data: { pane: pane.id } };
    },
  },
);

const DEFAULT_TURNS = 10;
const MOST_TURNS = 1000;

const OUTCOMES: Record<StepOutcome, string> = {
  open: 'open',
  done: 'ran',
  allowed: 'allowed',
  denied: 'denied',
  failed: 'failed',
  stopped: 'stopped',
};

export const turns = defineHandler(
  {
    name: 'turns',
    command: 'agent turns',
    label: 'turns',
    help: "Show an agent's prompts, steps and answers, newest last",
    example: 'agent turns backend --last 3',
    target: 'agent',
    inputs: { last: optional(number(`how many turns (default: ${DEFAULT_TURNS})`)) },
    reads: true,
    tab: 'turns',
  },
  {
    offer: ({ agent }) =>
      agent.program
        ? { effect: `Show the last turns of ${agent.name}.` }
        : refuse(`No agent program is known for ${agent.name}`),
    async run({ selection: { agent }, inputs: { last = DEFAULT_TURNS } }, source: RunningAgents) {
      if (!Number.isInteger(last) || last < 1 || last > MOST_TURNS)
        throw new SwarmError('usage', `--last is a whole number from 1 to ${MOST_TURNS}.`);
      const { program, session, transcript } = source.find(agent.ref) ?? {};
      const path = transcript?.conversation && session?.transcript;
      const file = program && path ? source.transcripts.readTurns(program, path, last) : null;
      if (!file?.conversation) {
        const why = transcript?.limits.join(' ') ?? 'Its program keeps none that swarmtop can read.';
        throw new SwarmError('failed', `${agent.name} has no transcript. ${why} "agent tail" shows its pane.`);
      }
      const { turns: read, earlierTurns } = file.conversation;
      const shown = read.slice(-last);
      const hasEarlier = !file.isFromStart || earlierTurns > 0 || read.length > last;
      const sections = shown.map((turn) => describeTurn(turn, source.context.now()));
      const text = [...(hasEarlier ? ['*Earlier turns are left out.*'] : []), ...sections].join('\n\n');
      return {
        summary: `${agent.name}: ${plural(shown.length, 'turn')}`,
        text: escapeControls(text || 'It has had no prompt yet.'),
        markdown: true,
        log: { earlier: null },
        data: { turns: shown.map(turnData), hasEarlier },
      };
    },
  },
);

function turnData(turn: Turn) {
  const { id, at, prompt, steps } = turn;
  return { id, at: at === null ? null : toIso(at), prompt, steps, answer: answerOf(turn)?.text ?? null };
}

/** The prompt and the answer are quoted, so that nothing in them can pass for a step or another turn. */
function describeTurn(turn: Turn, now: number): string {
  const { prompt, at, steps, earlierSteps, state } = turn;
  const quoted = (text: string) => escapeControls(text).replace(/^/gm, '> ');
  const lines = steps.map(({ outcome, summary }) => `    ${OUTCOMES[outcome].padEnd(8)}${summary}`);
  const answer = answerOf(turn)?.text;
  return [
    `## ${prompt === null ? 'It went on' : 'You asked'}${at === null ? '' : `, ${ago(toIso(at), now)}`}`,
    prompt && quoted(prompt),
    [...(earlierSteps > 0 ? [`    ${plural(earlierSteps, 'earlier step')}`] : []), ...lines].join('\n'),
    answer && `**It answered**\n\n${quoted(answer)}`,
    state === 'interrupted' && '*The turn was cut short.*',
  ]
    .filter(Boolean)
    .join('\n\n');
}
