import { join } from 'node:path';
import type { FreshFiles } from '../../files/fresh.ts';
import { type Inputs, listInput, textInput } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { type Edit, misuse, type Plan, type Refusal, refuse } from '../../model/plan.ts';
import { listSome, oneLine, plural } from '../../model/text.ts';
import { type Board, type Posting, parseBoard } from './board.ts';
import { type Draft, dateOf, lengthRefusal, secretRefusal } from './draft.ts';
import { EMPTY_BOARD, editBlock, renderEntry, withHistory, withoutMessages } from './edit.ts';
import { troublesScript } from './guard.ts';
import { fullBoard, notEmpty, sealOf } from './offers.ts';
import { boardPathAmong } from './read.ts';
import { BOARD_FOLDER, MOST, OPTIONAL_FIELDS } from './rules.ts';

export interface FreshBoard extends Board {
  folder: string;
  path: string;
  /** The names in the folder. */
  names: string[];
}

export function freshBoard(files: FreshFiles, folder: string): FreshBoard {
  const names = files.list(folder);
  const path = boardPathAmong(folder, names);
  const board = files.parse(path, parseBoard);
  if (!board) throw new SwarmError('failed', `${path} does not exist. Create it with \`swarmtop bbs init\`.`);
  return { ...board, folder, path, names };
}

const write = ({ path }: FreshBoard, text: string): Edit => ({ op: 'write', path, text });

function engulfRefusal({ path }: FreshBoard, { id, engulfsAt }: Posting): Refusal | null {
  const cause = `this reads like another message inside ${id}, and would be deleted with it`;
  const remedy = 'Start it with "- id:" at the margin, or reword it.';
  return engulfsAt === null ? null : refuse(`${path}:${engulfsAt}: ${cause}. Nothing was written. ${remedy}`);
}

const backslashWarnings = (values: readonly string[]) =>
  values.some(troublesScript)
    ? ["lite-team's bbs.py alters backslashes, or stops at them, when it adds to the board. Prefer / in paths."]
    : [];

export function planInit(files: FreshFiles, folder: string): Plan {
  const path = boardPathAmong(folder, files.list(folder));
  if (files.text(path)?.trim()) return { summary: `${path} exists already, and was left as it is`, edits: [] };
  return { summary: `Created ${path}`, edits: [{ op: 'write', path, text: EMPTY_BOARD }], data: { path } };
}

/** One more than the day's highest number. What a reply answers counts too, so that it never takes that id. */
function nextId(date: string, used: readonly (string | undefined)[]): string {
  const prefix = `m-${date.replaceAll('-', '')}-`;
  const pattern = new RegExp(`${prefix}(\\d{1,15})`, 'gi');
  const numbers = [...used.join(' ').matchAll(pattern)].map((match) => Number(match[1]));
  return prefix + String(numbers.reduce((a, b) => Math.max(a, b), 0) + 1).padStart(2, '0');
}

/** `reserved` are ids that have left the board while someone still waits on them. */
export function planPost(board: FreshBoard, draft: Draft, reserved: readonly string[] = []): Plan {
  const { postings } = board;
  const { from, to, type, summary, whole } = draft;
  const answers = draft.fields.reply_to;
  const original = postings.find(({ id }) => id === answers);
  if (!original && postings.length >= MOST.messages) return refuse(fullBoard(postings));
  const refusal = original && engulfRefusal(board, original);
  if (refusal) return refusal;

  const used = postings.flatMap(({ id, fields }) => [id, fields.reply_to]);
  const id = nextId(draft.date, [...used, answers, ...reserved]);
  const fields = { ...draft.fields };
  const edits: Edit[] = [];
  if (whole !== null) {
    let name = `${id}.md`;
    for (let count = 2; board.names.includes(name); count++) name = `${id}-${count}.md`;
    fields.detail = `${BOARD_FOLDER}/${name}`;
    edits.push({ op: 'write', path: join(board.folder, name), text: `${whole}\n` });
  }
  const optional = OPTIONAL_FIELDS.flatMap((key) => (fields[key] ? [[key, fields[key]] as const] : []));
  const entry = renderEntry([...Object.entries({ id, from, to, type, summary }), ...optional]);
  edits.push(write(board, editBlock(board.text, board.messageBlock, original ? [original] : [], entry)));

  const warnings = backslashWarnings([from, to, type, summary, ...Object.values(fields)]);
  if (answers && !original) warnings.push(`${answers} is not on the board, so nothing was replaced.`);
  const done = original ? `Answered ${original.id} from ${original.from} with ${id}` : `Posted ${id} to ${to}`;
  return {
    summary: whole === null ? done : `${done}; the whole text is in ${fields.detail}`,
    subject: id,
    data: { message: { id, from, to, type, summary, fields } },
    edits,
    warnings,
  };
}

export function planHandled(board: FreshBoard, posting: Posting): Plan {
  const refusal = engulfRefusal(board, posting);
  if (refusal) return refusal;
  return {
    summary: `Deleted ${posting.id} from ${posting.from} as handled`,
    subject: posting.id,
    edits: [write(board, editBlock(board.text, board.messageBlock, [posting]))],
  };
}

export function planClear(board: FreshBoard, seen: string | undefined): Plan {
  if (seen !== undefined && seen !== sealOf(board.postings)) {
    return refuse('The board changed while you were deciding. Nothing was written; look again.');
  }
  const summary = `Cleared ${plural(board.postings.length, 'message')} from the board`;
  return { summary, edits: [write(board, withoutMessages(board))], data: { cleared: board.postings.length } };
}

/** Of the `topics` that are there now, only those that the confirmation listed are deleted. */
export function planArchive(board: FreshBoard, topics: readonly string[], inputs: Inputs, now: number): Plan {
  const summary = oneLine(textInput(inputs, 'summary') ?? '');
  if (summary === '') return misuse('The summary field has no text in it.');
  const refusal = secretRefusal('summary', summary) ?? lengthRefusal('summary', summary, MOST.historySummary);
  if (refusal) return refusal;
  const date = dateOf(inputs, now);
  if (typeof date !== 'string') return date;
  if (board.postings.length > 0) return refuse(notEmpty(board.postings));

  // Agents that archive by hand put the newest entry at either end, so the dates decide.
  const byAge = board.history.toSorted((a, b) => a.date.localeCompare(b.date, 'en', { numeric: true }));
  const oldest = new Set(byAge.slice(0, Math.max(0, byAge.length - (MOST.history - 1))));
  const gone = board.history.filter((past) => oldest.has(past));
  const listed = inputs['keep-details'] === true ? [] : listInput(inputs, 'topics');
  const deleted = topics.filter((name) => listed.includes(name));
  return {
    summary: `Archived "${summary}"${deleted.length > 0 ? `; deleted ${listSome(deleted)}` : ''}`,
    data: { deleted: deleted.map((name) => `${BOARD_FOLDER}/${name}`) },
    warnings: backslashWarnings([summary]),
    edits: [
      write(board, withHistory(board, gone, renderEntry(Object.entries({ date, summary })))),
      ...deleted.map((name): Edit => ({ op: 'remove', path: join(board.folder, name) })),
    ],
  };
}
