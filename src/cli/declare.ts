import type { Command } from 'commander';

/** Adds a command, such as `status` or `task list`, to the program, with its help and its example. */
export function declareCommand(program: Command, words: string, help: string, example: string): Command {
  const [first = '', second] = words.split(' ');
  const group = second === undefined ? program : program.commands.find((command) => command.name() === first);
  if (!group) throw new Error(`the command "${words}" needs a System whose commands are named "${first}"`);
  const shown = `\nExample:\n  swarmtop ${example}`;
  // A group shows the example of its first command.
  if (group !== program && group.commands.length === 0) group.addHelpText('after', shown);
  return group
    .command(second ?? first)
    .description(help)
    .addHelpText('after', shown);
}
