import { join } from 'node:path';
import { Reader } from '../../../files/reader.ts';
import { refuse, refuseAsUsageError } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { list, optional, text } from '../../inputs.ts';
import { readAgentDefinitions } from '../agent-definitions.ts';
import { checkAgentName, newAgentFile } from '../formats/new-agent-file.ts';
import { layoutOf } from '../layout.ts';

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
        if (files.text(path) !== null || agents.some((agent) => agent.name.toLowerCase() === name.toLowerCase())) {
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
