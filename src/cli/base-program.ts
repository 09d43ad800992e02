/** The flags, the command groups and the built-in commands. */
import { Argument, Command } from 'commander';
import { description, version } from '../../package.json';
import { SYSTEMS } from '../swarm/index.ts';
import { toNumber } from './action-command.ts';
import type { AskOptions } from './ask.ts';
import { addBuiltIns } from './built-ins.ts';
import { declareCommand } from './declare.ts';
import type { Flags } from './session.ts';

/** Declares `swarmtop ask`. It opens no swarm, and loads its code only when it runs. */
function addAskCommand(program: Command): void {
  const example = 'ask "Which database?" --option Postgres --option SQLite --timeout 600';
  const collect = (value: string, values: string[] = []) => [...values, value];
  declareCommand(program, 'ask', 'Ask the owner a question, and wait for the answer', example)
    .argument('<text>', 'the question')
    .option('--option <text>', 'an answer to choose from (repeatable); with none, any text will do', collect)
    .option('--timeout <seconds>', 'withdraw the question after this long, and exit with 4', toNumber)
    .action(async (text: string, options: AskOptions) =>
      (await import('./ask.ts')).askOwner(program.opts<Flags>(), text, options),
    );
}

// Declares the commands of the optional Claude Code plugin. Each loads its code only when it runs.

function addPluginCommands(program: Command): void {
  declareCommand(
    program,
    'connect',
    'Install the optional plugin for Claude Code, or remove it',
    'connect claude --dry-run',
  )
    .addArgument(new Argument('<program>', 'the agent program').choices(['claude']))
    .option('--remove', 'remove the plugin again')
    .action(async (_program: string, { remove = false }: { remove?: boolean }) =>
      (await import('./connect-claude.ts')).connectClaude(program.opts<Flags>(), remove),
    );

  program
    .command('hook', { hidden: true })
    .description("Do one step of the Claude Code plugin's work; its hooks start this")
    .addArgument(new Argument('<step>').choices(['request', 'prompt', 'tool-ended']))
    .argument('<state-folder>')
    .action(async (step: 'request' | 'prompt' | 'tool-ended', stateFolder: string) =>
      (await import('./hook.ts')).runHook(step, stateFolder),
    );
}

export const GROUPS = [
  { name: 'task', help: 'List tasks and act on them' },
  { name: 'inbox', help: 'See what waits for the owner, and answer it' },
  { name: 'agent', help: 'See the agents, and reach their tmux panes' },
  ...SYSTEMS.flatMap(({ commands }) => commands ?? []),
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
