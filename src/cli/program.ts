/** The whole command line: the built-in commands, and one command for each action. */
import type { Command } from 'commander';
import { loadActions } from '../swarm/index.ts';
import { addActionCommand } from './action-command.ts';
import { createBaseProgram } from './base-program.ts';
import { addInitCommand } from './init-command.ts';

const { ACTIONS } = await loadActions();

export function createProgram(program = createBaseProgram()): Command {
  addInitCommand(program, ACTIONS);
  for (const action of ACTIONS) addActionCommand(program, action);
  return program;
}
