import { createProgram } from '../../src/cli/program.ts';

/** Every command that help lists, groups too, with its words. */
export function everyCommand(command = createProgram(), words = []) {
  const listed = command.createHelp().visibleCommands(command);
  const children = command.commands.filter((child) => listed.includes(child));
  return [{ words, command }, ...children.flatMap((child) => everyCommand(child, [...words, child.name()]))];
}

/** The arguments of a `swarmtop ...` line. */
export const argumentsOf = (line) =>
  [...line.matchAll(/(["'])(.*?)\1|\S+/g)].map(([word, , quoted]) => quoted ?? word).slice(1);

let chosen = null;
const INERT = everyCommand();
for (const { words, command } of INERT) command.action(() => (chosen = words.join(' ')));

/** Parses a line without running it, and gives the words of the command that would run. Throws as the parser does. */
export function commandOf(line) {
  INERT[0].command.parse(argumentsOf(line), { from: 'user' });
  return chosen;
}
