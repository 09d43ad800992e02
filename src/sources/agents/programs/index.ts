/** The agent programs that swarmtop recognises. */
import { basename } from 'node:path';
import type { Context } from '../../system.ts';
import type { ProgramChannel } from '../sending/channel.ts';
import { optionsAmong } from './arguments.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';
import type { AgentProgram, Invocation, ProgramSettings } from './program.ts';
import { qwen } from './qwen.ts';

export type { AgentProgram, Invocation, ProgramSettings } from './program.ts';

export const BUILT_IN = [claude, codex, gemini, opencode, copilot, qwen, pi];

export const openChannels = (context: Context): ProgramChannel[] =>
  BUILT_IN.flatMap((program) => program.channels?.(context) ?? []);

const INTERPRETER = /^(node|nodejs|bun|deno|python[\d.]*|ruby|perl|(ba|z|da)?sh)$/;
/** An interpreter's options that are followed by a value, which is not the script. */
const TAKES_VALUE = ['-r', '--require', '--import', '--loader', '-W', '-X'];
/** An interpreter's options that are followed by code in place of a script. */
const RUNS_CODE = /^(-[a-z]*c|-e|-p|--eval|--print)$/;

type ProgramsSetting = { tmux: { enabled: boolean; programs?: readonly ProgramSettings[] } };

/** An entry that has a built-in program's name gives that program more commands, such as a wrapper script. */
export function knownPrograms(settings: ProgramsSetting): AgentProgram[] {
  const programs = new Map(BUILT_IN.map((program) => [program.name, program]));
  for (const { name, commands = [name], choose, ...patterns } of settings.tmux.programs ?? []) {
    const known = programs.get(name);
    if (known) programs.set(name, { ...known, commands: [...known.commands, ...commands] });
    else programs.set(name, { name, commands, choose, screens: { from: 'patterns', ...patterns } });
  }
  return [...programs.values()];
}

/** The program that a process runs, directly or as an interpreter's script. Other arguments never count. */
export function invocationOf(
  argv: readonly string[],
  programs: readonly AgentProgram[],
): { program: AgentProgram; invocation: Invocation } | null {
  const [executable = '', ...rest] = argv;
  const file = INTERPRETER.test(basename(executable)) ? scriptOf(rest) : executable;
  // Nix puts a launcher in a program's place, and renames the program to `.NAME-wrapped`.
  const names = [
    basename(file),
    basename(file)
      .replace(/\.([cm]?js|py|rb|sh|exe)$/, '')
      .replace(/^\.(.+)-wrapped_*$/, '$1'),
  ];
  const runs = ({ commands, path }: AgentProgram) => names.some((name) => commands.includes(name)) || path?.test(file);
  const program = programs.find(runs);
  if (!program) return null;
  const args = argv.slice(argv.indexOf(file) + 1);
  const kept = optionsAmong(args, program.launch?.keeps ?? []).flatMap(({ words }) => words);
  return { program, invocation: { ...program.readArguments?.(args), ...(kept.length > 0 && { kept }) } };
}

export const programOfProcess = (argv: readonly string[], programs: readonly AgentProgram[]): AgentProgram | null =>
  invocationOf(argv, programs)?.program ?? null;

function scriptOf(words: readonly string[]): string {
  for (const [at, word] of words.entries()) {
    if (RUNS_CODE.test(word)) return '';
    if (!word.startsWith('-') && !TAKES_VALUE.includes(words[at - 1] ?? '')) return word;
  }
  return '';
}
