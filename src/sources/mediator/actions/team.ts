/** The actions on the team itself: adding an agent, and changing the mode. */

import { join } from 'node:path';
import { Reader } from '../../../files/reader.ts';
import type { Offer, Outcome } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { refuse, refuseAsUsageError } from '../../../model/plan.ts';
import type { View } from '../../../model/snapshot.ts';
import { sameName } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { list, oneOf, optional, text } from '../../inputs.ts';
import { commitTeamPlan, type MediatorJob } from '../changes/commit-plan.ts';
import { logEdit, modeEdit } from '../changes/plan-context.ts';
import { COMMAND, schedulerNotice } from '../changes/scheduler-line.ts';
import { checkAgentName, newAgentFile } from '../formats/new-agent-file.ts';
import { layoutOf } from '../layout.ts';
import type { MediatorSource } from '../source.ts';
import { readAgentDefinitions } from '../view/agent-definitions.ts';
import { MODES, type Mode } from '../vocabulary.ts';

export const addAgent = defineHandler(
  {
    name: 'agent-add',
    command: 'agent add',
    label: 'new agent',
    help: 'Define an agent of the agent team',
    example: 'agent add reviewer --description "Reviews each change"',
    target: 'source',
    inputs: {
      name: text("the agent's name", { positional: true }),
      description: optional(text('what it does, in a line', { ask: true })),
      program: optional(text('the agent program that a run starts for it, such as codex', { ask: true })),
      can: optional(list('its capabilities, which rank it for a swap')),
      writes: optional(list('globs of the files that it may write')),
    },
  },
  {
    offer: ({ view }) => ({ effect: `Define a new agent for ${view.source.name}, in .claude/agents/.`, basis: [] }),

    run: ({ commit, inputs: { name, description, program, can, writes } }) =>
      commit((files, view) => {
        const fault = checkAgentName(name);
        if (fault) return refuseAsUsageError(fault);
        const folder = layoutOf(view.source.path).agents;
        const path = join(folder, `${name}.md`);
        const { agents } = readAgentDefinitions(folder, new Reader(null));
        if (files.text(path) !== null || agents.some((agent) => sameName(agent.name, name))) {
          return refuse(`${name} is already defined in ${folder}. Nothing was written.`);
        }
        return {
          summary: `Defined ${name} in ${path}`,
          edits: [{ op: 'write', path, text: newAgentFile({ name, description, program, capabilities: can, writes }) }],
          data: { id: name, ref: `${view.source.id}:${name}`, path },
        };
      }),
  },
);

// Anyone may read the mode and only the owner may switch it, so each mode is an action of its own.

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
