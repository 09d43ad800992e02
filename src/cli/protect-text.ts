/**
 * Agents pass on whatever a tool printed, and that often starts with a dash. Commander would take
 * `--reason "-Verbose broke"` for `-V`, and `chat say "- done"` for an unknown option.
 */
import type { Command } from 'commander';

const FLAG = /^-[A-Za-z]$|^--[a-z][\w-]*(=|$)/i;

/** Rewrites the arguments so that no text among them can be read as a flag. */
export function protectText(program: Command, args: readonly string[]): string[] {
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
