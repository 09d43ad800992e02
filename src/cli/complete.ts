/**
 * Works out what can come next on a command line. The shells' scripts call this, so they never fall behind the
 * commands.
 */

import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Command, Option } from 'commander';
import type { Action } from '../model/action.ts';
import { resolveRef } from '../model/references.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { TASK_STATUSES } from '../model/vocabulary.ts';
import { loadActions, narrowToSource, xdgFolder } from '../swarm/index.ts';
import type { Flags } from './session.ts';

const { ACTIONS } = await loadActions();

interface Completion {
  words: { word: string; note: string }[];
  /** The shell should offer folders too. */
  folders: boolean;
}

type Names = 'task' | 'item' | 'message' | 'agent' | 'source' | 'project';

const NAMED_BY_OPTION: Record<string, Names> = {
  agent: 'agent',
  as: 'agent',
  source: 'source',
  project: 'project',
  after: 'task',
};
const NAMED_BY_GROUP: Record<string, Names> = { task: 'task', inbox: 'item' };
/** Only plain words are offered, because ids come from agents' files and bash inserts a completion unquoted. */
const PLAIN = /^[\p{L}\p{N}_][\p{L}\p{N}_.@+-]*$/u;

/** The command line before the cursor, parsed. */
interface TypedLine {
  command: Command;
  /** The command's words, such as `task retry`. */
  path: string[];
  /** The option that is waiting for its value. */
  pending: Option | undefined;
  /** The arguments given so far. */
  given: string[];
  flags: { dir: string[] };
}

function parseTyped(program: Command, words: readonly string[]): TypedLine {
  const line: TypedLine = { command: program, path: [], pending: undefined, given: [], flags: { dir: [] } };
  for (const word of words) {
    const { command, pending, given } = line;
    const subcommand = given.length === 0 && command.commands.find((child) => child.name() === word);
    if (pending?.name() === 'dir') line.flags.dir.push(word);
    if (pending) line.pending = undefined;
    else if (word.startsWith('-')) {
      line.pending = [...command.options, ...program.options].find(({ long, required }) => long === word && required);
    } else if (subcommand) {
      line.command = subcommand;
      line.path.push(word);
    } else given.push(word);
  }
  return line;
}

const withoutNotes = (words: readonly string[] = []): Completion['words'] => words.map((word) => ({ word, note: '' }));

const choicesOf = (action: Action | undefined, name?: string) =>
  action?.inputs.find((input) => input.name === name)?.choices;

/** The last of `typed` is the word under the cursor, which may be empty. */
export async function complete(program: Command, typed: readonly string[]): Promise<Completion> {
  const partial = typed.at(-1) ?? '';
  const line = parseTyped(program, typed.slice(0, -1));
  const { command, pending, given } = line;
  const action = ACTIONS.find((candidate) => candidate.command === line.path.join(' '));
  const offer = (words: Completion['words'], folders = false) => ({
    words: words.filter(({ word }) => word.startsWith(partial)),
    folders,
  });
  const help = program.createHelp();

  if (pending)
    return pending.flags.endsWith('<dir>') ? offer([], true) : offer(await valuesOf(pending.name(), line, action));
  if (partial.startsWith('-')) {
    const options = new Set([...help.visibleOptions(command), ...program.options]);
    return offer([...options].map(({ long = '', description }) => ({ word: long, note: description })));
  }
  if (command.commands.length === 0) return offer(await argumentsOf(line, action));
  const children = given.length === 0 ? help.visibleCommands(command) : [];
  const words = children.map((child) => ({ word: child.name(), note: child.description() }));
  return offer(words, command === program && (given.length > 0 || /^[.~]|\//.test(partial)));
}

async function valuesOf(option: string, { flags, given }: TypedLine, action?: Action): Promise<Completion['words']> {
  const names = NAMED_BY_OPTION[option];
  if (names) return namesOf(names, flags, action, given[0]);
  if (option === 'theme') return withoutNotes(await themeNames());
  return withoutNotes(option === 'status' && !action ? TASK_STATUSES : choicesOf(action, option));
}

async function argumentsOf({ command, given, path, flags }: TypedLine, action?: Action): Promise<Completion['words']> {
  const declared = command.registeredArguments;
  const argument = declared[given.length] ?? declared.find(({ variadic }) => variadic);
  if (argument?.name() !== 'ref') return withoutNotes(argument?.argChoices ?? choicesOf(action, argument?.name()));
  const names = action?.target ?? NAMED_BY_GROUP[path[0] ?? ''];
  if (names === undefined || names === 'folder') return [];
  return namesOf(names === 'subject' ? 'task' : names, flags, action);
}

async function themeNames(): Promise<string[]> {
  const { THEMES } = await import('../ui/theme.ts');
  const files = await readdir(join(xdgFolder(process.env, 'XDG_CONFIG_HOME', '.config'), 'themes')).catch(() => []);
  const own = files.flatMap((file) => (file.endsWith('.json') ? file.slice(0, -'.json'.length) : []));
  return [...new Set(['auto', ...Object.keys(THEMES), ...own])].filter((name) => PLAIN.test(name));
}

/** The snapshots of the sources that have the action. Once a task is named, only that task's source is left. */
function narrowed(snapshot: Snapshot, action?: Action, ref?: string): Snapshot[] {
  const fitting = snapshot.sources.filter(({ kind }) => action?.kinds.includes(kind) ?? true);
  const parts = fitting.map(({ id }) => narrowToSource(snapshot, id));
  if (action?.target !== 'task' || ref === undefined) return parts;
  try {
    const tasks = parts.flatMap((part) => part.tasks);
    return [narrowToSource(snapshot, resolveRef(tasks, ref, 'task').source)];
  } catch {
    return parts;
  }
}

async function namesOf(names: Names, flags: Flags, action?: Action, ref?: string): Promise<Completion['words']> {
  try {
    const swarm = await (await import('./session.ts')).openSwarm(flags, { hosts: false });
    if (names !== 'task' && names !== 'message') await swarm.lookAtAgents();
    const all = narrowed(swarm.snapshot, action, ref).flatMap(
      (snapshot) =>
        ({
          task: snapshot.tasks.map(({ id, title }) => ({ word: id, note: title })),
          item: snapshot.inbox.map(({ ref, source, title }) => ({ word: ref.slice(source.length + 1), note: title })),
          message: snapshot.messages.map(({ id, summary }) => ({ word: id, note: summary })),
          agent: snapshot.agents.map(({ id, state }) => ({ word: id, note: state })),
          project: withoutNotes([...snapshot.sources, ...snapshot.agents].flatMap(({ project }) => project ?? [])),
          source: snapshot.sources.map(({ id, path }) => ({ word: id, note: path })),
        })[names],
    );
    return [...new Map(all.filter(({ word }) => PLAIN.test(word)).map((entry) => [entry.word, entry])).values()];
  } catch {
    return [];
  }
}
