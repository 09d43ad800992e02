/**
 * OpenCode's screens and records. A dialog is a panel with a bar at its left, in the place of the input box. Only colour
 * shows what is selected, and Enter takes that, so a panel whose colours are not understood gets no keys.
 */
import { isAbsolute, join } from 'node:path';
import { tryStat } from '../../../files/try-stat.ts';
import { textOf } from '../../../model/json-value.ts';
import { SECOND } from '../../../model/time.ts';
import {
  detailsOf,
  fieldsOf,
  otherUse,
  questionsUse,
  recordsIn,
  replaceUse,
  type ToolInput,
  type ToolUse,
  writeUse,
} from '../../shared/requests/tool-use.ts';
import type { Context } from '../../system.ts';
import {
  answerRow,
  commandSummary,
  type Dialog,
  type DialogRow,
  menuDialog,
  questionDialog,
  reviewDialog,
} from '../screen/dialog.ts';
import { blockText, joinWrapped, leftOf } from '../screen/lines.ts';
import type { Screen } from '../screen/screen.ts';
import type { TurnEnd } from '../screen/transcript.ts';
import {
  type AgentToFind,
  countOf,
  type FoundTranscript,
  foldersUpFrom,
  pathsIn,
  type TranscriptEvent,
} from '../transcripts/format.ts';
import { readArguments } from './arguments.ts';
import type { AgentProgram, PromptBox } from './program.ts';

const BAR = /^ *┃/;
const OWN_ANSWER = 'Type your own answer';
/** A permission's panel grows to this height, and then cuts its text with no sign of that. */
const TALLEST_PANEL = 15;
const PERMISSION_HINTS = /^(ctrl\+f|⇆|enter )/;
/** The title of a window that lies over the screen and has the keyboard, such as the list of commands. */
const OVERLAY = /\S {4,}esc( {2}|$)/;

/** In a wide pane a sidebar lies to the right of everything else. */
function withoutSidebar({ lines }: Screen): string[] {
  const edge = lines.at(-1)?.search(/ {2}• OpenCode \S+$/) ?? -1;
  const kept = lines.map((line) => (edge > 0 ? leftOf(line, edge) : line));
  return kept.slice(0, kept.findLastIndex(Boolean) + 1);
}

/** The lines with a bar that end before line `end`, without it. `top` is the first one's number. */
function panelBefore(lines: readonly string[], end: number) {
  const top = lines.slice(0, end).findLastIndex((line) => !BAR.test(line)) + 1;
  return { top, inside: lines.slice(top, end).map((line) => line.replace(/^ *┃ {0,2}/, '')) };
}

/** A selected button or tab is filled with the colour of its panel's bar. */
function isLit(screen: Screen, line: number, label: string): boolean {
  const bar = screen.paintOf(line, '┃')?.colour;
  return Boolean(bar) && screen.paintOf(line, label)?.background === bar;
}

function findDialog(screen: Screen): Dialog | null {
  const lines = withoutSidebar(screen);
  const { top, inside } = panelBefore(lines, lines.length);
  const isQuestion = /\besc dismiss$/.test(inside.findLast(Boolean) ?? '');
  const dialog = isQuestion ? readQuestion(screen, top, inside) : readPermission(screen, top, inside);
  const isCovered = lines.some((line) => OVERLAY.test(line));
  return dialog && isCovered ? { ...dialog, blocked: 'another of its windows has the keyboard' } : dialog;
}

/** Escape rejects, whatever is selected, so a denial never rests on a colour. */
const BUTTONS: Record<string, Pick<DialogRow, 'label' | 'effect' | 'keys'>[]> = {
  '△ Permission required': [
    { label: 'Allow once', effect: 'allow' },
    { label: 'Allow always', effect: 'widen' },
    { label: 'Reject', effect: 'deny', keys: '\x1b' },
  ],
  '△ Always allow': [
    { label: 'Confirm', effect: 'widen' },
    { label: 'Cancel', effect: 'other', keys: '\x1b' },
  ],
};

function readPermission(screen: Screen, top: number, inside: readonly string[]): Dialog | null {
  const title = inside[1] ?? '';
  if (!title.startsWith('△ ')) return null;
  if (title === '△ Reject permission') return readRejection(inside.slice(2).filter(Boolean));
  const buttons = BUTTONS[title] ?? [];
  const at = inside.findLastIndex((line) => line !== '' && !PERMISSION_HINTS.test(line.trim()));
  const shown = (inside[at] ?? '').trim().split(/ {2,}/);
  const rows = buttons.map(
    (button): DialogRow => ({ ...button, number: null, role: 'choice', marked: isLit(screen, top + at, button.label) }),
  );
  const isUnderstood =
    buttons.every(({ label }, index) => shown[index] === label) &&
    (shown.length === buttons.length || PERMISSION_HINTS.test(shown[buttons.length] ?? '')) &&
    rows.filter(({ marked }) => marked).length === 1;
  const dialog = readSubject(title, inside.slice(2, at), inside.length >= TALLEST_PANEL || top <= 1, rows);
  return isUnderstood
    ? { ...dialog, isHorizontal: true }
    : { ...dialog, blocked: 'its screen does not show which button is selected' };
}

/** Rejecting a subagent's request opens this page, which has a field for a note beside or above its hints. */
function readRejection([text = '', ...under]: readonly string[]): Dialog {
  const typed = under.map((line) => line.replace(/(^| +)enter confirm {2}esc cancel$/, ''));
  const row = { label: 'Reject', effect: 'deny', number: null, role: 'choice', marked: true } as const;
  const subject = { type: 'other', summary: 'Reject permission', text } as const;
  const dialog = menuDialog('opencode-reject', subject, [{ ...row, keys: '\r', opensField: 'cursor' }]);
  return text === 'Tell OpenCode what to do differently' && typed.some((line, at) => line !== under[at])
    ? { ...dialog, field: joinWrapped(typed), confirmsDenial: true }
    : { ...dialog, blocked: 'its screen is not one that swarmtop knows' };
}

function readSubject(title: string, body: readonly string[], isFull: boolean, rows: DialogRow[]): Dialog {
  const heading = joinWrapped(body.slice(0, body.indexOf('')));
  const content = body.slice(body.indexOf('') + 1);
  const text = blockText(content);
  if (heading === '# Shell command' && text.startsWith('$ ')) {
    const command = text.slice(2);
    const subject = { type: 'command', summary: commandSummary(command), text: command, partial: isFull } as const;
    const excerpt = { type: subject.type, parts: [command], isWhole: !isFull };
    return { ...menuDialog('opencode-command', subject, rows), excerpt };
  }
  if (heading.startsWith('→ Edit ')) {
    // An edit's panel always has its full height, and no line of a diff is blank.
    const partial = text === '' || content.slice(-3).some(Boolean);
    const summary = heading.slice(2);
    const added = content.flatMap((line) => /(?:^| {2})\s*\d+ \+ (.*)/.exec(line)?.[1] ?? []);
    const excerpt = { type: 'edit' as const, parts: [summary.split(/[ /]/).at(-1) ?? '', ...added] };
    return {
      ...menuDialog('opencode-edit', { type: 'edit', summary, text: `${summary}\n\n${text}`, partial }, rows),
      excerpt,
    };
  }
  const summary = heading.replace(/^\S /, '') || title.slice(2);
  return menuDialog('opencode-menu', { type: 'other', summary, text: blockText(body), partial: isFull }, rows);
}

function readQuestion(screen: Screen, top: number, inside: readonly string[]): Dialog | null {
  const hints = inside.findLastIndex(Boolean);
  const tabs = inside[hints]?.startsWith('⇆ tab') ? (inside[1] ?? '').trim().split(/ {3}/) : [];
  const start = tabs.length > 0 ? 2 : 0;
  const formId = tabs.join('\n');
  const page = tabs.findIndex((tab) => isLit(screen, top + 1, ` ${tab} `));
  if (tabs.length > 0 && (tabs.at(-1) !== 'Confirm' || page === -1)) return null;
  if (page !== -1 && page === tabs.length - 1) {
    const body = inside.slice(start, hints);
    const row = { number: null, marked: false, role: 'choice', effect: 'other' } as const;
    const rows = [{ ...row, label: 'Submit answers', keys: '\r' }];
    const open = body.filter((line) => line.endsWith('(not answered)')).length;
    return reviewDialog('opencode-review', blockText(body), rows, { id: formId, open });
  }
  // The choices are the last paragraph, so a list in the question is not taken for them.
  const first = inside.slice(0, hints - 1).lastIndexOf('') + 1;
  const starts = inside.flatMap((line, at) => (at >= first && /^\d+\. /.test(line) ? at : []));
  const rows = starts.map((line, index) => {
    const [, number = '', text = ''] = /^(\d+)\. (.*)/.exec(inside[line] ?? '') ?? [];
    const behind = (part: string) => screen.paintOf(top + line, part)?.background;
    const below = inside.slice(line + 1, starts[index + 1] ?? hints);
    return answerRow({ number: Number(number), text, below, marked: behind(`${number}.`) !== behind('┃'), line });
  });
  const own = rows.at(-1);
  if (own?.label !== OWN_ANSWER || starts[0] !== first || rows.some(({ number }, at) => number !== at + 1)) return null;
  Object.assign(own, { role: 'field', opensField: 'enter' });
  const text = joinWrapped(inside.slice(start, first)).replace(/ \(select all that apply\)$/, '');
  const freeText = own.ticked === undefined;
  const later = tabs.slice(page + 1, -1);
  return {
    ...questionDialog('opencode-question', { text, rows, later, formId, freeText, partial: top === 0 }),
    field: own.description?.replace(OWN_ANSWER, '') ?? null,
    checkBoxes: { submit: '\t' },
  };
}

function findPromptBox(screen: Screen): PromptBox | null {
  const lines = withoutSidebar(screen);
  const bottom = lines.findLastIndex((line) => /^ *╹▀▀▀/.test(line));
  const { top, inside } = panelBefore(lines, Math.max(bottom, 0));
  const status = lines.slice(bottom + 1);
  if (inside.length < 4 || status.some((line) => /^\S/.test(line) || BAR.test(line))) return null;
  const isShell = /^Shell\b/.test(inside.at(-1) ?? '');
  const text = joinWrapped(inside.slice(0, -1)).replace(/^Ask anything(…|\.\.\.) ".*"$/, '');
  return {
    state: text === '' && !isShell ? 'empty' : 'typed',
    isShell,
    elsewhere: lines.some((line) => OVERLAY.test(line)) ? 'is under another of its windows' : undefined,
    text,
    above: lines.slice(0, top),
    status,
    end: turnEndIn(screen, lines.slice(0, top)),
  };
}

/** A turn ends in a line with its mode and its model, and with its duration if it went well. */
function turnEndIn(screen: Screen, above: readonly string[]): TurnEnd {
  const last = above.findLastIndex(Boolean);
  const before = above.slice(0, last);
  if (!/^ {5}▣ (?!.* · interrupted$)/.test(above[last] ?? '')) return { is: 'nothing' };
  if (/ · [\d.]+m?[smh]( \d+[sm])?$/.test(above[last] ?? '')) {
    const text = blockText(before.slice(before.findLastIndex((line) => /^ {0,4}\S|^ {5}[▣$←→✱] /.test(line)) + 1));
    return text === '' ? { is: 'nothing' } : { is: 'reply', text };
  }
  // A prompt's bar has the colour of the mode, and that of a tool's output is not seen.
  const { top, inside } = panelBefore(before, before.findLastIndex(Boolean) + 1);
  const bar = screen.paintOf(top, '┃')?.colour;
  const isError = bar !== screen.paintOf(last, '▣')?.colour && bar !== screen.paintOf(last, '▣')?.background;
  const text = joinWrapped(inside);
  return isError && /^[^$#←→]/.test(text) ? { is: 'error', text } : { is: 'nothing' };
}

/** A config lists plugins from npm. A folder of configs may also hold plugins, and tools that replace the built-in ones. */
function pluginFiles({ folder }: AgentToFind, { env, home }: Context): string[] {
  const projects = foldersUpFrom(folder);
  const folders = [
    ...[...projects, home].map((at) => join(at, '.opencode')),
    join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode'),
    ...['/etc/opencode', '/Library/Application Support/opencode', env.OPENCODE_CONFIG_DIR].flatMap((at) => at || []),
  ];
  return [
    ...[...projects, ...folders].flatMap((at) => [join(at, 'opencode.json'), join(at, 'opencode.jsonc')]),
    ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
    ...folders.flatMap((at) => [
      join(at, 'config.json'),
      ...['plugin', 'plugins', 'tool', 'tools'].flatMap((name) => pathsIn(join(at, name))),
    ]),
  ];
}

const MOST_MESSAGES = 100;
const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** It names only the tables of conversations, and leaves out what tools have printed. The same file holds credentials. */
const queryFor = (sessions: string) => `
  select json_object('id', s.id, 'parent', s.parent_id, 'title', s.title, 'version', s.version, 'began', s.time_created,
    'input', s.tokens_input + s.tokens_cache_read + s.tokens_cache_write, 'output', s.tokens_output + s.tokens_reasoning,
    'messages', (select json_group_array(json_object('id', m.id, 'info', json_remove(m.data, '$.summary', '$.error.data'),
      'parts', (select json_group_array(json_remove(p.data, '$.state.output', '$.state.metadata', '$.state.attachments'))
        from (select data from part where message_id = m.id and json_extract(data, '$.type') in ('text', 'tool') order by id) p)))
      from (select id, data from message where session_id = s.id order by time_created desc, id desc limit ${MOST_MESSAGES}) m))
  from session s where ${sessions} order by s.time_updated desc limit 20;`;

/** The last answer to each query, while the database is unchanged. */
const answers = new Map<string, { version: string; sessions: ToolInput[] }>();

/** OpenCode keeps its conversations in SQLite, which Node 20 cannot read. Without `sqlite3`, the screen alone serves. */
async function findSessions(agent: AgentToFind, { env, home, run }: Context): Promise<FoundTranscript[]> {
  const data = isAbsolute(env.XDG_DATA_HOME ?? '') ? `${env.XDG_DATA_HOME}` : join(home, '.local/share');
  const database = join(data, 'opencode', 'opencode.db');
  const since = await agent.startedAt();
  if (!tryStat(database) || (since === null && !agent.session)) return [];
  const words = agent.processes.flatMap(({ argv }) => argv);
  const named = agent.session ?? words.flatMap((word) => /^(?:--session=)?(ses_\w+)$/.exec(word)?.[1] ?? [])[0] ?? '';
  const recent = `s.directory = ${quoted(agent.folder)} and s.time_updated >= ${Math.floor(since ?? 0)}`;
  const query = queryFor(`s.id = ${quoted(named)}${agent.session ? '' : ` or (${recent})`}`);
  const version = [database, `${database}-wal`].map((path) => `${path} ${tryStat(path)?.mtimeMs}`).join();
  let known = answers.get(query);
  if (known?.version !== version) {
    const flags = ['-readonly', '-batch', '-init', '/dev/null', '-cmd', '.timeout 500'];
    const { code, stdout } = await run('sqlite3', [...flags, database, query], { timeoutMs: 3 * SECOND });
    if (code !== 0) return [];
    known = { version, sessions: rowsIn(stdout) };
    if (answers.size > 1000) answers.clear();
    answers.set(query, known);
  }
  return known.sessions.map((row) => ({
    path: `${database}#${row.id}`,
    session: String(row.id),
    owner: row.parent ? 'subagent' : 'nearby',
    startedAt: countOf(row.began),
    isNamed: row.id === named,
    row,
  }));
}

function rowsIn(output: string): ToolInput[] {
  try {
    return recordsIn(JSON.parse(`[${output.trim().split('\n').join(',')}]`));
  } catch {
    return [];
  }
}

function readSession({ title, version, input, output, messages }: ToolInput): TranscriptEvent[] {
  const named = /^(New|Child) session - /.test(String(title)) ? null : textOf(title);
  return [
    ...recordsIn(messages).toReversed().flatMap(readMessage),
    { is: 'facts', title: named, version: textOf(version), input: countOf(input), output: countOf(output) },
  ];
}

function readMessage({ id: messageId, info, parts }: ToolInput): TranscriptEvent[] {
  const { role, time, tokens, modelID, finish, error } = fieldsOf(info);
  const [id, at] = [String(messageId), countOf(fieldsOf(time).completed ?? fieldsOf(time).created)];
  const texts = recordsIn(parts).flatMap(
    (part) => (part.type === 'text' && !part.synthetic && textOf(part.text)) || [],
  );
  const text = texts.join('\n\n').trim();
  if (role === 'user') return text ? [{ is: 'prompt', id, text, at }] : [];
  const calls = recordsIn(parts).filter(({ type }) => type === 'tool');
  const context = countOf(fieldsOf(tokens).total);
  const isFinal = finish === 'stop' && calls.length === 0;
  const isRefused = calls.some(({ state }) => /^The user (rejected|dismissed)/.test(String(fieldsOf(state).error)));
  return [
    { is: 'facts', model: textOf(modelID) },
    ...(context > 0 ? [{ is: 'usage', id, input: 0, output: 0, context } as const] : []),
    ...(text ? [{ is: 'words', id, text, at, isFinal } as const] : []),
    ...calls.flatMap(readCall),
    ...(isFinal || error || isRefused ? [{ is: 'end', at, isInterrupted: !isFinal } as const] : []),
  ];
}

function readCall({ callID, tool, state }: ToolInput): TranscriptEvent[] {
  const { status, input, error } = fieldsOf(state);
  const id = String(callID);
  const call: TranscriptEvent = { is: 'call', id, use: useOf(String(tool), fieldsOf(input)) };
  if (status === 'completed') return [call, { is: 'result', id, outcome: 'done' }];
  if (status !== 'error') return [call];
  return [call, { is: 'result', id, outcome: /^The user /.test(String(error)) ? 'denied' : 'failed' }];
}

function useOf(name: string, input: ToolInput): ToolUse {
  const { command, workdir, description, ...others } = input;
  if (name === 'bash' && typeof command === 'string') {
    const details = detailsOf({ Description: description, ...others });
    return { type: 'command', command, folder: textOf(workdir) ?? undefined, details };
  }
  const { filePath: file_path, content, oldString, newString, replaceAll, questions } = input;
  const use =
    (name === 'write' && writeUse({ file_path, content })) ||
    (name === 'edit' &&
      replaceUse({ file_path, old_string: oldString, new_string: newString, replace_all: replaceAll })) ||
    (name === 'question' &&
      questionsUse({ questions: recordsIn(questions).map((each) => ({ ...each, multiSelect: each.multiple })) }));
  return use || otherUse(name, input);
}

export const opencode: AgentProgram = {
  name: 'opencode',
  commands: ['opencode', '.opencode'],
  about: { title: 'OpenCode', package: 'opencode-ai', proved: '1.19.5', variables: ['OPENCODE_PID'] },
  readArguments(args) {
    const { subcommand } = readArguments(args, [
      'model,m',
      'session,s',
      'prompt',
      'agent',
      'port',
      'hostname',
      'log-level',
    ]);
    const isNoAgent =
      /^(acp|agent|auth|completion|db|debug|export|github|import|mcp|models|plug(in)?|providers|serve|session|stats|uninstall|upgrade|web)$/.test(
        subcommand,
      );
    return { isNoAgent, isOneShot: subcommand === 'run' };
  },
  choose: 'digit',
  settleMs: 200,
  // It sets a session up before it shows the first prompt as taken.
  patienceMs: 20 * SECOND,
  launch: {
    prompt: (text) => [`--prompt=${text}`],
    resume: (id) => ['--session', id],
    resumeLatest: ['--continue'],
    keeps: ['-m, --model <name>', '--agent <name>', '--pure'],
    resumed: /^ {5}▣ /m,
  },
  transcript: {
    find: findSessions,
    read: readSession,
    hooks: { event: /"plugin"\s*:\s*\[\s*[^\s\]]/, files: pluginFiles },
    title: /^OC \| (?!New session - )(.+)/,
    needs: 'sqlite3',
  },
  screens: {
    from: 'layout',
    findDialog,
    findPromptBox,
    working: /esc (again to )?interrupt|\[retrying /,
    retrying: /(?<reason>\w.*) \[retrying (in (?<wait>[\dhms ]+))?attempt #(?<attempt>\d+)/,
    interruptAgain: /again to interrupt/,
    // Enter is its only key for a prompt, and would allow a request that opened just then.
    queueKey: null,
  },
};
