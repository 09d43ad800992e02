import { SwarmError } from '../../../model/errors.ts';
import { isRefusal, throwIfRefused } from '../../../model/plan.ts';
import { TmuxPane } from '../../../programs/tmux-pane.ts';
import { defineHandler } from '../../handler.ts';
import { number, optional } from '../../inputs.ts';
import { paneOf } from '../pane-of.ts';
import type { RunningAgents } from '../source.ts';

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
