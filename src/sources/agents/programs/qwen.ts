/** Qwen Code's screens and transcripts. A dialog lies in the conversation, under its call and above those that wait behind it. */
import { join } from 'node:path';
import { readBytes } from '../../../files/read-bytes.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { textOf } from '../../../model/json-value.ts';
import { LIMITS } from '../../../model/limits.ts';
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
import { blockText, indentOf, joinWrapped } from '../screen/lines.ts';
import { findDialogMenu, type Menu } from '../screen/menu.ts';
import type { Screen } from '../screen/screen.ts';
import {
  type AgentToFind,
  addedLines,
  countOf,
  type FoundTranscript,
  foldersUpFrom,
  pathsIn,
  type TranscriptEvent,
  textIn,
} from '../transcripts/format.ts';
import { readArguments } from './arguments.ts';
import type { AgentProgram, PromptBox } from './program.ts';

const HIDDEN_LINES = /^\s*\.\.\. .*\bhidden\b/;
const OWN_ANSWER = 'Type something...';
/** It stands where the cursor is, at the end of a text. */
const CURSOR = '\u200b';

const withoutScrollBar = ({ lines }: Screen) => lines.map((line) => line.replace(/ *[│█]$/, ''));

function findDialog(screen: Screen): Dialog | null {
  if (!/^ {2}\S+ Waiting for user confirmation\.\.\./.test(screen.lines.at(-1) ?? '')) return null;
  const lines = withoutScrollBar(screen).map((line) => line.replace(/^( {3}[❯ ] )(\[.\]) (\d+\.)/, '$1$3 $2'));
  // A command's own lines are indented further than the menu's cursor, and a question's come before it.
  const cursor = lines.findLastIndex((line) => /^ {3}[›❯] \d+\. /.test(line));
  const end = lines.findIndex((line, at) => at > cursor && /^ {0,2}\S/.test(line));
  const menu = cursor === -1 ? null : findDialogMenu(lines.slice(0, end));
  if (!menu?.rows.some(({ line }) => line === cursor)) return null;
  const call = lines.findLastIndex((line, at) => at < menu.top && /^ {0,2}\S/.test(line));
  const body = lines.slice(call + 1, menu.top);
  if (menu.hints.startsWith('↑/↓: Navigate')) return readQuestion(body, menu, call === -1);
  const rows = menu.rows.map((row) => permissionRow(row));
  return readPermission(lines[call] ?? '', body, rows);
}

function readPermission(call: string, body: readonly string[], rows: DialogRow[]): Dialog {
  const asks = body.findLastIndex((line) => /^ {3}(Allow execution of|Apply this change\?)/.test(line));
  const isHidden = body.some((line) => HIDDEN_LINES.test(line));
  const shown = body.slice(0, asks).filter((line) => !HIDDEN_LINES.test(line));
  if (body[asks]?.includes('Allow execution of:')) {
    // The call's heading repeats the command, less far to the right.
    const end = shown.findLastIndex((line) => indentOf(line) >= 5) + 1;
    const start = shown.slice(0, end).findLastIndex((line) => line !== '' && indentOf(line) < 5) + 1;
    const command = blockText(shown.slice(start, end));
    const partial = isHidden || command === '' || (start === 0 && call === '');
    const text = [command, joinWrapped(body.slice(asks))].join('\n\n');
    const excerpt = { type: 'command' as const, parts: [command], isWhole: !partial };
    const subject = { type: 'command', summary: commandSummary(command), text, partial } as const;
    return { ...menuDialog('qwen-command', subject, rows), excerpt };
  }
  const heading = call.replace(/^ {2}\? | ←$/g, '');
  const text = `${heading}\n${blockText(body)}`.trim();
  const partial = isHidden || call === '';
  if (body[asks]?.includes('Apply this change?')) {
    const file = /^\S+ (?:Writing to )?([^:]*)/.exec(heading)?.[1] ?? '';
    const isNewFile = !shown.some((line) => /^\s*\d+ +[-+]/.test(line));
    const parts = [file.split(/\/|\.\.\./).at(-1) ?? '', ...addedLines(shown, isNewFile)];
    const subject = { type: 'edit', summary: `Edit ${file || 'a file'}`, text, partial } as const;
    return { ...menuDialog('qwen-edit', subject, rows), excerpt: { type: 'edit', parts } };
  }
  const summary = heading || headline(text);
  return menuDialog('qwen-menu', { type: requestTypeFromWords(text), summary, text, partial }, rows);
}

/** A question starts with its header, or with the tabs of its set. */
function readQuestion(body: readonly string[], menu: Menu, partial: boolean): Dialog {
  const [header = '', ...paragraphs] = blockText(body).split('\n\n');
  const tabs = menu.hints.includes('Switch tabs')
    ? header
        .trim()
        .split(/\s{2,}| (?=▸)/)
        .slice(0, -1)
    : [];
  const formId = tabs.map((tab) => tab.replace(/^▸ | ✓$/g, '')).join('\n');
  const open = tabs.filter((tab) => !tab.endsWith('✓'));
  const rows = menu.rows.map((row) => answerRow(row));
  if (header.endsWith('▸ Submit'))
    return {
      ...reviewDialog('qwen-review', paragraphs.join('\n\n'), rows, { id: formId, open: open.length }),
      needsEnter: true,
    };
  const own = rows.at(-1);
  if (own) own.role = 'field';
  const text = joinWrapped(partial ? [header, ...paragraphs] : paragraphs);
  const later = open.filter((tab) => !tab.startsWith('▸'));
  const typed = joinWrapped([own?.label ?? '', own?.description ?? '']).replaceAll(CURSOR, '');
  return {
    ...questionDialog('qwen-question', { text, rows, later, formId, freeText: own?.ticked === undefined, partial }),
    field: own?.marked ? typed.replace(/^> ?/, '').replace(OWN_ANSWER, '').trim() : null,
    checkBoxes: { toggle: ' ', submit: '\r' },
  };
}

function findPromptBox(screen: Screen): PromptBox | null {
  const lines = withoutScrollBar(screen);
  const bottom = lines.findLastIndex((line) => line.startsWith('───'));
  const top = lines.findLastIndex((line, at) => at < bottom && line.startsWith('───'));
  const footer = lines.slice(bottom + 1);
  if (top === -1 || !/^[>*!]( |$)/.test(lines[top + 1] ?? '')) return null;
  if (footer.length === 0 || footer.some((line) => /^ ?\S/.test(line))) return null;
  const shown = joinWrapped(lines.slice(top + 1, bottom)).slice(2);
  // An empty box shows a hint or a suggested prompt, in a colour that only a command or a path has when it is typed.
  const isHint = !shown.includes(CURSOR) && /^[^/@[]/.test(shown) && screen.isColoured(top + 1, shown.slice(1, 4));
  const text = isHint || /^Type your message or @/.test(shown) ? '' : shown.replaceAll(CURSOR, '').trim();
  const isShell = lines[top + 1]?.startsWith('!') ?? false;
  const above = lines.slice(0, top);
  const spinner = above.slice(-4).filter((line) => /^ {2}\S.*esc to cancel\)$/.test(line));
  return { state: text === '' && !isShell ? 'empty' : 'typed', isShell, text, above, status: [...spinner, ...footer] };
}

/**
 * Beside each transcript lies a file that names its process. The record in `sessions/` does so too, but it holds a token,
 * and is never opened.
 */
async function findSessions(agent: AgentToFind, { env, home }: Context): Promise<FoundTranscript[]> {
  const base = env.QWEN_RUNTIME_DIR || env.QWEN_HOME || join(home, '.qwen');
  const chats = join(base, 'projects', agent.folder.replace(/[^a-zA-Z0-9]/g, '-'), 'chats');
  const found = (session: string) => ({ path: join(chats, `${session}.jsonl`), session, owner: 'own' as const });
  if (agent.session) return [found(agent.session)];
  const since = (await agent.startedAt()) ?? Number.POSITIVE_INFINITY;
  return pathsIn(chats).flatMap((path) => {
    const session = /([\w-]+)\.runtime\.json$/.exec(path)?.[1];
    if (!session || (tryStat(path)?.mtimeMs ?? 0) < since) return [];
    const pid = pidIn(path);
    return agent.processes.some((each) => each.pid === pid) ? found(session) : [];
  });
}

/** Settings, extensions, skills and agents can all set hooks. */
function hookFiles({ folder }: AgentToFind, { env, home }: Context): string[] {
  const configs = [env.QWEN_HOME || join(home, '.qwen'), ...foldersUpFrom(folder).map((at) => join(at, '.qwen'))];
  const extensions = configs.flatMap((at) => pathsIn(join(at, 'extensions')));
  const shared = [home, ...foldersUpFrom(folder)].map((at) => join(at, '.agents'));
  return [
    ...[...configs, '/etc/qwen-code', '/Library/Application Support/QwenCode'].flatMap((at) =>
      ['settings.json', 'system-defaults.json'].map((name) => join(at, name)),
    ),
    ...extensions.flatMap((at) => [join(at, 'qwen-extension.json'), ...pathsIn(join(at, 'hooks'))]),
    ...[...configs, ...extensions, ...shared].flatMap((at) => [
      ...pathsIn(join(at, 'skills')).map((skill) => join(skill, 'SKILL.md')),
      ...pathsIn(join(at, 'agents')),
    ]),
  ];
}

function pidIn(path: string): unknown {
  try {
    return fieldsOf(JSON.parse(readBytes(path, LIMITS.smallFileBytes)?.toString() ?? '')).pid;
  } catch {
    return null;
  }
}

function readLine(line: ToolInput): TranscriptEvent[] {
  const [id, at] = [String(line.uuid), parseTime(line.timestamp)];
  const { parts } = fieldsOf(line.message);
  const text = textIn(parts).trim();
  if (line.isSidechain) return [];
  if (line.type === 'user') {
    const facts = { is: 'facts', folder: textOf(line.cwd), version: textOf(line.version) } as const;
    return text && (line.provenance ?? 'real_user') === 'real_user' ? [facts, { is: 'prompt', id, text, at }] : [];
  }
  if (line.subtype === 'custom_title')
    return [{ is: 'facts', title: textOf(fieldsOf(line.systemPayload).customTitle) }];
  if (line.type === 'tool_result') return [readResult(fieldsOf(line.toolCallResult), parts)];
  if (line.type !== 'assistant') return [];
  const { promptTokenCount, candidatesTokenCount, totalTokenCount } = fieldsOf(line.usageMetadata);
  const [input, output] = [countOf(promptTokenCount), countOf(candidatesTokenCount)];
  const calls = recordsIn(recordsIn(parts).map(({ functionCall }) => functionCall));
  return [
    { is: 'facts', model: textOf(line.model), window: countOf(line.contextWindowSize) || null },
    { is: 'usage', id, input, output, context: countOf(totalTokenCount) },
    ...(text && calls.length === 0 ? [{ is: 'words', id, text, at, isFinal: true } as const] : []),
    ...calls.map(
      ({ id, name, args }) => ({ is: 'call', id: String(id), use: useOf(String(name), fieldsOf(args)) }) as const,
    ),
  ];
}

function readResult({ callId, status }: ToolInput, parts: unknown): TranscriptEvent {
  const stopped = JSON.stringify(parts)?.includes('User did not allow') ? 'denied' : 'stopped';
  const failure = status === 'cancelled' ? stopped : 'failed';
  return { is: 'result', id: String(callId), outcome: status === 'success' ? 'done' : failure };
}

function useOf(name: string, input: ToolInput): ToolUse {
  const { command, directory, description, ...others } = input;
  if (name === 'run_shell_command' && typeof command === 'string') {
    const details = detailsOf({ Description: description, ...others });
    return { type: 'command', command, folder: textOf(directory) ?? undefined, details };
  }
  const read = { write_file: writeUse, edit: replaceUse, ask_user_question: questionsUse };
  return (Object.hasOwn(read, name) && read[name as keyof typeof read](input)) || otherUse(name, input);
}

export const qwen: AgentProgram = {
  name: 'qwen',
  commands: ['qwen'],
  path: /\/@qwen-code\/qwen-code\/cli[\w-]*\.js$/,
  about: {
    title: 'Qwen Code',
    package: '@qwen-code/qwen-code',
    proved: '0.24.4',
    variables: ['QWEN_CODE'],
    skills: '.qwen/skills',
  },
  readArguments(args) {
    const { subcommand, values } = readArguments(args, ['prompt,p', 'prompt-interactive,i', 'model,m', 'resume,r']);
    const isNoAgent = /^(auth|board|channel|extensions|hooks|mcp|sandbox|serve|sessions|update)$/.test(subcommand);
    return { isNoAgent: isNoAgent || 'acp' in values, isOneShot: 'prompt' in values || subcommand === 'review' };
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
      '--safe-mode',
      '--core-tools <names...>',
      '--exclude-tools <names...>',
      '--allowed-mcp-server-names <names...>',
      '-e, --extensions <names...>',
    ],
    resumed: /^ {2}[>◆]/m,
  },
  transcript: {
    find: findSessions,
    read: readLine,
    launchers: 2,
    hooks: { event: 'PreToolUse', files: hookFiles },
  },
  screens: {
    from: 'layout',
    findDialog,
    findPromptBox,
    working: /esc to cancel\)$|Enter to steer|⏳ \d+ queu/,
    workingTitle: /^[◐◑◒◓]\ufe0e? Qwen/,
    askingTitle: /^✳\ufe0e? Qwen/,
    queueKey: '\x11',
    transcript: {
      entryStart: /^ {0,2}\S/,
      aside: /^ {2}[●⚠]/,
      reply: /^ {2}◆\ufe0e?(?= )/,
      error: /^ {2}✕ (?=\[API Error)/,
    },
  },
};
