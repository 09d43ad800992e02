/** Starting an agent again that was stopped, has crashed, or ended with its tmux server. */
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { shownOf } from '../../../model/fingerprint.ts';
import { refuse, throwIfRefused } from '../../../model/plan.ts';
import type { Agent, View } from '../../../model/snapshot.ts';
import { plural } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { crashedAmong, detailsOf } from '../details.ts';
import type { RunningAgent } from '../running-agent.ts';
import type { RunningAgents } from '../source.ts';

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
