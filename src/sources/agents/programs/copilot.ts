/** GitHub Copilot CLI's screens and its log of events. A permission is a frame that ends the screen, and a question is a form. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { textOf } from '../../../model/json-value.ts';
import { parseTime } from '../../../model/time.ts';
import {
  detailsOf,
  fieldsOf,
  otherUse,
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
} from '../screen/dialog.ts';
import { blockText, joinWrapped, unframe } from '../screen/lines.ts';
import { findDialogMenu, type MenuRow } from '../screen/menu.ts';
import type { Screen } from '../screen/screen.ts';
import {
  type AgentToFind,
  addedLines,
  countOf,
  type FoundTranscript,
  foldersUpFrom,
  pathsIn,
  type StepOutcome,
  type TranscriptEvent,
} from '../transcripts/format.ts';
import { readArguments } from './arguments.ts';
import type { AgentProgram, PromptBox } from './program.ts';

const RULE = /^─{8,}$/;
const NO_WITH_NOTE = 'No, and tell Copilot what to do differently';
const OWN_ANSWER = /^Other \(type your answer/;

const withoutScrollBar = (line: string) => line.replace(/ *┃$/, '');

function findPermission({ lines }: Screen): Dialog | null {
  if (!lines.at(-1)?.startsWith('╰')) return null;
  const top = lines.findLastIndex((line, at) => at < lines.length - 1 && !line.startsWith('│'));
  const inside = lines.slice(top + 1, -1).map(unframe);
  // A label that wraps goes on under its number.
  const first = inside.findLastIndex((line) => /^[❯ ] 1\. /.test(line));
  const menu = findDialogMenu(
    inside.map((line, at) => (at > first && /^ {2}(?!\d\. )/.test(line) ? `   ${line}` : line)),
  );
  if (!menu || menu.top !== first || !menu.hints.startsWith('↑/↓ to navigate · enter to select')) return null;
  const typed = noteIn(menu.rows.at(-1));
  const rows = menu.rows.map((row): DialogRow => {
    if (row !== menu.rows.at(-1) || typed === null) return permissionRow(row);
    return { ...permissionRow(row, NO_WITH_NOTE), keys: '\x1b', opensField: 'cursor' };
  });
  const dialog = readPermission(inside.slice(0, first), !lines[top]?.startsWith('╭'), rows);
  return { ...dialog, field: rows.at(-1)?.marked ? typed : null };
}

/** The last choice is a text field whose placeholder is its label. It is `null` for any other choice. */
function noteIn(row: MenuRow | undefined): string | null {
  const shown = row ? [row.text, ...row.below] : [];
  if (joinWrapped(shown).startsWith(NO_WITH_NOTE)) return '';
  if (!row?.marked || !/\(Esc( to( stop\))?)?$/.test(row.text)) return null;
  return joinWrapped(
    shown.map((line) => line.replace(/(^| +)(\(Esc( to( stop\))?)?|(?<=^| {2})(to )?stop\)|(?<= {2})to)$/, '')),
  );
}

function readPermission(body: readonly string[], partial: boolean, rows: DialogRow[]): Dialog {
  const asks = body.findLastIndex((line) => line.startsWith('Do you '));
  const question = asks === -1 ? '' : joinWrapped(body.slice(asks));
  const framed = body.filter((line) => line.startsWith('│')).map(unframe);
  const text = blockText(body.filter((line) => !/^[╭╰─]─/.test(line)).map(unframe));
  if (question === 'Do you want to run this command?' && framed.length > 0) {
    const command = framed.join('\n');
    const summary = commandSummary(partial ? `… ${command}` : command);
    const excerpt = { type: 'command' as const, parts: [command], isWhole: !partial };
    return { ...menuDialog('copilot-command', { type: 'command', summary, text, partial }, rows), excerpt };
  }
  const path = /^Do you want to (?:create|edit|update) (.+)\?$/.exec(question)?.[1];
  if (path) {
    // The heading counts the lines, which tells whether all are shown.
    const added = addedLines(body);
    const isCut = partial || Number(/ \+(\d+) -\d+$/m.exec(text)?.[1]) !== added.length;
    const subject = { type: 'edit', summary: `Edit ${basename(path)}`, text, partial: isCut } as const;
    return { ...menuDialog('copilot-edit', subject, rows), excerpt: { type: 'edit', parts: [path, ...added] } };
  }
  const isTrust = question.startsWith('Do you trust');
  // Even its plain yes trusts the folder for the whole session.
  const choices = rows.map((row): DialogRow => (isTrust && row.effect === 'allow' ? { ...row, effect: 'widen' } : row));
  const subject = { type: isTrust ? 'trust' : 'other', summary: question || headline(text), text, partial } as const;
  return menuDialog('copilot-menu', subject, choices);
}

/** A form has a message, and a page for each field. The box for the owner's own answer opens under it. */
function findQuestion({ lines }: Screen): Dialog | null {
  const hints = lines.findLastIndex((line) => /^ (↑\/↓ select|enter accept) /.test(line));
  const bottom = lines.findIndex((line, at) => at > hints && RULE.test(line));
  const under = lines.slice(bottom + 1);
  const hasBox = RULE.test(under[0] ?? '') && RULE.test(under.at(-1) ?? '');
  if (hints === -1 || bottom === -1 || (under.length > 0 && !hasBox)) return null;
  if (!/ctrl\+d decline · esc cancel$/.test(joinWrapped(lines.slice(hints, bottom)))) return null;
  const top = lines.findLastIndex((line, at) => at < hints && RULE.test(line));
  return readQuestion(lines.slice(top + 1, hints), lines[hints] ?? '', under.slice(1, -1), top === -1);
}

function readQuestion(
  body: readonly string[],
  hints: string,
  ownAnswer: readonly string[],
  partial: boolean,
): Dialog | null {
  const paragraphs = blockText(body)
    .replace(/^Copilot needs information\.\n/, '')
    .split('\n\n');
  const page = paragraphs.pop()?.split('\n') ?? [];
  const tabs = /tab (next|prev)/.test(hints)
    ? (paragraphs
        .pop()
        ?.trim()
        .split(/\s{2,}/) ?? [])
    : [];
  const last = page.findLastIndex((line) => /^─{8}/.test(line));
  const start = page.findIndex((line, at) => at > 0 && (last === -1 ? /^[❯ ] / : /^─{8}/).test(line));
  if (start === -1) return null;
  const rows = last === -1 ? choicesIn(page.slice(start), /space toggle/.test(hints)) : [];
  if (last === -1 && rows.filter(({ marked }) => marked).length !== 1) return null;
  const name = joinWrapped(page.slice(0, start)).replace(/:$/, '');
  const message = joinWrapped(paragraphs);
  const box = last === -1 ? ownAnswer : page.slice(start + 1, last);
  const dialog = questionDialog('copilot-question', {
    text: tabs.length > 0 || name.includes(' ') ? `${message} (${name})` : message,
    rows,
    later: tabs.slice(tabs.findIndex((tab) => tab.startsWith('[')) + 1),
    formId: message,
    freeText: last !== -1 || rows.some(({ role, ticked }) => role === 'field' && ticked === undefined),
    partial,
  });
  const field = box.length > 0 ? joinWrapped(box).replace(/^❯ ?(Type your answer\.\.\.$)?/, '') : null;
  return { ...dialog, excerpt: undefined, field, checkBoxes: { toggle: ' ', submit: '\r' } };
}

/** Its choices have no numbers, so they are picked by the arrow keys. A line that is indented further goes on a label. */
function choicesIn(lines: readonly string[], hasBoxes: boolean): DialogRow[] {
  const starts = lines.flatMap((line, at) => (/^[❯ ] \S/.test(line) ? at : []));
  return starts.map((line, index) => {
    const shown = joinWrapped(lines.slice(line, starts[index + 1]).map((each) => each.slice(2)));
    const text = hasBoxes ? shown.replace(/^• /, '[ ] ').replace(/^✓ /, '[✓] ') : shown;
    const row = answerRow({ number: null, text, below: [], marked: lines[line]?.startsWith('❯') ?? false, line });
    return index === starts.length - 1 && OWN_ANSWER.test(row.label) ? { ...row, role: 'field' } : row;
  });
}

function findPromptBox({ lines }: Screen): PromptBox | null {
  const bottom = lines.findLastIndex((line) => RULE.test(line));
  const top = lines.findLastIndex((line, at) => at < bottom && RULE.test(line));
  const status = lines.slice(bottom + 1);
  const isAfterFolder = lines.slice(Math.max(top - 2, 0), top).some((line) => /^ [/~…]/.test(line));
  if (top === -1 || !isAfterFolder || !/^[❯!]( |$)/.test(lines[top + 1] ?? '')) return null;
  if (status.length === 0 || status.some((line) => /^\S/.test(line))) return null;
  const isShell = lines[top + 1]?.startsWith('!') ?? false;
  const text = joinWrapped(lines.slice(top + 1, bottom)).slice(2);
  // Its notices look like replies, so what comes before a prompt or an error says nothing of a turn.
  const conversation = lines.slice(0, top - 1).map(withoutScrollBar);
  const start = conversation.findLastIndex((line) => /^ [❯✗] /.test(line));
  const above = start === -1 ? [] : conversation.slice(start);
  return { state: text === '' && !isShell ? 'empty' : 'typed', isShell, text, above, status };
}

const homeOf = ({ env, home }: Context) => env.COPILOT_HOME || join(home, '.copilot');

/** It takes hooks from the repository, which may lie above its folder, from a project's `.claude`, and from plugins. */
function hookFiles({ folder }: AgentToFind, context: Context): string[] {
  const home = homeOf(context);
  const plugins = pathsIn(join(home, 'installed-plugins')).flatMap((marketplace) => pathsIn(marketplace));
  return [
    ...[...foldersUpFrom(folder).map((at) => join(at, '.github')), home, ...plugins].flatMap((at) =>
      pathsIn(join(at, 'hooks')),
    ),
    ...plugins.flatMap((at) => [join(at, 'hooks.json'), join(at, 'plugin.json')]),
    ...[home, '.github/copilot', '.claude'].flatMap((at) =>
      ['config.json', 'settings.json', 'settings.local.json'].map((name) => join(at, name)),
    ),
  ];
}

/** A session's folder has a lock with the id of each process that uses it. */
async function findSessions({ processes, session }: AgentToFind, context: Context): Promise<FoundTranscript[]> {
  const isOwn = (folder: string) =>
    basename(folder) === session || processes.some(({ pid }) => existsSync(join(folder, `inuse.${pid}.lock`)));
  return pathsIn(join(homeOf(context), 'session-state'))
    .filter(isOwn)
    .map((folder) => ({ path: join(folder, 'events.jsonl'), session: basename(folder), owner: 'own' }));
}

function readEvent({ type, id: eventId, timestamp, data: given, agentId }: ToolInput): TranscriptEvent[] {
  const data = fieldsOf(given);
  const [id, at, call] = [String(eventId), parseTime(timestamp), String(data.toolCallId)];
  const text = textOf(data.content)?.trim() ?? '';
  // A subagent's calls ask in the same pane, but its words are not the agent's.
  const isSubagents = Boolean(agentId ?? data.parentToolCallId);
  switch (type) {
    case 'session.start':
      return [{ is: 'facts', folder: textOf(fieldsOf(data.context).cwd), version: textOf(data.copilotVersion) }];
    case 'user.message':
      return text && !isSubagents ? [{ is: 'prompt', id, text, at }] : [];
    case 'session.usage_record': {
      const { inputTokens, outputTokens, model, maxPromptTokens } = fieldsOf(data.usage);
      const [input, output] = [countOf(inputTokens), countOf(outputTokens)];
      return [
        { is: 'usage', id, input, output, context: input + output },
        { is: 'facts', model: textOf(model), window: countOf(maxPromptTokens) || null },
      ];
    }
    case 'assistant.message': {
      const calls = recordsIn(data.toolRequests).map(
        ({ toolCallId, name, arguments: input }): TranscriptEvent => ({
          is: 'call',
          id: String(toolCallId),
          use: useOf(String(name), fieldsOf(input)),
        }),
      );
      return calls.length > 0 || isSubagents || !text ? calls : [{ is: 'words', id, text, at, isFinal: true }];
    }
    case 'permission.completed':
      return fieldsOf(data.result).kind === 'approved' ? [{ is: 'started', id: call }] : [];
    case 'tool.execution_complete':
      return [{ is: 'result', id: call, outcome: outcomeOf(data) }];
    case 'abort':
    case 'session.error':
      return [{ is: 'end', at, isInterrupted: true }];
    default:
      return [];
  }
}

function outcomeOf({ success, error }: ToolInput): StepOutcome {
  if (success) return 'done';
  return fieldsOf(error).code === 'denied' ? 'denied' : 'failed';
}

function useOf(name: string, input: ToolInput): ToolUse {
  const { command, description, ...others } = input;
  if (name === 'bash' && typeof command === 'string')
    return { type: 'command', command, details: detailsOf({ Description: description, ...others }) };
  const { path: file_path, file_text, old_str, new_str } = input;
  const use =
    (name === 'create' && writeUse({ file_path, content: file_text })) ||
    (name === 'edit' && replaceUse({ file_path, old_string: old_str, new_string: new_str }));
  return use || otherUse(name, input);
}

export const copilot: AgentProgram = {
  name: 'copilot',
  commands: ['copilot'],
  path: /\/@github\/copilot\/(npm-loader|index)\.js$/,
  about: { title: 'GitHub Copilot CLI', package: '@github/copilot', proved: '1.0.102', variables: ['COPILOT_CLI'] },
  readArguments(args) {
    const { subcommand, values } = readArguments(args, [
      'prompt,p',
      'interactive,i',
      'name,n',
      'model',
      'agent',
      'directory,C',
    ]);
    // AWS has a tool of the same name, whose commands are the second group.
    const isNoAgent =
      /^(app|completion|config|help|init|instruction|login|lsp|mcp|memories|plugin|sandbox|sessions|skill|update|version|workflow)$/.test(
        subcommand,
      ) || /^(deploy|env|job|pipeline|secret|storage|svc|task)$/.test(subcommand);
    const folder = typeof values.directory === 'string' ? values.directory : undefined;
    return { isNoAgent: isNoAgent || 'acp' in values, isOneShot: 'prompt' in values, folder };
  },
  choose: 'digit',
  settleMs: 250,
  launch: {
    prompt: (text) => [`--interactive=${text}`],
    newSession: (id) => ['--session-id', id],
    resume: (id) => [`--resume=${id}`],
    keeps: [
      '--model <name>',
      '--agent <name>',
      '--mode <mode>',
      '--plan',
      '--deny-tool <names...>',
      '--deny-url <addresses...>',
      '--available-tools <names...>',
      '--excluded-tools <names...>',
      '--secret-env-vars <names...>',
      '--disable-mcp-server <name>',
      '--disable-builtin-mcps',
      '--disallow-temp-dir',
    ],
    resumed: /^ [❯●] [\s\S]*^❯/m,
  },
  // Escape acts only when it is pressed twice at once, and then rewinds the conversation if the turn has just ended.
  interruptKey: '\x03',
  transcript: {
    // Its hooks are named `preToolUse` or `PreToolUse`.
    hooks: { event: 'reToolUse', files: hookFiles },
    find: findSessions,
    read: readEvent,
    skip: /^\{"type":"system\.message"/,
  },
  screens: {
    from: 'layout',
    findDialog: (screen) => findPermission(screen) ?? findQuestion(screen),
    findPromptBox,
    working: /(^| ·) [○◎◉●] \S|esc (interrupt|edit prompt|to cancel)/,
    queueKey: '\x11',
    transcript: {
      entryStart: /^ ?\S/,
      aside: /^ !|^ ● (MCP Servers|Tip:|No copilot-instructions|Folder .* trusted)/,
      reply: /^ ●(?= )(?! Operation cancelled by user| Asked user)/,
      error: /^ ✗ (?!Shell|Create|Edit|Read)/,
    },
  },
};
