/** The actions on an agent's work: reading its diff, reviewing it, and landing it. */
import { basename } from 'node:path';
import type { Offer } from '../../../model/action.ts';
import { shownOf } from '../../../model/fingerprint.ts';
import { isRefusal, type Refusal, refuse, refuseAsUsageError, throwIfRefused } from '../../../model/plan.ts';
import type { Agent } from '../../../model/snapshot.ts';
import { oneLine, plural, shorten } from '../../../model/text.ts';
import { declareAction, defineHandler } from '../../handler.ts';
import { flag, list, longText, optional, text } from '../../inputs.ts';
import { diffHandler } from '../../shared/actions/diff-action.ts';
import { searchAgentFolder } from '../../shared/evidence/agent-folder.ts';
import type { RunningAgents } from '../source.ts';
import { offerToSend, sendTo } from './send.ts';

/** It also serves every source with no handler of its own, where all that is known is the agent's folder. */
export const diff = diffHandler<RunningAgents>({
  offer: ({ agent }) =>
    agent?.folder
      ? { effect: `Show the changes in ${basename(agent.folder)}.` }
      : refuse('No folder is known for its work'),
  find: ({ selection }) => searchAgentFolder(selection),
});

// Sends an agent comments on the lines of its work, as one prompt.

const COMMENT = /^.+?:\d+(-\d+)?:\s*\S/;

function promptOf(comments: readonly string[]): string | Refusal {
  const malformed = comments.find((comment) => !COMMENT.test(comment));
  if (malformed !== undefined) {
    return refuseAsUsageError(`"${shorten(oneLine(malformed), 60)}" is no comment. Write each as "FILE:LINE: TEXT".`);
  }
  const opening = `I have reviewed your changes. Please address ${comments.length > 1 ? 'these comments' : 'this comment'}:`;
  return [opening, ...comments.map((comment) => comment.trim())].join('\n\n');
}

export const review = defineHandler(
  {
    name: 'send-review',
    command: 'agent review',
    key: '#',
    label: 'send comments',
    help: 'Send an agent your comments on the lines of its diff, as one prompt',
    example: 'agent review backend "src/cart.js:12: Round half up" "src/tax.js:3: Name this rate" --yes',
    target: 'agent',
    inputs: { comment: list('each as "FILE:LINE: TEXT"', { positional: true }) },
    confirm: true,
    sendsComments: true,
    who: 'person',
  },
  {
    offer(selection, { comment = [] }): Offer {
      const text = promptOf(comment);
      if (isRefusal(text)) return text;
      const offered = offerToSend(selection, text);
      if (isRefusal(offered)) return offered;
      const effect = `Send ${selection.agent.name} ${plural(comment.length, 'comment')} as one prompt.`;
      return { effect, basis: offered.basis, mustSee: text };
    },
    async run(job, source: RunningAgents) {
      const { comment } = job.inputs;
      const outcome = await sendTo(job, source, { text: throwIfRefused(promptOf(comment)) });
      const summary = `Sent ${plural(comment.length, 'comment')} to ${job.selection.agent.name}`;
      return outcome.data?.taken === false ? outcome : { ...outcome, summary };
    },
  },
);

// Merging an agent's work into the branch that it came from, and handing a conflict back to the agent.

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
