/** Declares the commands of the optional Claude Code plugin. Each loads its code only when it runs. */
import { Argument, type Command } from 'commander';
import { declareCommand } from './declare.ts';
import type { Flags } from './session.ts';

export function addPluginCommands(program: Command): void {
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
