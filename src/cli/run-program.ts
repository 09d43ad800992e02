import { type Command, CommanderError } from 'commander';
import { SwarmError } from '../model/errors.ts';
import { createBaseProgram, GROUPS } from './base-program.ts';
import { protectText } from './protect-text.ts';

/** These built-in commands describe all the others. */
const NEED_EVERY_COMMAND = ['help', 'complete'];

/** Whether the arguments start with a built-in command, such as `task list`, which runs without any action's code. */
function namesBuiltIn(program: Command, [first, second]: readonly string[]): boolean {
  const childOf = (parent: Command | undefined, name?: string) =>
    parent?.commands.find((child) => child.name() === name);
  const command = childOf(program, first);
  if (!command || NEED_EVERY_COMMAND.includes(command.name())) return first === undefined;
  const isGroup = GROUPS.some(({ name }) => name === first);
  return !isGroup || childOf(command, second) !== undefined;
}

export async function runProgram(args: readonly string[]): Promise<void> {
  // `swarmtop task list | head` is not an error.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  try {
    const base = createBaseProgram();
    const program = namesBuiltIn(base, args) ? base : (await import('./program.ts')).createProgram(base);
    await program.parseAsync(protectText(program, args), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    const isHelp = error.code === 'commander.help';
    throw new SwarmError('usage', isHelp ? 'A subcommand is needed.' : error.message.replace(/^error: /, ''));
  }
}
