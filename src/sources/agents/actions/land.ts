/** Merging an agent's work into the branch that it came from, and handing a conflict back to the agent. */
import { shownOf } from '../../../model/fingerprint.ts';
import { refuse } from '../../../model/plan.ts';
import type { Agent } from '../../../model/snapshot.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import { declareAction, defineHandler } from '../../handler.ts';
import { flag, longText, optional, text } from '../../inputs.ts';
import type { RunningAgents } from '../source.ts';

const loadLanding = () => import('../steering/landing.ts');

export const LAND = declareAction({
  name: 'land',
  command: 'agent land',
  key: 'm',
  label: 'land',
  help: "Commit an agent's work, merge it into the branch that it came from, stop the agent and remove its worktree",
  example: 'agent land coupons --message "Add coupon codes"',
  target: 'agent',
  inputs: {
    message: optional(longText('the message of the commit (default: what the agent is for)', { ask: true })),
    keep: flag('leave the agent running, in its worktree'),
    tree: optional(text('refuse unless the work is still as a --dry-run gave it in "tree"')),
  },
  confirm: true,
  previewInput: 'tree',
  who: 'person',
});

export const RESOLVE = declareAction({
  name: 'resolve',
  command: 'agent resolve',
  label: 'hand over',
  help: 'Ask an agent to merge the branch that it came from, and to resolve the conflicts',
  example: 'agent resolve coupons',
  target: 'agent',
  inputs: {},
  who: 'person',
});

/** Why an agent's files may be about to change. */
function whyBusy({ name, nativeState }: Agent): string | undefined {
  if (nativeState === 'working') return `${name} is working. Wait for the end of its turn, or interrupt it`;
  if (nativeState === 'asking') return `${name} is in the middle of a turn, and waits for an answer`;
  return nativeState === 'unknown' ? `It is not known whether ${name} is working. Stop it first` : undefined;
}

function offerOnBranch(agent: Agent, effect: string) {
  const { name, nativeState, branch, folder } = agent;
  if (agent.isWorker !== undefined)
    return refuse(`A run merges ${name}'s work, through its gate. Complete its task instead`);
  if (nativeState === null) return refuse(`No program is known to have run for ${name}`);
  if (branch === null) return refuse(`${name}'s folder, ${folder}, is in no git repository`);
  const busy = whyBusy(agent);
  return busy ? refuse(busy) : { effect, basis: [...shownOf(agent), folder] };
}

export const land = defineHandler(LAND, {
  offer: ({ agent }) => ({
    ...offerOnBranch(agent, `Merge ${agent.name}'s work into the branch that ${agent.branch} came from.`),
    preset: { message: defaultMessageFor(agent) },
  }),
  run: async (job, source: RunningAgents) =>
    (await loadLanding()).landAgent(job, source, job.inputs.message ?? defaultMessageFor(job.selection.agent)),
});

const defaultMessageFor = ({ topic, name }: Agent) => shorten(oneLine(topic ?? `Work of ${name}`), 72);

export const resolve = defineHandler(RESOLVE, {
  offer({ agent }) {
    if (agent.nativeState === 'gone') return refuse(`${agent.name} has ended. Resume it first`);
    const task = `merge the branch that ${agent.branch} came from into its own, resolve the conflicts and commit`;
    return offerOnBranch(agent, `Give ${agent.name} a prompt that names the files and asks it to ${task}.`);
  },
  run: async (job, source: RunningAgents) => (await loadLanding()).handOverConflict(job, source),
});
