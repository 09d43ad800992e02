import { refuse } from '../../../model/plan.ts';
import { declareAction, defineHandler } from '../../handler.ts';
import { flagOrText, longText, offeredChoice, optional, text } from '../../inputs.ts';
import { detailsOf } from '../details.ts';
import type { RunningAgents } from '../source.ts';

export const START = declareAction({
  name: 'start',
  command: 'agent start',
  key: 'N',
  label: 'new agent',
  help: 'Start an agent in a new tmux window',
  example: 'agent start "Add coupon codes to the cart" --program codex --worktree',
  target: 'source',
  inputs: {
    prompt: optional(longText('its first prompt; - reads it from standard input', { positional: true, ask: true })),
    program: optional(offeredChoice('the program to start (default: the first that is installed)', { ask: true })),
    folder: optional(text('the project to work in (default: this one, or --dir)', { ask: true })),
    worktree: flagOrText('branch', 'work in a new worktree, on a new branch (default: its name)', { ask: true }),
    name: optional(text('its name (default: the first words of the prompt)', { ask: true })),
    base: optional(text('what the new branch starts from (default: what is checked out)')),
  },
  who: 'person',
});

export const start = defineHandler(START, {
  offer({ view, agent }) {
    const { source } = view;
    const { programs, folder, isRepository, projects } = detailsOf(view);
    const where = source.host ? ` on ${source.host}` : '';
    if (programs.length === 0) {
      return refuse(`No agent program is on the PATH${where}. Install one, or give its command in start.commands`);
    }
    const near = projects.find(([from]) => from === agent?.folder)?.[1];
    return {
      effect: `Start an agent in a new tmux window${where}.`,
      // All that it does is in its inputs.
      basis: [],
      preset: { program: programs[0], folder: near || folder, worktree: near ? true : isRepository },
      choices: { program: programs.map((value) => ({ value, note: '' })) },
    };
  },
  run: async (job, source: RunningAgents) => (await import('../steering/new-agent.ts')).startNewAgent(job, source),
});
