import { FreshFiles } from '../../../files/fresh.ts';
import { SwarmError } from '../../../model/errors.ts';
import { refuse } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { flag, offeredChoice, optional } from '../../inputs.ts';
import { freshQueue } from '../fresh-files.ts';
import { detailsOf, selectedMember, UNREADABLE_QUEUE } from '../members.ts';
import { findName, isUsableName, notAMember, unusableName } from '../names.ts';
import type { ChatSource } from '../source.ts';

export const heal = defineHandler(
  {
    name: 'heal',
    command: 'chat heal',
    label: 'heal',
    help: 'Ask OpenClaw about a silent member, and wake it if it is down',
    example: 'chat heal nova',
    target: 'source',
    inputs: {
      name: optional(offeredChoice('the member (default: each silent one)', { positional: true, ask: true })),
      once: flag('wake a member only once in each silence'),
    },
  },
  {
    offer(selection, inputs) {
      const { silent, corrupt } = detailsOf(selection.view);
      if (corrupt) return refuse(UNREADABLE_QUEUE);
      const name = selection.view.agents.find(({ id }) => id === selectedMember(selection))?.id ?? silent[0];
      if (name === undefined) return refuse('No member is silent');
      const names = [...new Set([name, ...silent])];
      return {
        effect: `Ask OpenClaw about ${name}. If it is down, note that in its journal and wake it, which starts a paid model turn.`,
        basis: inputs.name === undefined ? silent : [inputs.name, findName(silent, inputs.name)],
        preset: { name },
        choices: { name: names.map((value) => ({ value, note: silent.includes(value) ? 'silent' : 'not silent' })) },
      };
    },
    async run(job, source: ChatSource) {
      const { order } = freshQueue(new FreshFiles(), source.folder);
      const { name, once = false } = job.inputs;
      const names = name === undefined ? detailsOf(job.view()).silent.filter(isUsableName) : [memberNamed(order, name)];
      if (names.length === 0) return { summary: 'No member is silent', data: { healed: [] } };
      if (job.dryRun)
        return { summary: `Would ask OpenClaw about ${names.join(', ')}, and wake any that is down`, diff: '' };
      const { healMembers } = await import('../heal.ts');
      return healMembers(job, source, names, once);
    },
  },
);

function memberNamed(order: readonly string[], given: string): string {
  const name = findName(order, given);
  if (name === undefined) throw new SwarmError('usage', notAMember(order, given));
  if (!isUsableName(name)) throw new SwarmError('usage', `${unusableName(name)}.`);
  return name;
}
