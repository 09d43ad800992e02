/** The whole command line: the built-in commands, and one command for each action. */
import { type Command, Option } from 'commander';
import type { Action } from '../model/action.ts';
import { loadActions, SYSTEMS } from '../swarm/index.ts';
import { addActionCommand, optionFor } from './action-command.ts';
import { createBaseProgram } from './base-program.ts';
import { declareCommand } from './declare.ts';
import type { InitOptions } from './init.ts';
import type { Flags } from './session.ts';

/** Declares `swarmtop init`, which loads its code only when it runs. It takes the flags of each action that creates a source. */
function addInitCommand(program: Command, actions: readonly Action[]): void {
  const kinds = SYSTEMS.flatMap(({ kind, init }) => (init?.loadSetup ? kind : []));
  const help = 'Set a project up, showing each change first; safe to repeat';
  const command = declareCommand(program, 'init', help, `init ${kinds[0]} --agents backend frontend`)
    .argument('[part...]', `${kinds.join(', ')}, skill, plugin or tmux; with none, it asks at a terminal`)
    .option('--agents <name...>', 'the agents that work in it')
    .option('--no-skill', 'do not install the skill')
    .addOption(new Option('--pause', 'wait for Enter before ending, for the dashboard').hideHelp())
    .action(async (parts: string[], options: InitOptions) =>
      (await import('./init.ts')).runInit(program.opts<Flags>(), parts, options),
    );
  for (const action of actions.filter(({ target }) => target === 'folder')) {
    const flags = action.inputs.filter(({ positional }) => !positional);
    for (const flag of flags) command.addOption(optionFor({ ...flag, help: `${action.kinds}: ${flag.help}` }));
  }
}

const { ACTIONS } = await loadActions();

export function createProgram(program = createBaseProgram()): Command {
  addInitCommand(program, ACTIONS);
  for (const action of ACTIONS) addActionCommand(program, action);
  return program;
}
