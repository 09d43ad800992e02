/** Parses the command line, and runs the command that it names. */
import { type Command, CommanderError } from 'commander';
import { SwarmError } from '../model/errors.ts';
import { createBaseProgram, GROUPS } from './base-program.ts';

// Agents pass on whatever a tool printed, and that often starts with a dash. Commander would take
// `--reason "-Verbose broke"` for `-V`, and `chat say "- done"` for an unknown option.

const FLAG = /^-[A-Za-z]$|^--[a-z][\w-]*(=|$)/i;

/** Rewrites the arguments so that no text among them can be read as a flag. */
function protectText(program: Command, args: readonly string[]): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const words: string[] = [];
  const texts: string[] = [];
  let command = program;
  for (let at = 0; at < end; at++) {
    const word = args[at] ?? '';
    const option = [...command.options, ...program.options].find(({ long }) => long === word);
    if (option?.required && at + 1 < end) {
      words.push(...withValue(word, args[++at]));
    } else if (isDashedText(word) && /\s/.test(word)) {
      // Text is always a command's last argument, so it keeps its place.
      texts.push(word);
    } else {
      command = command.commands.find((child) => child.name() === word) ?? command;
      words.push(word);
    }
  }
  return end < args.length || texts.length > 0 ? [...words, '--', ...texts, ...args.slice(end + 1)] : words;
}

/**
 * Joins a flag to a value that starts with a dash. A real flag there means a forgotten value, which the parser
 * refuses.
 */
const withValue = (flag: string, value = '') => (isDashedText(value) ? [`${flag}=${value}`] : [flag, value]);

const isDashedText = (word: string) => word.startsWith('-') && (!FLAG.test(word) || /^[^=]*\s/.test(word));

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
