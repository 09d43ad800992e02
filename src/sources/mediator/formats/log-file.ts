/** `log.md` is free-form. Our own lines have a fixed shape, so that a note in one is never taken for an event. */
import { oneLine, shorten } from '../../../model/text.ts';
import { localTime, parseTime } from '../../../model/time.ts';
import { parseWrittenTime, type WrittenTime } from '../../../model/time-zones.ts';

export interface LogEvent {
  action: string;
  subject?: string;
  fields?: Record<string, string | number | null | undefined>;
  note?: string;
}

type PastDecision = { action: string; from: string | null };

export interface Log {
  /** By task: what its latest failure said, and how many of our changes to the task have followed it. */
  failures: Map<string, { error: string; changesSince: number }>;
  /** The tasks that were last marked failed without an escalation, so that any stored one is about an older failure. */
  unescalated: Set<string>;
  /** By task: the owner's retries and swaps, oldest first, with the agent that had it. */
  decisions: Map<string, PastDecision[]>;
  /** By task: the undo that was our last change to it, with the status that it restored and the time of that status. */
  restored: Map<string, { at: WrittenTime; status: string; since: number }>;
  /** The latest accept or reject. */
  verdict: Verdict | null;
  /** The revision of the result that the owner last gave a verdict on, for the scheduler to act on. */
  judgedResult: string | null;
  /** Whether the latest verdict on a result of `swarmtop run` was to accept it, and no run has begun since. */
  isRunAccepted: boolean;
  /** The last abort: its report's name, and the tasks that have been changed or have failed since. */
  abort: { report: string; changed: Set<string> } | null;
  /** The time of the scheduler's first line. */
  firstTime: WrittenTime | null;
  /** The time of the latest line about a result, unless a verdict has followed it. */
  resultAt: WrittenTime | null;
  /** The time of the last line, if the scheduler wrote it. Beside the file's own time, it shows the scheduler's zone. */
  lastTime: WrittenTime | null;
  /** The time of the first line that was read, if the log has earlier lines that were not. */
  cutAt: WrittenTime | null;
}

export interface Verdict {
  /** Its line in the text that was parsed, from 1. */
  line: number;
  at: WrittenTime | null;
  /** When the result that it is about was logged. */
  resultAt: WrittenTime | null;
  /** A newer result has been logged since. */
  isSuperseded: boolean;
}

const word = (text: string) => (/^[\p{L}\p{N}_./-]+$/u.test(text) ? text : JSON.stringify(oneLine(text)));

/** An event is one line, so a note's own line breaks are written as this, and read back. */
const LINE_BREAK = ' ↵ ';
const noteLine = (note: string) => note.split('\n').map(oneLine).filter(Boolean).join(LINE_BREAK);

export function logLine(now: number, actor: string, { action, subject, fields, note }: LogEvent): string {
  const pairs = Object.entries({ ...fields, by: actor }).flatMap(([key, value]) =>
    value === null || value === undefined ? [] : `${key}=${word(String(value))}`,
  );
  const head = [action, ...(subject === undefined ? [] : [word(subject)]), ...pairs].join(' ');
  return `- ${localTime(now)} ${head}${note ? `: ${noteLine(note)}` : ''}\n`;
}

const WORD = String.raw`[^\s:="]+|"(?:[^"\\]|\\.)*"`;
const OWN_LINE = new RegExp(
  String.raw`^(\w+)(?: (${WORD}))?(?: from=(${WORD}))?((?: \w+=(?:${WORD})){0,4}) by=(?:${WORD})(?:: (.*))?$`,
);
const TIME =
  /^[-*|\s[]*(\d{4}[-/]\d\d?[-/]\d\d?(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?)?[\]|:\s]*/;
const FAILURE = /(?<![\w-])(?:fail(?:ed|ure|s)?|error|escalat\w+|time[d ]{0,2}out)(?![\w-])|失败|超时|❌/i;
const VERDICT = /(?<![\w-])(?:accept(?:ed)?|appl(?:y|ied)|reject(?:ed)?)(?![\w-])|已接受|已拒绝/i;
const UNDECIDED = /wait|pending|review|\bnot\b|accept\W+(?:or\W+)?reject|[等待未]/i;
const NEW_RESULT = /merger|candidate/i;
const unquoted = (text: string) => (text[0] === '"' ? text.slice(1, -1).replace(/\\(.)/g, '$1') : text);

export function parseLog({ text, start }: { text: string; start: number }): Log {
  const log: Log = {
    failures: new Map(),
    unescalated: new Set(),
    decisions: new Map(),
    restored: new Map(),
    verdict: null,
    judgedResult: null,
    isRunAccepted: false,
    abort: null,
    firstTime: null,
    resultAt: null,
    lastTime: null,
    cutAt: null,
  };
  const lines = text.replaceAll('\u00a0', ' ').split('\n');
  let lastTime: string | undefined;
  for (const [index, line] of lines.entries()) {
    const [lead = '', time] = TIME.exec(line) ?? [];
    const event = line.slice(lead.length).trim();
    if (start > 0) log.cutAt ??= parseWrittenTime(time);
    const ours = OWN_LINE.exec(event);
    if (ours && noteOwnLine(log, ours, time)) lastTime = undefined;
    else {
      noteSchedulerLine(log, event, time, lines, index);
      lastTime = time ?? lastTime;
      log.firstTime ??= parseWrittenTime(time);
    }
  }
  log.lastTime = parseWrittenTime(lastTime);
  return log;
}

function noteSchedulerLine(log: Log, event: string, time: string | undefined, lines: string[], index: number): void {
  const colon = event.search(/: |：/);
  const head = colon === -1 ? event : event.slice(0, colon);
  const failed = FAILURE.test(head);
  if (!failed && VERDICT.test(head) && !UNDECIDED.test(head)) {
    // An accept is often followed by a line for its apply, which is about the same result.
    const resultAt = log.resultAt ?? log.verdict?.resultAt ?? null;
    log.verdict = { line: index + 1, at: parseWrittenTime(time), resultAt, isSuperseded: false };
    log.resultAt = null;
  } else if (NEW_RESULT.test(head)) {
    if (log.verdict) log.verdict.isSuperseded = true;
    log.resultAt = parseWrittenTime(time);
  } else if (failed || FAILURE.test(event)) {
    const detail = colon === -1 ? event : event.slice(colon + 1).trim();
    noteFailure(log, head, [detail, ...continuationOf(lines, index)].join('\n'));
  }
}

const MOST_ERROR_LINES = 40;

/** The indented lines below an event that are no events themselves, such as a stack trace. */
function continuationOf(lines: readonly string[], index: number): string[] {
  const below = lines.slice(index + 1, index + MOST_ERROR_LINES);
  const end = below.findIndex((line) => !/^[ \t]+\S/.test(line) || TIME.exec(line)?.[1] !== undefined);
  return (end === -1 ? below : below.slice(0, end)).map((line) => line.trimEnd());
}

const OWN_ACTIONS =
  /^(?:add|claim|done|failed|escalate|retry|swap_agent|skip|user_takeover|reopen|mode|abort|undo|edit|run|check|attempt|requeue|result|run_verdict|owner_verdict)$/;

function noteOwnLine(
  log: Log,
  [, action = '', subject = '', from, pairs = '', note]: RegExpExecArray,
  time?: string,
): boolean {
  if (!OWN_ACTIONS.test(action)) return false;
  const id = unquoted(subject);
  if (action === 'owner_verdict') log.judgedResult = /result=(\S+)/.exec(pairs)?.[1] ?? null;
  if (action === 'run' || action === 'run_verdict') log.isRunAccepted = id === 'accept';
  if (action === 'abort') log.abort = { report: note?.split('/').at(-1) ?? '', changed: new Set() };
  else log.abort?.changed.add(id);
  noteOwnFailure(log, id, action, note);
  log.decisions.set(id, decisionsAfter(log.decisions.get(id) ?? [], action, from, note));
  log.restored.delete(id);
  if (action === 'undo') noteRestored(log, id, pairs, parseWrittenTime(time));
  return true;
}

function noteOwnFailure(log: Log, id: string, action: string, note: string | undefined): void {
  if (action === 'failed') log.unescalated.add(id);
  if (action === 'escalate') log.unescalated.delete(id);
  const failure = log.failures.get(id);
  if (note && (action === 'failed' || action === 'escalate'))
    log.failures.set(id, { error: note.replaceAll(LINE_BREAK, '\n'), changesSince: 0 });
  else if (failure && action !== 'escalate' && action !== 'edit' && !(action === 'undo' && note === 'edit-task'))
    failure.changesSince += action === 'undo' ? -1 : 1;
}

function decisionsAfter(before: PastDecision[], action: string, from?: string, note?: string): PastDecision[] {
  if (action === 'retry' || action === 'swap_agent') return [...before, { action, from: from ? unquoted(from) : null }];
  if (action === 'undo' && (note === 'retry' || note === 'swap')) return before.slice(0, -1);
  return action === 'add' ? [] : before;
}

function noteRestored(log: Log, id: string, pairs: string, at: WrittenTime | null): void {
  const [, status, written] = /^ status=(\w+) since="([^"]+)"$/.exec(pairs) ?? [];
  const since = parseTime(written);
  if (status && since !== null && at !== null) log.restored.set(id, { at, status, since });
}

/** Records a failure for each word before the colon, since any may be a task's id. Ids after it are only mentioned. */
function noteFailure(log: Log, head: string, detail: string): void {
  // The Unicode pattern is slow to compile, so it is used only for text that is not ASCII.
  const wordsOf = (text: string) =>
    text.replace(/\btask(?:_id)?=/g, '').match(/^[ -~]*$/.test(text) ? /[\w=-]+/g : /[\p{L}\p{N}_=-]+/gu) ?? [];
  const named = wordsOf(head).filter((each) => !FAILURE.test(each));
  const error = shorten(detail, 2000);
  for (const name of named.length > 0 ? named : wordsOf(detail).slice(0, 1)) {
    log.failures.set(name, { error, changesSince: 0 });
    log.abort?.changed.add(name);
  }
}
