/** Starting, interrupting, stopping and resuming an agent. */

import { messageOf, SwarmError } from '../../../model/errors.ts';
import { shownOf } from '../../../model/fingerprint.ts';
import { isRefusal, refuse, throwIfRefused } from '../../../model/plan.ts';
import type { Agent, View } from '../../../model/snapshot.ts';
import { plural } from '../../../model/text.ts';
import { declareAction, defineHandler } from '../../handler.ts';
import { flagOrText, longText, offeredChoice, optional, text } from '../../inputs.ts';
import { crashedAmong, detailsOf } from '../details.ts';
import type { RunningAgent } from '../running-agent.ts';
import { paneOf } from '../sending/pane-of.ts';
import { keyboardFor, withCheckedAgent } from '../sending/typing-guard.ts';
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

// Ending an agent's turn, and ending its program.

function offerInterrupt(agent: Agent) {
  const { name, program, nativeState } = agent;
  const pane = paneOf(agent);
  if (isRefusal(pane)) return pane;
  if (program === null) return refuse(`The program of ${name} is not known, so no key is pressed. Jump to its pane`);
  if (nativeState === 'asking') return refuse(`${name} waits for an answer. Deny its request to end the turn`);
  if (nativeState === 'idle' || nativeState === 'failed') return refuse(`${name} is not working`);
  return { effect: `End ${name}'s turn. What it has done stays, and it takes a new prompt.`, basis: shownOf(agent) };
}

export const interrupt = defineHandler(
  {
    name: 'interrupt',
    command: 'agent interrupt',
    key: 'I',
    label: 'interrupt',
    help: "End an agent's turn, and leave it ready for a prompt",
    example: 'agent interrupt backend',
    target: 'agent',
    inputs: {},
    takesSeveral: true,
    who: 'person',
  },
  {
    offer: ({ agent }) => offerInterrupt(agent),
    async run(job, source: RunningAgents) {
      const { agent } = job.selection;
      throwIfRefused(offerInterrupt(agent));
      const summary = `Interrupted ${agent.name}`;
      const data = { source: agent.source, id: agent.id };
      if (job.dryRun) return { summary, data };
      const { interruptTurn } = await import('../keys/interrupt-turn.ts');
      const { taken, note, warnings } = await withCheckedAgent(job, source, async (running, checked) =>
        interruptTurn(await keyboardFor(source, running, checked)),
      );
      job.record(taken ? summary : `Tried to interrupt ${agent.name}`, agent.id);
      if (taken) return { summary, data: { ...data, taken }, warnings };
      const delivery = Promise.resolve({ told: false, note });
      return { summary: `${agent.name} may not have been interrupted`, data: { ...data, taken }, delivery };
    },
  },
);

function offerStop(agent: Agent) {
  const { name, program, nativeState } = agent;
  if (nativeState === null) return refuse(`No running program is known for ${name}`);
  if (nativeState === 'gone') return refuse(`${name} has ended already`);
  const kept = program === null ? '' : ' Its files and its conversation stay, and it can be resumed.';
  return { effect: `End ${name}'s program, also in the middle of a turn.${kept}`, basis: shownOf(agent) };
}

export const stop = defineHandler(
  {
    name: 'stop',
    command: 'agent stop',
    key: 'Q',
    label: 'stop',
    help: "End an agent's program. Its worktree and its conversation stay.",
    example: 'agent stop backend frontend',
    target: 'agent',
    inputs: {},
    takesSeveral: true,
    who: 'person',
  },
  {
    offer: ({ agent }) => offerStop(agent),
    async run(job, source: RunningAgents) {
      const { agent } = job.selection;
      throwIfRefused(offerStop(agent));
      const summary = `Stopped ${agent.name}`;
      if (!job.dryRun) {
        const { stopAgent } = await import('../steering/lifecycle.ts');
        await withCheckedAgent(job, source, (running) => stopAgent(source, running));
        job.record(summary, agent.id);
      }
      return { summary, data: { source: agent.source, id: agent.id } };
    },
  },
);

// Starting an agent again that was stopped, has crashed, or ended with its tmux server.

const loadLifecycle = () => import('../steering/lifecycle.ts');

function offerResume(agent: Agent) {
  const { name, program, folder, nativeState } = agent;
  if (nativeState === null) return refuse(`No program is known to have run for ${name}`);
  if (nativeState !== 'gone') return refuse(`${name} is running`);
  return {
    effect: `Start ${program} again in ${folder}, with ${name}'s conversation. It then waits for a prompt.`,
    basis: [...shownOf(agent), program, folder],
  };
}

export const resume = defineHandler(
  {
    name: 'resume',
    command: 'agent resume',
    key: 'W',
    label: 'resume',
    help: 'Start a stopped or crashed agent again, in its folder and with its conversation',
    example: 'agent resume backend',
    target: 'agent',
    inputs: {},
    takesSeveral: true,
    who: 'person',
  },
  {
    offer: ({ agent }) => offerResume(agent),
    async run(job, source: RunningAgents) {
      const { agent } = job.selection;
      throwIfRefused(offerResume(agent));
      const summary = `Resumed ${agent.name}`;
      const ended = source.find(agent.ref);
      if (!ended) throw new SwarmError('refused', `${agent.name} is no longer known.`);
      if (job.dryRun) return { summary, data: { ref: agent.ref } };
      job.checkBasis();
      const { ref, warnings } = await (await loadLifecycle()).resumeAgent(source, ended);
      job.record(summary, agent.id);
      return { summary, data: { ref, source: agent.source, id: agent.id }, warnings };
    },
  },
);

function offerResumeAll(view: View) {
  const { crashed } = detailsOf(view);
  if (crashed.length === 0) return refuse('No agent has crashed, or ended with its tmux server');
  const effect = `Start ${plural(crashed.length, 'agent')} again, each with its conversation: ${crashed.join(', ')}.`;
  return { effect, basis: crashed.toSorted() };
}

export const resumeAll = defineHandler(
  {
    name: 'resume-all',
    command: 'agent resume-all',
    key: 'Ctrl-w',
    label: 'resume all',
    help: 'Resume every agent of a machine that has crashed, or ended with its tmux server',
    example: 'agent resume-all',
    target: 'source',
    inputs: {},
    who: 'person',
  },
  {
    offer: ({ view }) => offerResumeAll(view),
    async run(job, source: RunningAgents) {
      throwIfRefused(offerResumeAll(job.checkBasis().view));
      const { resumeAgent } = await loadLifecycle();
      const refs: string[] = [];
      const notes: string[] = [];
      const failures: string[] = [];
      const resumeOne = async (agent: RunningAgent) => {
        const { ref, warnings } = job.dryRun
          ? { ref: source.refOf(agent), warnings: [] }
          : await resumeAgent(source, agent);
        job.record(`Resumed ${agent.id}`, agent.id);
        refs.push(ref);
        notes.push(...warnings);
      };
      await Promise.all(
        crashedAmong(source.running).map((agent) =>
          resumeOne(agent).catch((error) => failures.push(`${agent.id} was not resumed. ${messageOf(error)}`)),
        ),
      );
      if (refs.length === 0) throw new SwarmError('failed', failures.join('\n'));
      const summary = `Resumed ${plural(refs.length, 'agent')}`;
      return { summary, data: { refs, taken: failures.length === 0 }, warnings: [...failures, ...notes] };
    },
  },
);
