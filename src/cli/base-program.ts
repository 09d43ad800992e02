/** The flags, the command groups and the built-in commands. */
import { Command } from 'commander';
import { description, version } from '../../package.json';
import { SYSTEMS } from '../swarm/index.ts';
import { addAskCommand } from './ask-command.ts';
import { addBuiltIns } from './built-ins.ts';
import { addPluginCommands } from './connect.ts';

export const GROUPS = [
  { name: 'task', help: 'List tasks and act on them' },
  { name: 'inbox', help: 'See what waits for the owner, and answer it' },
  { name: 'agent', help: 'See the agents, and reach their tmux panes' },
  ...SYSTEMS.flatMap(({ commandGroup }) => commandGroup ?? []),
];

const collect = (value: string, values: string[] = []) => [...values, value];

export function createBaseProgram(): Command {
  const program = new Command('swarmtop')
    .description(`${description}.`)
    .version(version)
    .option('--dir <dir>', 'look only here and in the folders directly inside (repeatable)', collect)
    .option('--host <host>', "also show that machine's swarm, over ssh; HOST or HOST:DIR (repeatable)", collect)
    .option('--source <id>', 'pick a source where several fit')
    .option('--project <name>', "only this project, by the name of its repository's folder")
    .option('--as <name>', 'who acts (also SWARMTOP_AS; default: the owner)')
    .option('--json', 'print one JSON value and nothing else')
    .option('--yes', 'skip the confirmation')
    .option('--dry-run', 'show the change and write nothing')
    .option('--read-only', 'refuse every write')
    .option('--theme <name>', 'dashboard: use this theme')
    .option('--ascii', 'dashboard: draw with ASCII alone')
    .option('--no-mouse', 'dashboard: leave the mouse to the terminal')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  for (const { name, help } of GROUPS) program.command(name).description(help);
  addBuiltIns(program);
  addAskCommand(program);
  addPluginCommands(program);
  return program;
}
