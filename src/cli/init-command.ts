import { type Command, Option } from 'commander';
import { declare } from './declare.ts';
import type { InitOptions } from './init.ts';
import type { Flags } from './session.ts';

/** Declares `swarmtop init`, which loads its code only when it runs. */
export function addInitCommand(program: Command): void {
  const help = 'Set a project up, showing each change first; safe to repeat';
  declare(program, 'init', help, 'init mediator --agents backend frontend')
    .argument('[part...]', 'mediator, bbs, chat, loop, skill, plugin or tmux; with none, it asks at a terminal')
    .option('--agents <name...>', "the agent team's agents, or the chat's members")
    .option('--no-skill', 'do not install the skill')
    .option('--repository <owner/name>', 'loop: the repository (default: from the git remote)')
    .option('--forge <kind>', 'loop: github, gitea or forgejo')
    .option('--url <address>', "loop: the forge's address, unless it is github.com")
    .option('--team-a <name>', "loop: the first team's name")
    .option('--team-b <name>', "loop: the second team's name")
    .option('--gate <command>', 'loop: the command that tests a tree')
    .option('--deploy <command>', 'loop: the command that deploys')
    .addOption(new Option('--pause', 'wait for Enter before ending, for the dashboard').hideHelp())
    .action(async (parts: string[], options: InitOptions) =>
      (await import('./init.ts')).runInit(program.opts<Flags>(), parts, options),
    );
}
