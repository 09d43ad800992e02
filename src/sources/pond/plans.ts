/** From a ruling to the edits of the task files, and the line that tells of it. */
import { relative } from 'node:path';
import { Overtaken } from '../../files/commit.ts';
import { type FreshFiles, UnreadableFile } from '../../files/fresh.ts';
import { ParseError } from '../../model/errors.ts';
import { graphOf } from '../../model/graph.ts';
import { textOf } from '../../model/json-value.ts';
import { type Change, type Edit, isRefusal, misuse, type Plan } from '../../model/plan.ts';
import type { Task } from '../../model/snapshot.ts';
import { oneLine, shorten } from '../../model/text.ts';
import type { Board } from './board.ts';
import { appendEntry, setFields } from './edit-tasks.ts';
import { agentNamed, isRosterKnown, sameAgent } from './roster.ts';
import { type Asked, type Ruling, ruleOnAbort, ruleOnAdd, ruleOnMove } from './rules.ts';
import { type Entry, idsOf, parseEntries } from './task-file.ts';
import type { Move } from './transitions.ts';

export interface Planning extends Asked {
  files: FreshFiles;
  board: Pick<Board, 'paths' | 'idInFile'>;
  now: number;
}

export function planMove(move: Move, id: string | null, planning: Planning): Plan {
  const task = graphOf(planning.view.tasks).task(id ?? '');
  if (!task?.path) return misuse(`There is no task "${id}".`);
  // A file that has gone bad still shows its last good tasks, and those must not be ruled on.
  entriesIn(task.path, planning);
  const ruling = ruleOnMove(move, task, planning);
  if (isRefusal(ruling)) return ruling;
  return changeOf(ruling, [update(task.path, [task], ruling, planning)], planning, task);
}

export function planAdd(id: string, planning: Planning): Plan {
  const ruling = ruleOnAdd(id, planning);
  if (isRefusal(ruling)) return ruling;
  const { files, board, now } = planning;
  const [path] = board.paths;
  entriesIn(path, planning);
  const { title, status, claimedByAgentId } = ruling.fields;
  const entry = { id, title, status, createdAtMs: now, updatedAtMs: now, claimedByAgentId };
  const edit: Edit = { op: 'write', path, text: appendEntry(files.text(path) ?? '', entry) };
  return changeOf(ruling, [edit], planning, { id, agent: null });
}

export function planAbort(planning: Planning): Plan {
  const { board, view } = planning;
  // A file that cannot be read may hold open tasks, and an abort that missed them would be a lie.
  for (const path of board.paths) entriesIn(path, planning);
  const open = view.tasks.filter(({ status }) => status === 'open');
  const ruling = ruleOnAbort(open);
  if (isRefusal(ruling)) return ruling;
  const edits = board.paths.flatMap((path) => {
    const own = open.filter((task) => task.path === path);
    return own.length > 0 ? update(path, own, ruling, planning) : [];
  });
  const change = changeOf(ruling, edits, planning, null);
  return { ...change, data: { ...change.data, skipped: open.map(({ id }) => id) } };
}

function entriesIn(path: string, { files, view }: Planning): unknown[] {
  const entries = files.parse(path, parseEntries) ?? [];
  if (entries.length > 0 || !view.tasks.some((task) => task.path === path)) return entries;
  throw new UnreadableFile(path, new ParseError(null, 'it has just been emptied', 'An agent may still be saving it.'));
}

function update(path: string, tasks: readonly Task[], { fields }: Ruling, planning: Planning): Edit {
  const { files, board, now } = planning;
  const entries = entriesIn(path, planning);
  const indexes = new Map(idsOf(entries).map((id, index) => [id, index]));
  const changes = tasks.map(({ id, nativeStatus, agent }) => {
    const index = indexes.get(board.idInFile(id));
    if (index === undefined) throw new UnreadableFile(path, new ParseError(null, `task ${id} has just gone from it`));
    // The ruling was made on the view, which was read a moment before this text.
    const entry = entries[index] as Entry;
    if (textOf(entry.status) !== nativeStatus || textOf(entry.claimedByAgentId) !== agent) throw new Overtaken(path);
    return [index, { ...fields, updatedAtMs: now }] as const;
  });
  return { op: 'write', path, text: setFields(files.text(path) ?? '', new Map(changes)) };
}

function changeOf(ruling: Ruling, edits: Edit[], planning: Planning, task: Pick<Task, 'id' | 'agent'> | null): Change {
  const { view, actor } = planning;
  const { summary, fields, advice, hint, warnings = [] } = ruling;
  const exists = (name: string | null) => agentNamed(view, name)?.id ?? (isRosterKnown(view) ? null : name) ?? [];
  const recipients = [...new Set(ruling.audience.flatMap(exists))].filter((name) => !sameAgent(name, actor.name));
  const where = edits.map(({ path }) => relative(view.source.path, path)).join(', ');
  const sentences = [
    `[swarmtop] ${actor.isOwner ? 'The owner' : actor.name} ${summary.replace(/^./, (first) => first.toLowerCase())}.`,
    ...advice.flatMap((words) => (words ? withFullStop(shorten(words, 4000)) : [])),
    `See ${task ? `task ${task.id} in ` : ''}${where}.`,
  ];
  const line = oneLine(sentences.join(' '));
  const isStranger = !actor.isOwner && isRosterKnown(view) && !agentNamed(view, actor.name);
  const agent = 'claimedByAgentId' in fields ? fields.claimedByAgentId : task?.agent;
  return {
    summary,
    edits,
    subject: task?.id,
    data: { ...(task && { nativeStatus: fields.status, agent: agent ?? null }), hint, recipients },
    tell: recipients[0] === undefined ? undefined : { agent: recipients[0], line },
    warnings: isStranger ? [...warnings, `"${actor.name}" is not on the roster. Check --as.`] : warnings,
  };
}

const withFullStop = (words: string) => (/[.!?…。！？]$/.test(words) ? words : `${words}.`);
