/** Ending an agent's turn, and ending its program. */
import { shownOf } from '../../../model/fingerprint.ts';
import { isRefusal, refuse, throwIfRefused } from '../../../model/plan.ts';
import type { Agent } from '../../../model/snapshot.ts';
import { defineHandler } from '../../handler.ts';
import { paneOf } from '../pane-of.ts';
import type { RunningAgents } from '../source.ts';
import { keyboardFor, withCheckedAgent } from '../typing-guard.ts';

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
