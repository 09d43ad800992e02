/** What can come next on a command line. The shells' scripts only ask, so they never fall behind the commands. */

import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Command, Option } from 'commander';
import type { Action } from '../model/action.ts';
import { resolveRef } from '../model/references.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { TASK_STATUSES } from '../model/vocabulary.ts';
import { loadActions, onlyFrom, xdgFolder } from '../swarm/index.ts';
import type { Flags } from './session.ts';

const { ACTIONS } = await loadActions();

export interface Completion {
  words: { word: string; note: string }[];
  /** The shell should offer folders too. */
  folders: boolean;
}

type Names = 'task' | 'item' | 'message' | 'agent' | 'source';

const NAMED_BY_OPTION: Record<string, Names> = { agent: 'agent', as: 'agent', source: 'source', after: 'task' };
const NAMED_BY_GROUP: Record<string, Names> = { task: 'task', inbox: 'item' };
/** Ids come from agents' files, and bash puts a completion on the line unquoted. */
const PLAIN = /^[\p{L}\p{N}_][\p{L}\p{N}_.@+-]*$/u;

/** The last of `typed` is the word under the cursor, which may be empty. */
export async function complete(program: Command, typed: readonly string[]): Promise<Completion> {
  const partial = typed.at(-1) ?? '';
  const flags = { dir: [] as string[] };
  const path: string[] = [];
  let command = program;
  let pending: Option | undefined;
  const given: string[] = [];
  for (const word of typed.slice(0, -1)) {
    const next = given.length === 0 ? command.commands.find((child) => child.name() === word) : undefined;
    if (pending) {
      if (pending.name() === 'dir') flags.dir.push(word);
      pending = undefined;
    } else if (word.startsWith('-')) {
      pending = [...command.options, ...program.options].find(({ long, required }) => long === word && required);
    } else if (next) {
      command = next;
      path.push(word);
    } else given.push(word);
  }

  const offer = (words: Completion['words'], folders = false) => ({
    words: words.filter(({ word }) => word.startsWith(partial)),
    folders,
  });
  const plain = (words: readonly string[] = []) => offer(words.map((word) => ({ word, note: '' })));
  const action = ACTIONS.find((candidate) => candidate.command === path.join(' '));
  const choicesOf = (name?: string) => action?.inputs.find((input) => input.name === name)?.choices;
  const help = program.createHelp();

  if (pending) {
    const name = pending.name();
    const names = NAMED_BY_OPTION[name];
    if (pending.flags.endsWith('<dir>')) return offer([], true);
    if (name === 'theme') return plain(await themeNames());
    if (names) return offer(await namesOf(names, flags, action, given[0]));
    return plain(choicesOf(name) ?? (name === 'status' && !action ? TASK_STATUSES : []));
  }
  if (partial.startsWith('-')) {
    const options = new Set([...help.visibleOptions(command), ...program.options]);
    return offer([...options].map(({ long = '', description }) => ({ word: long, note: description })));
  }
  if (command.commands.length > 0) {
    const children = given.length === 0 ? help.visibleCommands(command) : [];
    const words = children.map((child) => ({ word: child.name(), note: child.description() }));
    return offer(words, command === program && (given.length > 0 || /^[.~]|\//.test(partial)));
  }
  const argument = command.registeredArguments[given.length];
  if (argument?.name() !== 'ref') return plain(argument?.argChoices ?? choicesOf(argument?.name()));
  const names = (action?.target === 'subject' ? 'task' : action?.target) ?? NAMED_BY_GROUP[path[0] ?? ''];
  return names && names !== 'folder' ? offer(await namesOf(names, flags, action)) : plain();
}

async function themeNames(): Promise<string[]> {
  const { THEMES } = await import('../ui/theme.ts');
  const files = await readdir(join(xdgFolder(process.env, 'XDG_CONFIG_HOME', '.config'), 'themes')).catch(() => []);
  const own = files.flatMap((file) => (file.endsWith('.json') ? file.slice(0, -'.json'.length) : []));
  return [...new Set(['auto', ...Object.keys(THEMES), ...own])].filter((name) => PLAIN.test(name));
}

/** Of the sources that have the action; once its task is named, of that task's source alone. */
function narrowed(snapshot: Snapshot, action?: Action, ref?: string): Snapshot[] {
  const fitting = snapshot.sources.filter(({ kind }) => action?.kinds.includes(kind) ?? true);
  const parts = fitting.map(({ id }) => onlyFrom(snapshot, id));
  if (action?.target !== 'task' || ref === undefined) return parts;
  try {
    return [
      onlyFrom(
        snapshot,
        resolveRef(
          parts.flatMap(({ tasks }) => tasks),
          ref,
          'task',
        ).source,
      ),
    ];
  } catch {
    return parts;
  }
}

async function namesOf(names: Names, flags: Flags, action?: Action, ref?: string): Promise<Completion['words']> {
  try {
    const swarm = await (await import('./session.ts')).openSwarm(flags, { hosts: false });
    const all = narrowed(swarm.snapshot, action, ref).flatMap(
      (snapshot) =>
        ({
          task: snapshot.tasks.map(({ id, title }) => ({ word: id, note: title })),
          item: snapshot.inbox.map(({ ref, source, title }) => ({ word: ref.slice(source.length + 1), note: title })),
          message: snapshot.messages.map(({ id, summary }) => ({ word: id, note: summary })),
          agent: snapshot.agents.map(({ id, state }) => ({ word: id, note: state })),
          source: snapshot.sources.map(({ id, path }) => ({ word: id, note: path })),
        })[names],
    );
    return [...new Map(all.filter(({ word }) => PLAIN.test(word)).map((entry) => [entry.word, entry])).values()];
  } catch {
    return [];
  }
}
