/** Anyone may read the mode and only the owner may switch it, so each mode is an action of its own. */

import type { Offer, Outcome } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { refuse } from '../../../model/plan.ts';
import type { View } from '../../../model/snapshot.ts';
import { defineHandler } from '../../handler.ts';
import { oneOf, optional } from '../../inputs.ts';
import { commitTeamPlan, type MediatorJob } from '../changes/commit-plan.ts';
import { logEdit, modeEdit } from '../changes/plan-context.ts';
import { COMMAND, schedulerNotice } from '../changes/scheduler-line.ts';
import type { MediatorSource } from '../source.ts';
import { MODES, type Mode } from '../vocabulary.ts';

const MEANINGS: Record<Mode, string> = {
  commander: 'you approve each step, and nothing is dispatched unasked',
  observer: 'you are asked only on failure and before the merge',
};

export const showMode = defineHandler(
  {
    name: 'mode',
    command: 'mode',
    label: 'show mode',
    help: "Show or switch the agent team's mode",
    example: 'mode',
    target: 'source',
    inputs: { mode: optional(oneOf(MODES, 'the mode to switch to', { positional: true })) },
    reads: true,
  },
  {
    offer: ({ view }) => ({ effect: `Show the mode of ${view.source.name}.` }),
    async run({ inputs }, { team: { mode } }: MediatorSource) {
      if (inputs.mode) throw new SwarmError('usage', `To switch, use the action "${inputs.mode}".`);
      const text = mode ?? 'No mode is set, in state.md or as mode_default.';
      return { summary: mode ? `The mode is ${mode}` : text, text, data: { mode } };
    },
  },
);

export const modeSwitch = (mode: Mode) =>
  defineHandler(
    {
      name: mode,
      command: `mode ${mode}`,
      label: `${mode} mode`,
      help: `Switch to ${mode} mode: ${MEANINGS[mode]}`,
      example: `mode ${mode}`,
      target: 'source',
      inputs: {},
      who: 'owner',
      isTypedToAgent: true,
    },
    { offer: ({ view }) => offerMode(mode, view), run: (job, source: MediatorSource) => switchMode(job, source, mode) },
  );

export function offerMode(mode: Mode, { source }: View): Offer {
  if (source.mode === mode) return refuse(`${source.name} is already in ${mode} mode.`);
  return { effect: `Switch ${source.name} to ${mode} mode: ${MEANINGS[mode]}. Running tasks go on.`, basis: [mode] };
}

export function switchMode(job: MediatorJob, source: MediatorSource, mode: Mode): Promise<Outcome> {
  return commitTeamPlan(job, source, (context) => {
    const { name } = context.view.source;
    const data = { mode };
    if (context.team.state?.mode === mode) return { summary: `${name} was already in ${mode} mode`, edits: [], data };
    return {
      summary: `Switched ${name} to ${mode} mode`,
      edits: [modeEdit(context, mode), logEdit(context, { action: 'mode', subject: mode })],
      data,
      tell: schedulerNotice(`${COMMAND} mode ${mode}`),
    };
  });
}
