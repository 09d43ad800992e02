/** Parses the board, keeping the place of everything so that an edit can leave the rest alone. */
import { ParseError } from '../../../model/errors.ts';
import { LIMITS } from '../../../model/limits.ts';
import { lineAt } from '../../../model/text.ts';
import { roleOf } from '../roles.ts';
import { BOARD_LIMITS, CORE_FIELDS, OPTIONAL_FIELDS } from '../rules.ts';
import { type Entry, type EntryKeys, parseEntries, type Span } from './entries.ts';
import { withoutColours } from './lines.ts';

export interface MessageContent {
  from: string;
  to: string;
  type: string;
  summary: string;
  fields: Record<string, string>;
}

/** A message as it stands on the board, with its place in the text. */
export interface BoardMessage extends MessageContent, Span {
  id: string;
  line: number;
  /** The line from which its text reads like another message, which deleting this one would take along. */
  nestedMessageLine: number | null;
}

type HistoryEntry = Span & { date: string; summary: string };

interface BoardProblem {
  line: number;
  message: string;
  remedy: string;
}

export interface Board {
  text: string;
  /** Between the tags. */
  messageBlock: Span;
  historyBlock: Span | null;
  postings: BoardMessage[];
  history: HistoryEntry[];
  flaws: BoardProblem[];
}

const MESSAGE: EntryKeys = { first: 'id', core: CORE_FIELDS, optional: OPTIONAL_FIELDS };
const HISTORY: EntryKeys = { first: 'date', core: ['date', 'summary'], optional: [] };
const MESSAGE_START = /^(?:[ \t]*-[ \t]*id *[:：]|[^\na-z]{0,16}id[^\w\n]{1,8}m-\d)/im;
const UNFINISHED = 'An agent may still be saving it; if not, put the tag back by hand.';

export function parseBoard(text: string): Board {
  const bareReturn = text.search(/\r[ \t]*(?:- *id|from|to|type|summary) *[:：]/i);
  if (bareReturn !== -1) {
    throw new ParseError(lineAt(text, bareReturn), 'its lines end in a lone CR', 'Save it with LF or CRLF line ends.');
  }
  const flaws: BoardProblem[] = [];
  const messageBlock = findBlock(text, 'message', flaws);
  if (!messageBlock) throw new ParseError(1, 'the board has no <message> block', UNFINISHED);
  const historyBlock = findBlock(blanked(text, messageBlock), 'history', flaws);
  const entriesOf = (block: Span | null, shape: EntryKeys) => {
    if (!block) return [];
    const { entries, strays } = parseEntries(text, block, lineAt(text, block.start), shape);
    const remedy = `An entry starts with "- ${shape.first}:".`;
    if (strays[0] !== undefined) flaws.push({ line: strays[0], message: 'this text belongs to no entry', remedy });
    for (const entry of entries) if (flaws.length < LIMITS.entries) flaws.push(...formFlaws(entry, remedy));
    return entries;
  };
  const taken = new Map<string, number>();
  const postings = entriesOf(messageBlock, MESSAGE).map((entry) => postingOf(entry, taken, flaws));
  const history = entriesOf(historyBlock, HISTORY).map(({ start, end, values }) => {
    return { start, end, date: values.get('date') ?? '', summary: values.get('summary') ?? '' };
  });
  const outside = blanked(text, messageBlock).search(MESSAGE_START);
  if (outside !== -1) {
    const message = 'this message is outside the <message> block, so no role reads it';
    flaws.push({ line: lineAt(text, outside), message, remedy: 'Move it inside the block.' });
  }
  return { text, messageBlock, historyBlock, postings, history, flaws };
}

function formFlaws({ line, isRegular, ambiguousLines }: Entry, remedy: string): BoardProblem[] {
  const flaws = ambiguousLines.map(({ line, within, repeats }) => ({
    line,
    message: `this ${repeats ? `second "${repeats}"` : 'line'} is read as part of the "${within}" above it`,
    remedy: `${remedy} If it is only text, reword it or move it to the summary's line.`,
  }));
  const message = "this entry starts in an unusual way, so lite-team's bbs.py does not count it";
  return isRegular ? flaws : [{ line, message, remedy }, ...flaws];
}

const blanked = (text: string, { start, end }: Span) =>
  text.slice(0, start) + text.slice(start, end).replace(/[^\n]+/g, (run) => ' '.repeat(run.length)) + text.slice(end);

/** A tag that starts its line wins over one that a sentence mentions. */
function findBlock(text: string, name: string, flaws: BoardProblem[]): Span | null {
  const find = (tag: string, from: number) => {
    const rest = text.slice(from);
    const anywhere = rest.search(new RegExp(tag, 'i'));
    const leading = new RegExp(`^[ \\t]*${tag}`, 'im').exec(rest);
    const at = leading ? leading.index + leading[0].length - tag.length : anywhere;
    if (at !== anywhere && tag.startsWith('</')) {
      const message = `lite-team's bbs.py takes this ${tag} for the end of the block`;
      flaws.push({ line: lineAt(text, from + anywhere), message, remedy: 'Reword the text.' });
    }
    return at === -1 ? null : from + at;
  };
  const open = find(`<${name}>`, 0);
  if (open === null) return null;
  const start = open + name.length + 2;
  const end = find(`</${name}>`, start);
  if (end === null) throw new ParseError(lineAt(text, open), `<${name}> is never closed by </${name}>`, UNFINISHED);
  return { start, end };
}

const unquoted = (value: string): string => value.replace(/^(["'`])(.*)\1$/, '$2');

function postingOf(
  { start, end, line, values, ambiguousLines }: Entry,
  taken: Map<string, number>,
  flaws: BoardProblem[],
): BoardMessage {
  const core = (key: string, missing = '?') => withoutColours(values.get(key) ?? '').trim() || missing;
  const written = unquoted(core('id', 'no-id'));
  const count = (taken.get(written) ?? 0) + 1;
  const id = count === 1 ? written : `${written}~${count}`;
  taken.set(written, count);

  const flag = (message: string, remedy: string) => flaws.push({ line, message, remedy });
  const missing = CORE_FIELDS.filter((key) => !values.get(key));
  if (missing.length > 0) flag(`${id} has no ${missing.join(', ')}`, 'Add what is missing, or delete the message.');
  if (count > 1 && values.get('id')) flag(`two messages have the id ${written}`, `This one goes by ${id}.`);
  const summary = values.get('summary') ?? '';
  if (summary.length > BOARD_LIMITS.summary && [...summary].length > BOARD_LIMITS.summary) {
    flag(`the summary of ${id} is over ${BOARD_LIMITS.summary} characters`, 'Longer text belongs in a detail file.');
  }
  const fields = Object.fromEntries([...values].filter(([key, value]) => value && !MESSAGE.core.includes(key)));
  if (fields.reply_to) fields.reply_to = unquoted(fields.reply_to);
  const [from, to] = [roleOf(core('from')), roleOf(core('to'))];
  const [first, second] = ambiguousLines.filter(({ repeats }) => repeats !== null);
  const nestedMessageLine = first && second ? first.line : null;
  return { start, end, line, nestedMessageLine, id, from, to, type: core('type'), summary, fields };
}
