/** Gemini CLI's screens and transcripts. A dialog is the last frame on the screen, and takes the place of the input box. */
import { basename, join } from 'node:path';
import { textOf } from '../../../model/json-value.ts';
import { parseTime } from '../../../model/time.ts';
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
  headline,
  menuDialog,
  permissionRow,
  questionDialog,
  requestTypeFromWords,
  reviewDialog,
} from '../screen/dialog.ts';
import { blockText, joinWrapped, unframe } from '../screen/lines.ts';
import { findDialogMenu, type Menu, numberButton } from '../screen/menu.ts';
import type { Screen } from '../screen/screen.ts';
import {
  type AgentToFind,
  addedLines,
  countOf,
  type Excerpt,
  type FoundTranscript,
  pathsIn,
  type TranscriptAdapter,
  type TranscriptEvent,
  textIn,
  transcriptsSince,
  wordsOf,
} from '../transcripts/format.ts';
import { startOf } from '../transcripts/transcript-file.ts';
import { readArguments } from './arguments.ts';
import type { AgentProgram, PromptBox } from './program.ts';

const OWN_ANSWER = 'Enter a custom value';
const HIDDEN_LINES = /^\.\.\. .*\bhidden\b/;
const SCROLL_ARROW = /^[▲▼]$/;
const PLAN_FEEDBACK = 'Type your feedback...';
const HINT_BELOW = /^\s*(press |ctrl\+|esc |enter )/i;
const MOST_STATUS_LINES = 3;

/** The line after the box's text, or -1. In vim mode the footer's first line is indented like that text. */
function boxEnd(lines: readonly string[]): number {
  const end = lines.findIndex((line, index) => index > 0 && !/^( {3}|$)/.test(line));
  return /^ \[(INSERT|NORMAL)\]/.test(lines[end] ?? '') ? lines.lastIndexOf('', end) : end;
}

const PLACEHOLDER = /^ [>*] {3}(Type your|Press '(Esc|i)' for \w+ mode)/;
/** The rule that opens the input area is this near the box, with the mode's lines and the box's own edge between. */
const MOST_LINES_TO_RULE = 6;

/** The box is a shaded band, a frame, or between two rules where there is no colour. The minimal view has the box alone. */
/** The first entry of the list under a command that is being typed. Each has a name, and says what it does. */
const completionIn = ([box = '', ...under]: readonly string[]) =>
  /^ . \//.test(box) ? /^ ([a-z][\w:-]*) {3,}\S/m.exec(under.slice(0, 2).join('\n'))?.[1] : undefined;

function findPromptBox(screen: Screen): PromptBox | null {
  const { lines } = screen;
  const first = lines.findLastIndex((line) => /^│? [>*!]( |$)/.test(line));
  const below = lines.slice(first).map((line) => (line.startsWith('│') ? ` ${unframe(line)}` : line));
  const rule = lines.findIndex(
    (line, index) => index < first && index >= first - MOST_LINES_TO_RULE && line.startsWith('───'),
  );
  const end = boxEnd(below);
  // Anything else at the left edge was printed after the program ended.
  const fits = rule === -1 ? /^( {3}|▀|$)/ : /^([ ▄▀╭╰─]|$)/;
  if (first === -1 || !below.slice(1).every((line) => fits.test(line))) return findSpokenBox(screen);
  const isEmpty = PLACEHOLDER.test(below[0] ?? '');
  const above = lines.slice(
    0,
    rule === -1 ? lines.findLastIndex((line, index) => index < first && /^[^▄]/.test(line)) + 1 : rule,
  );
  // The spinner and the hint about shortcuts share the lines just above.
  const gap = above.lastIndexOf('');
  const hasStatus = rule === -1 ? /press tab twice|\(esc to cancel/.test(above.at(-1) ?? '') : true;
  const transcriptEnd = hasStatus && above.length - gap <= MOST_STATUS_LINES ? gap : above.length;
  return {
    isShell: below[0]?.startsWith(' !') ?? false,
    completion: completionIn(below),
    state: isEmpty ? 'empty' : 'typed',
    text: isEmpty ? '' : joinWrapped(below.slice(0, end === -1 ? undefined : end)).slice(2),
    above: above.slice(0, transcriptEnd),
    status: above.slice(Math.max(transcriptEnd, 0)),
  };
}

/** In the layout for screen readers nothing has a frame or an indent, and this footer ends the conversation. */
const SPOKEN_FOOTER = /^(You are currently in screen reader|workspace \(\/directory\)$)/;

function findSpokenBox({ lines, title }: Screen): PromptBox | null {
  const footer = lines.findIndex((line) => SPOKEN_FOOTER.test(line));
  const first = lines.findLastIndex((line) => /^[>*!] {2}/.test(line));
  const text = joinWrapped(lines.slice(first)).slice(2);
  const isEmpty = /^[>*] {4}Type your/.test(lines[first] ?? '');
  // Only the title, which it clears as it ends, tells more lines of a draft from a shell's.
  if (footer === -1 || first < footer || (first < lines.length - 1 && (isEmpty || !/^[◇✦]/.test(title)))) return null;
  const asUsual = (line: string) => `  ${line}`.replace(/^ {2}User: /, ' >').replace(/^ {2}Model: /, '✦');
  return {
    isShell: lines[first]?.startsWith('!') ?? false,
    state: isEmpty ? 'empty' : 'typed',
    text: isEmpty ? '' : text,
    above: lines.slice(0, footer).map(asUsual),
    status: lines.slice(footer, first),
  };
}

/** A command's own lines can look like the start of this dialog, so its text is never known to be whole. */
function findSpokenDialog({ lines, title }: Screen): Dialog | null {
  const marked = lines.map((line) => (/^\(checked\) \d+\. /.test(line) ? line.replace('(checked)', '●') : `  ${line}`));
  const menu = title.startsWith('✋') && marked.some((line) => line.startsWith('●')) ? findDialogMenu(marked) : null;
  const question = lines[(menu?.top ?? 0) - 1] ?? '';
  if (!menu || !/^(Allow execution of|Apply this change)/.test(question)) return null;
  const start = lines.findIndex((line, index) => index < menu.top && /^\? [A-Z]/.test(line));
  const content = lines.slice(start + 1, menu.top - 1).map((line) => `│ ${line} │`);
  return withExcerpt([lines[start] ?? '', ...content, '╰─', question], menu, true);
}

/** The inside of the frame that ends the screen. */
function lastFrame({ lines, title }: Screen): { inside: string[]; isWhole: boolean } | null {
  const bottom = lines.findLastIndex((line) => /^ ?╰/.test(line));
  // After a start with a prompt, the start's warnings stay below a dialog until a key is pressed.
  const after = lines.slice(bottom + 1).join('\n');
  const below = (title.startsWith('✋') ? after.replace(/^ ?⚠ .*(\n {3}.*)*/gm, '') : after)
    .split('\n')
    .filter(Boolean);
  if (bottom === -1 || !below.every((line) => HINT_BELOW.test(line))) return null;
  const top = lines.findLastIndex((line, index) => index < bottom && !/^ ?│/.test(line));
  return { inside: lines.slice(top + 1, bottom).map(unframe), isWhole: /^ ?╭/.test(lines[top] ?? '') };
}

function findDialog(screen: Screen): Dialog | null {
  const frame = lastFrame(screen);
  if (!frame) return findSpokenDialog(screen);
  const scrolls = frame.inside.some((line) => SCROLL_ARROW.test(line));
  const lines = numberButton(
    frame.inside.filter((line) => !SCROLL_ARROW.test(line) && !/^ {3,4}Finish selection$/.test(line)),
    ['Done'],
  );
  const menu = findDialogMenu(lines);
  if (lines[0] === 'Answer Questions') return readQuestion(lines.slice(1), menu, scrolls);
  if (!menu || menu.rows[0]?.number === null) return null;
  if (!menu.rows.some(({ line }) => /^\s*●/.test(lines[line] ?? ''))) return null;
  if (menu.rows[1]?.text === 'Yes, manually accept edits')
    return readPlan(lines.slice(0, menu.top), menu, frame.isWhole);
  return withExcerpt(lines.slice(0, menu.top), menu, !frame.isWhole || scrolls);
}

function readPlan(body: readonly string[], menu: Menu, isWhole: boolean): Dialog {
  const feedback = menu.rows.at(-1);
  const rows = menu.rows.map((row): DialogRow => {
    if (row !== feedback) return permissionRow(row, row.text, joinWrapped(row.below));
    return { ...permissionRow(row, 'No, with feedback'), effect: 'deny', keys: '\x1b', opensField: 'cursor' };
  });
  const text = blockText(body.slice(isWhole ? 1 : 0));
  const partial = !isWhole || body.some((line) => HIDDEN_LINES.test(line));
  const summary = `Plan: ${text.split('\n', 1)[0]}`;
  const typed = feedback?.marked ? joinWrapped([feedback.text, ...feedback.below]).replace(PLAN_FEEDBACK, '') : null;
  const excerpt = {
    type: 'plan' as const,
    parts: wordsOf(text.replace(new RegExp(`${HIDDEN_LINES.source}.*`, 'm'), '')),
  };
  return { ...menuDialog('gemini-plan', { type: 'plan', summary, text, partial }, rows), excerpt, field: typed };
}

function readPermission(body: readonly string[], menu: Menu, isCutOff: boolean): Dialog {
  const rows = menu.rows.map((row) => permissionRow(row));
  const framed = body.filter((line) => line.startsWith('│')).map(unframe);
  // The heading repeats the command, and only its end is left when the dialog is taller than the pane.
  const top = body.findIndex((line) => /^[╭│]/.test(line) || HIDDEN_LINES.test(line));
  const shown = body.filter((line, index) => (index >= top || line.startsWith('? ')) && !/^[╭╰]─/.test(line));
  const text = blockText(
    shown.map((line) => (line.startsWith('│') ? unframe(line) : line.replace(/^\? +| {2,}/g, ' ').trim())),
  );
  // In a very low pane the frame around the command is drawn with nothing in it.
  const isFrameEmpty = top !== -1 && framed.length === 0;
  // In a low pane the note about hidden lines is drawn over the frame's top.
  const lacksStart = body.some((line) => HIDDEN_LINES.test(line));
  const partial = isCutOff || isFrameEmpty || lacksStart || framed.some((line) => HIDDEN_LINES.test(line));
  const question = joinWrapped(body.slice(body.findLastIndex((line) => line.startsWith('╰')) + 1));
  if (question.startsWith('Allow execution of') && framed.length > 0) {
    return menuDialog(
      'gemini-command',
      {
        type: 'command',
        summary: commandSummary(framed.join('\n').replace(lacksStart ? /^/ : /^\.\.\. .*\bhidden\b.*\n/, '… ')),
        text,
        partial,
      },
      rows,
    );
  }
  if (question.startsWith('Apply this change?')) {
    const file = /^\? +\S+ +(?:Writing to )?(.*?)(?::| {2}|$)/.exec(body[0] ?? '')?.[1] ?? 'a file';
    return menuDialog('gemini-edit', { type: 'edit', summary: `Edit ${file}`, text, partial }, rows);
  }
  const type = requestTypeFromWords(text);
  const summary = body.find((line) => line.startsWith('? '))?.slice(2) ?? headline(text);
  return menuDialog('gemini-menu', { type, summary, text, partial }, rows);
}

/** `lines` and the menu's line numbers differ by the title that was taken off. */
function readQuestion(lines: readonly string[], menu: Menu | null, scrolls: boolean): Dialog | null {
  const tabLine = lines.findIndex((line) => line.startsWith('← '));
  const tabs = [...(lines[tabLine] ?? '').matchAll(/([□✓]) (.*?) │/g)];
  const open = tabs.filter(([, mark]) => mark === '□').map(([, , name = '']) => name);
  const formId = tabs.map(([, , name]) => name).join('\n');
  const hints = lines.findLastIndex((line) => line.startsWith('Enter to '));
  const body = lines.slice(tabLine + 1, menu ? menu.top - 1 : hints);
  const page = { later: open.slice(1), formId, freeText: true };
  if (menu) {
    const text = joinWrapped(body.filter((line) => line !== '(Select all that apply)'));
    const { rows, field } = answerRows(menu, scrolls);
    return { ...questionDialog('gemini-question', { ...page, text, rows, partial: scrolls }), field };
  }
  if (body.find(Boolean) === 'Review your answers:') {
    const row = { number: null, marked: false, role: 'choice', effect: 'other' } as const;
    const rows = [
      { ...row, label: 'Submit answers', keys: '\r' },
      { ...row, label: 'Cancel', keys: '\x1b' },
    ];
    return reviewDialog('gemini-review', blockText(body), rows, { id: formId, open: open.length });
  }
  const input = body.findLastIndex((line) => /^>( |$)/.test(line));
  if (input === -1) return null;
  const typed = joinWrapped(body.slice(input)).slice(2);
  const dialog = questionDialog('gemini-question', { ...page, text: joinWrapped(body.slice(0, input)), rows: [] });
  return { ...dialog, field: typed === 'Enter your response' ? '' : typed };
}

function answerRows(menu: Menu, scrolls: boolean): { rows: DialogRow[]; field: string | null } {
  const rows = menu.rows.map((row) => answerRow(row));
  const last = rows.at(-1);
  const button =
    last?.label === 'Done' && last.ticked === undefined && rows[0]?.ticked !== undefined ? last : undefined;
  const lastAnswer = rows.at(button ? -2 : -1);
  const isLast = !scrolls || button !== undefined || (lastAnswer?.marked && !lastAnswer.description);
  const own = rows.find((row) => row.label === OWN_ANSWER) ?? (isLast ? lastAnswer : undefined);
  if (button) button.role = 'button';
  if (own) own.role = 'field';
  if (!own?.marked) return { rows, field: null };
  return { rows, field: own.label === OWN_ANSWER ? '' : joinWrapped([own.label, own.description ?? '']) };
}

function withExcerpt(body: readonly string[], menu: Menu, isCutOff: boolean): Dialog {
  const dialog = readPermission(body, menu, isCutOff);
  return { ...dialog, excerpt: excerptOf(body, dialog.request.partial === true) };
}

/** What a tool's dialog shows of its call. A small pane hides the box with the command, and may leave the heading. */
function excerptOf(body: readonly string[], partial: boolean): Excerpt | undefined {
  const question = joinWrapped(body.slice(body.findLastIndex((line) => line.startsWith('╰')) + 1));
  const [, tool, server] = /Allow execution of MCP tool "(.+?)" from server "(.+?)"\?$/.exec(question) ?? [];
  if (tool && server) return { type: 'other', parts: [], names: [server, tool] };
  const framed = body.filter((line) => line.startsWith('│')).map(unframe);
  const shown = framed.filter((line) => !HIDDEN_LINES.test(line));
  const heading = body[0]?.startsWith('? ') ? body[0].replace(/^\? +\S+ +| {2,}\d+ of \d+$/g, '') : '';
  if (question.startsWith('Allow execution of')) {
    const isWhole = !partial && shown.length > 0;
    if (isWhole) return { type: 'command', parts: [shown.join('')], isWhole };
    return { type: 'command', parts: shown.length > 0 ? shown : [heading] };
  }
  if (!question.startsWith('Apply this change?')) return undefined;
  const file =
    /^(?:Writing to )?([^:]*)/
      .exec(heading)?.[1]
      ?.split(/\/|\.\.\./)
      .at(-1) ?? '';
  const isNewFile = heading.startsWith('Writing to ') && !shown.some((line) => /^\s*\d+ +[-+]/.test(line));
  return { type: 'edit', parts: [file, ...addedLines(shown, isNewFile)] };
}

const geminiHome = ({ env, home }: Context) => join(env.GEMINI_CLI_HOME || home, '.gemini');

const transcript: TranscriptAdapter = {
  find: findSessions,
  read: readLine,
  hooks: {
    event: 'BeforeTool',
    files: (_, context) => [
      ...[geminiHome(context), '.gemini', '/etc/gemini-cli'].map((at) => join(at, 'settings.json')),
      ...pathsIn(join(geminiHome(context), 'extensions')).map((extension) => join(extension, 'hooks/hooks.json')),
    ],
  },
  skip: /^\{"\$patch"/,
};

/** All of Gemini's models take this many tokens. */
const CONTEXT_WINDOW = 1_048_576;

/** Gemini CLI holds no file open and keeps no record, so any session of the folder that moved since it began may be its. */
async function findSessions(agent: AgentToFind, context: Context): Promise<FoundTranscript[]> {
  const since = await agent.startedAt();
  const project = pathsIn(join(geminiHome(context), 'tmp')).find(
    (path) => startOf(join(path, '.project_root')) === agent.folder,
  );
  if (!project || since === null) return [];
  const chats = join(project, 'chats');
  const words = agent.processes.flatMap(({ argv }) => argv);
  // As it starts, it adds a summary to the session before. So a file that was just written may be an earlier agent's.
  const countsFrom = words.some((word) => /^(-r|--resume)(=|$)/.test(word)) ? undefined : since;
  return transcriptsSince(since, chats).flatMap((path): FoundTranscript[] => {
    // A Gemini CLI that starts deletes the others' files that have no prompt yet, and those go on with no first line.
    const [, written, startTime] = /"sessionId":"([\w-]+)".*"startTime":"([^"]+)"/.exec(startOf(path)) ?? [];
    const named = words.find((word) => isSessionOf(path, word));
    const session = written ?? named ?? shortIdOf(path);
    const isNamed = named !== undefined;
    const subagents = agent.isAsking
      ? pathsIn(chats)
          .filter((each) => isSessionOf(path, basename(each)))
          .flatMap((each) => transcriptsSince(since, each))
      : [];
    return [
      { path, session, owner: 'nearby', startedAt: parseTime(startTime) ?? undefined, isNamed, countsFrom },
      ...subagents.map((each) => ({ path: each, session, owner: 'subagent' }) as const),
    ];
  });
}

/** A session's file is named by the start of its id. */
const shortIdOf = (path: string) => basename(path, '.jsonl').replace(/.*-/, '');
const isSessionOf = (path: string, id: string) => id.startsWith(`${shortIdOf(path)}-`);

/** A message is written again, under the same id, whenever one of its calls changes. */
function readLine(line: Record<string, unknown>, path: string): TranscriptEvent[] {
  const [id, at] = [String(line.id), parseTime(line.timestamp)];
  const text = textIn(line.displayContent ?? line.content);
  if (line.$set) return [{ is: 'facts', title: textOf(fieldsOf(line.$set).summary) }];
  if (line.type === 'user') {
    const isOwn = /^(<(session_context|state_snapshot)>|System: |$)/.test(text);
    return isOwn ? [] : [{ is: 'prompt', id, text, at }];
  }
  if (line.type === 'error' || (line.type === 'info' && text === 'Request cancelled.'))
    return [{ is: 'end', at, isInterrupted: true }];
  if (line.type !== 'gemini') return [];
  // Compressing the history writes what is left of it again, in the form in which the model gets it.
  if (Array.isArray(line.content)) return [{ is: 'replay' }];
  const { input, output, thoughts, total } = fieldsOf(line.tokens);
  const usage = { input: countOf(input), output: countOf(output) + countOf(thoughts), context: countOf(total) };
  const calls = recordsIn(line.toolCalls);
  return [
    { is: 'facts', model: textOf(line.model), window: CONTEXT_WINDOW },
    ...(line.tokens ? [{ is: 'usage', id, ...usage } as const] : []),
    ...(text && calls.length === 0 ? [{ is: 'words', id, text, at, isFinal: true } as const] : []),
    ...calls.flatMap((call) => readCall(call, path)),
  ];
}

function readCall({ id: callId, name, displayName, args, status, result }: ToolInput, path: string): TranscriptEvent[] {
  const [id, input] = [String(callId), fieldsOf(args)];
  const [, tool, server] = /^(.+) \((.+) MCP Server\)$/.exec(textOf(displayName) ?? '') ?? [];
  const use = tool ? { type: 'other' as const, tool, server, input } : useOf(String(name), input, path);
  const call: TranscriptEvent = { is: 'call', id, use };
  if (status === 'success' || status === 'error')
    return [call, { is: 'result', id, outcome: status === 'success' ? 'done' : 'failed' }];
  if (status !== 'cancelled') return [call];
  return [call, { is: 'result', id, outcome: JSON.stringify(result)?.includes('User denied') ? 'denied' : 'stopped' }];
}

function useOf(name: string, input: ToolInput, path: string): ToolUse {
  const { command, dir_path, description, ...others } = input;
  if (name === 'run_shell_command' && typeof command === 'string') {
    const details = detailsOf({ Description: description, ...others });
    return { type: 'command', command, folder: typeof dir_path === 'string' ? dir_path : undefined, details };
  }
  if (name === 'exit_plan_mode') {
    const own = pathsIn(join(path, '../..')).find((folder) => isSessionOf(path, basename(folder)));
    return { type: 'plan', text: '', file: own && join(own, 'plans', basename(`${input.plan_filename}`)) };
  }
  const read = { write_file: writeUse, replace: replaceUse, ask_user: questionsUse };
  return (Object.hasOwn(read, name) && read[name as keyof typeof read](input)) || otherUse(name, input);
}

export const gemini: AgentProgram = {
  name: 'gemini',
  commands: ['gemini'],
  about: { title: 'Gemini CLI', package: '@google/gemini-cli', proved: '0.72.0', variables: ['GEMINI_CLI'] },
  path: /\/@google\/gemini-cli\/(bundle|dist)\/\w+\.js$/,
  readArguments(args) {
    const { subcommand, values } = readArguments(args, ['prompt,p', 'prompt-interactive,i', 'model,m', 'resume,r']);
    return { isNoAgent: /^(extensions|hooks|mcp|skills)$/.test(subcommand), isOneShot: 'prompt' in values };
  },
  choose: 'digit',
  settleMs: 250,
  launch: {
    prompt: (text) => [`--prompt-interactive=${text}`],
    newSession: (id) => ['--session-id', id],
    resume: (id) => ['--resume', id],
    keeps: [
      '-m, --model <name>',
      '-s, --sandbox',
      '--approval-mode <mode>',
      '--policy <paths...>',
      '--admin-policy <paths...>',
      '--allowed-mcp-server-names <names...>',
      '-e, --extensions <names...>',
    ],
    // A prompt that comes before the history is drawn goes to an empty conversation.
    resumed: /^( > \S|✦ |╭)/m,
  },
  transcript,
  screens: {
    from: 'layout',
    findDialog,
    findPromptBox,
    working: /^ [\u2800-\u28ff] |\(esc to cancel|Retrying in/,
    retrying: /(?<reason>Cooling down)\.* Retrying in (?<wait>[\dhms ]+)(\(Attempt (?<attempt>\d+))?/,
    workingTitle: /^[✦⏲]/,
    askingTitle: /^✋/,
    queueKey: '\t',
    transcript: {
      entryStart: /^\S|^ [>▝]|^ Press Ctrl\+/,
      aside: /^(ℹ This request failed|⚠| Press Ctrl\+)/,
      reply: /^✦ /,
      error: /^✕ /,
    },
  },
};
