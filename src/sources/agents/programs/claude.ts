/** Claude Code's screens and transcripts. Its dialogs and its input box start with a rule at the left edge of the pane. */
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { AgentRequest } from '../../../model/agent-request.ts';
import { textOf } from '../../../model/json-value.ts';
import { parseTime } from '../../../model/time.ts';
import { claudeHome } from '../../shared/claude-sessions.ts';
import { claudeToolUse, fieldsOf, recordsIn } from '../../shared/requests/tool-use.ts';
import type { Context } from '../../system.ts';
import { claudePluginChannel } from '../channels/claude-plugin/channel.ts';
import { claudeRecordChannel } from '../channels/claude-record.ts';
import { LiveClaudeSessions } from '../channels/live-claude-sessions.ts';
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
import { blockText, indentOf, isRule, joinWrapped, lastParagraph, withoutSpaces } from '../screen/lines.ts';
import { findDialogMenu, type Menu, type MenuRow, numberButton } from '../screen/menu.ts';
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
import { claudeHooks } from './claude-hooks.ts';
import type { AgentProgram, PromptBox } from './program.ts';

const ESCAPE = '\x1b';
const EDGE = /^(───|▔▔▔)/;
const PLACEHOLDER = /^(Try ".*"|Press up to edit queued messages|Once fixed, send a message)$/;
const OWN_ANSWER = /^Type something( else)?\.?$/;
const PLAN_FEEDBACK = 'Tell Claude what to change';
/** A session that has a name, as it has once a plan is accepted, shows it in a rule under a dialog or above the box. */
const SESSION_NAME = /^─* \S.* ─+$/;
const EDIT_QUESTION = /^Do you want to (make this edit to|create|overwrite) (.+)\?$/;
const DRAFT_NOTICE = /^ {2}Send or clear your message/;

function findPromptBox(screen: Screen): PromptBox | null {
  const { lines } = screen;
  const bottom = lines.findLastIndex((line) => line.startsWith('───'));
  const top = lines.findLastIndex(
    (line, index) => index < bottom && (line.startsWith('───') || SESSION_NAME.test(line)),
  );
  const first = lines[top + 1] ?? '';
  const footer = lines.slice(bottom + 1);
  if (top === -1 || !/^[❯>!]( |$)/.test(first) || footer.some((line) => /^ ?\S/.test(line))) return null;
  // Other programs draw a box like this one: with another cursor and their own footer, or right under a form.
  if (first.startsWith('>') && footer[0]?.startsWith('  ➜ ')) return null;
  if (footer.length === 0 && lines[top - 1]?.startsWith('───')) return null;
  const text = joinWrapped([first.slice(1), ...lines.slice(top + 2, bottom)]);
  const isHint = () => withoutSpaces(screen.textIn(top + 1, 'dim', 'inverse')).endsWith(withoutSpaces(text));
  const isEmpty =
    bottom === top + 2 &&
    !first.startsWith('!') &&
    (text === '' || PLACEHOLDER.test(text) || (text.length > 1 && isHint()));
  const addressesSubagent = /^Message @.*…$/.test(text) || footer.some((line) => /^ +◯ main\b/.test(line));
  const above = lines.slice(0, top);
  const spinner = above.findLast((line) => indentOf(line) === 0) ?? '';
  return {
    isShell: first.startsWith('!'),
    ...(addressesSubagent && { elsewhere: 'addresses the subagent that is on view' }),
    state: isEmpty ? 'empty' : 'typed',
    text: isEmpty ? '' : text,
    above,
    status: [spinner, ...footer],
  };
}

function findDialog(screen: Screen): Dialog | null {
  const box = findPromptBox(screen);
  // It has no spinner under a dialog, as another program has.
  if (!box && /^ +[\u2800-\u28ff] Waiting /.test(screen.lines.at(-1) ?? '')) return null;
  if (!box)
    return readDialog(screen, screen.lines.slice(0, SESSION_NAME.test(screen.lines.at(-1) ?? '') ? -1 : undefined));
  // While the owner has a draft in the input box, a dialog shows above the box and takes no keys.
  const notice = box.above.findLastIndex((line) => DRAFT_NOTICE.test(line));
  const dialog = box.state === 'typed' && notice !== -1 ? readDialog(screen, box.above.slice(0, notice), true) : null;
  return dialog && { ...dialog, blocked: 'its input box holds a draft, which must be sent or cleared first' };
}

function readDialog(screen: Screen, shown: readonly string[], isSuspended = false): Dialog | null {
  const lines = isSuspended ? markFirstRow(shown) : numberButton(shown, ['Submit', 'Next']);
  const menu = findDialogMenu(lines);
  // When Claude Code exits at a dialog, the dialog stays on the screen with the shell's output under it.
  if (!menu || lines.slice(menu.top).some((line) => indentOf(line) === 0)) return null;
  // Of a question whose choices scroll, the last one on screen would be taken for the field for the owner's words.
  if (/\+\d+ more option.*enter to select/.test(menu.hints)) return null;
  const edge = lines.findLastIndex((line, index) => index < menu.top && indentOf(line) === 0 && !line.startsWith('╌'));
  if (edge !== -1 && !EDGE.test(lines[edge] ?? '')) return null;
  const dialog = readBody(screen, lines.slice(edge + 1, menu.top), menu, edge !== -1);
  // A teammate's request shows in its lead's pane, and only the title says whose it is.
  const teammate = edge === -1 ? undefined : /· from the (\S+) agent/.exec(lines[edge + 1] ?? '')?.[1];
  if (teammate) dialog.request.summary += ` (for ${teammate})`;
  return dialog;
}

/** `hasTop` is false when the start of the dialog is above the top of the pane. */
function readBody(screen: Screen, lines: readonly string[], menu: Menu, hasTop: boolean): Dialog {
  // In plan mode, the path of the plan comes before a question's title.
  const body = hasTop && lines[0]?.startsWith('  Planning:') ? lines.slice(lines.indexOf('') + 1) : lines;
  const title = body.find(Boolean)?.trim() ?? '';
  if (hasTop && /^Ask( ·| {2}|$)/.test(title))
    return readQuestion(body.slice(body.findIndex(Boolean) + 1), title, menu);
  if (menu.rows.at(-1)?.below.join(' ').includes('approve with this feedback')) return readPlan(body, menu);
  const dialog = readPermission(
    screen,
    body,
    menu,
    !hasTop || isWithheld(body) || /[↑↓] \d+ more line/.test(menu.hints),
  );
  // Only a tool's dialog has dashed rules, or choices that take a note.
  const isAboutTool = body.some((line) => line.startsWith('╌')) || menu.hints.includes('tab to amend');
  return isAboutTool ? { ...dialog, excerpt: excerptOf(dialog.request, body, hasTop) } : dialog;
}

/** Claude Code shows none of a command or a file that it finds too long. */
const isWithheld = (body: readonly string[]) => joinWrapped(body).includes('cannot be shown in full');

/** A dialog that takes no keys has no cursor, and a menu is found by its cursor. */
function markFirstRow(lines: readonly string[]): readonly string[] {
  const first = lines.findLastIndex((line) => /^ {3,5}1\. /.test(line));
  if (first === -1 || lines.slice(first).some((line) => /^ +❯/.test(line))) return lines;
  return lines.with(first, lines[first]?.replace(/ {2}1/, '❯ 1') ?? '');
}

function readQuestion(body: readonly string[], title: string, menu: Menu): Dialog {
  const tabs = title.includes('·') ? [] : title.split(/ {2,}/).slice(1, -1);
  const open = tabs.filter((tab) => !tab.endsWith('✔'));
  const formId = tabs.map((tab) => tab.replace(/ ✔$/, '')).join('\n');
  const rows = menu.rows.map((row) => answerRow(row));
  if (rows[0]?.label === 'Submit answers' && !rows.some((row) => OWN_ANSWER.test(row.label))) {
    return reviewDialog('claude-review', blockText(body), rows, { id: formId, open: open.length });
  }
  const button = rows[0]?.ticked === undefined ? undefined : rows.at(-1);
  const own = rows.find((row) => OWN_ANSWER.test(row.label)) ?? rows.at(button ? -2 : -1);
  if (button) button.role = 'button';
  if (own) own.role = 'field';
  const page = { text: joinWrapped(body), rows, later: open.slice(1), formId, freeText: true };
  const typed = own && !OWN_ANSWER.test(own.label) ? joinWrapped([own.label, own.description ?? '']) : '';
  return { ...questionDialog('claude-question', page), field: own?.marked ? typed : null };
}

function readPlan(body: readonly string[], menu: Menu): Dialog {
  const feedback = menu.rows.at(-1);
  const rows = menu.rows.map((row): DialogRow => {
    if (row !== feedback) return permissionRow(row);
    return { ...permissionRow(row, PLAN_FEEDBACK), effect: 'deny', keys: ESCAPE, opensField: 'cursor' };
  });
  const start = body.findIndex(isRule);
  const shown = body.slice(start + 1, body.findLastIndex(isRule)).filter((line) => !isRule(line));
  const scrolls = /\s{2,}[↑↓]$/;
  const text = blockText(shown.map((line) => line.replace(scrolls, '')));
  const partial = shown.some((line) => scrolls.test(line));
  const summary = `Plan: ${text.split('\n', 1)[0]}`;
  const typed = joinWrapped([feedback?.text ?? '', ...(feedback?.below ?? [])]).replace(
    / ?shift\+tab to approve.*$/,
    '',
  );
  const dialog = menuDialog('claude-plan', { type: 'plan', summary, text, partial }, rows);
  const excerpt = { type: 'plan' as const, parts: wordsOf(text), isAgentsOwn: true };
  return { ...dialog, excerpt, field: feedback?.marked ? typed.replace(PLAN_FEEDBACK, '') : null };
}

/** Tab turns a plain Yes or No into a text field: the row then reads `No, ` and a placeholder or the owner's words. */
function amendment(screen: Screen, row: MenuRow, menu: Menu): string | null {
  const [, words] = /^(?:Yes|No),(.*)$/.exec(joinWrapped([row.text, ...row.below])) ?? [];
  if (words === undefined || !row.marked || menu.hints.includes('tab to amend') || words.endsWith('(esc)')) return null;
  if (words.startsWith(' and tell Claude what to do')) return '';
  const isPlainRow = row === menu.rows[0] || row === menu.rows.at(-1);
  const hasCursor = [row.text, ...row.below].some((_, index) => screen.textIn(row.line + index, 'inverse') !== '');
  const isToolDialog = menu.hints === 'esc to cancel';
  return isPlainRow && (hasCursor || isToolDialog) ? words.trim() : null;
}

function readPermission(screen: Screen, body: readonly string[], menu: Menu, partial: boolean): Dialog {
  let field: string | null = null;
  const canAmend = !menu.hints.includes('enter to confirm') && /tab to amend|(^|lines )esc to cancel$/.test(menu.hints);
  const rows = menu.rows.map((row): DialogRow => {
    const typed = row.number === null ? null : amendment(screen, row, menu);
    field ??= typed;
    const read = typed === null ? permissionRow(row) : permissionRow(row, row.text.split(',', 1)[0]);
    return canAmend && read.label === 'No' ? { ...read, opensField: 'tab' } : read;
  });
  return { ...menuDialog('claude-permission', { ...subjectOf(body, partial), partial }, rows), field };
}

type Subject = Pick<AgentRequest, 'type' | 'summary' | 'text'>;

/** The title says what such a dialog is about, but a limit may be named anywhere in it. */
function plainSubject(body: readonly string[]): Subject {
  const text = blockText(body.filter((line) => !isRule(line)));
  const type = requestTypeFromWords(text.split('\n', 1)[0] ?? '');
  return {
    type: type === 'other' && requestTypeFromWords(text) === 'limit' ? 'limit' : type,
    summary: headline(text),
    text,
  };
}

/** A tool's dialog has a title, then the command or the change between two dashed rules, then its question. */
function subjectOf(body: readonly string[], partial: boolean): Subject {
  const rules = body.flatMap((line, index) => (line.startsWith('╌') ? [index] : []));
  const bottom = rules.at(-1);
  if (bottom === undefined) return plainSubject(body);
  const [top = -1] = rules.slice(0, -1);
  const heading = blockText(body.slice(0, Math.max(top, 0))).replace(/ {2,}(\d+ of \d+)$/m, ' ($1)');
  const shown = body.slice(top + 1, bottom).filter((line) => !line.startsWith('╌'));
  const hasGutter = shown.every((line) => line.startsWith(' │'));
  const content = blockText(hasGutter ? shown.map((line) => line.slice(3)) : shown);
  const question = joinWrapped(lastParagraph(body.slice(bottom + 1)));
  const text = [heading, content, blockText(body.slice(bottom + 1))].filter(Boolean).join('\n\n');
  const [, verb, file] = EDIT_QUESTION.exec(question) ?? [];
  if (file) return { type: 'edit', summary: `${verb === 'create' ? 'Create' : 'Edit'} ${file}`, text };
  if (/^(Bash|PowerShell) command/.test(heading) || (heading === '' && hasGutter)) {
    return { type: 'command', summary: commandSummary(partial && heading === '' ? `… ${content}` : content), text };
  }
  return { type: 'other', summary: `${heading.split('\n', 1)[0] || question}: ${content}`, text };
}

/** An MCP tool's dialog names its server and itself here, also when its top is off screen. */
const MCP_TOOL = /.*This tool: (.+?) — (.+?)(?: Do you want|$)/;

/** What a tool's dialog shows of its call. `body` starts at the dialog's title if `hasTop`. */
function excerptOf({ type, partial }: AgentRequest, body: readonly string[], hasTop: boolean): Excerpt {
  const rules = body.flatMap((line, index) => (line.startsWith('╌') ? [index] : []));
  const bottom = rules.at(-1) ?? -1;
  const [top = -1] = rules.slice(0, -1);
  const shown = bottom === -1 || isWithheld(body) ? [] : body.slice(top + 1, bottom);
  const below = joinWrapped(body.slice(bottom + 1));
  const title = hasTop ? joinWrapped(body.slice(0, Math.max(top, 1))) : '';
  const isAgentsOwn = hasTop && !title.includes('· from');
  const [, server, tool] = MCP_TOOL.exec(below) ?? [];
  if (server && tool && !/^(Bash|PowerShell)/.test(title))
    return { type: 'other', parts: [], names: [server, tool], isAgentsOwn };
  const [, verb, file] = EDIT_QUESTION.exec(joinWrapped(lastParagraph(body.slice(bottom + 1)))) ?? [];
  if (file) return { type: 'edit', parts: [file, ...addedLines(shown, verb === 'create')], isAgentsOwn };
  if (hasTop && type !== 'command') return { type: 'other', parts: [], isAgentsOwn };
  const hasGutter = shown.every((line) => line.startsWith(' │'));
  const parts = [shown.map((line) => (hasGutter ? line.slice(2) : line)).join('')];
  return hasTop ? { type: 'command', parts, isWhole: !partial, isAgentsOwn } : { parts };
}

const transcript: TranscriptAdapter = {
  find: findTranscripts,
  read: readLine,
  hooks: claudeHooks,
  skip: /^\{"type":"(api-request|file-history)/,
  title: /^[✳\u2800-\u28ff◐◑◒◓] (?!Claude Code$)(.+)/,
};

/** `/clear` starts a new file, and the session's record then names that one. */
async function findTranscripts(agent: AgentToFind, context: Context): Promise<FoundTranscript[]> {
  const { session, folder } = agent;
  if (session === null || !/^[\w-]+$/.test(session)) return [];
  const projects = join(claudeHome(context), 'projects');
  const usual = join(projects, folder.replace(/[^a-zA-Z0-9]/g, '-'), session);
  const isThere = (stem: string) => existsSync(`${stem}.jsonl`);
  // A long folder's name is shortened, and a session that moves to a worktree may leave its file behind.
  const elsewhere = () => pathsIn(projects).map((project) => join(project, session));
  const stem = isThere(usual) ? usual : (elsewhere().find(isThere) ?? usual);
  const own = { path: `${stem}.jsonl`, session, owner: 'own' } as const;
  if (!agent.isAsking) return [own];
  const isFinished = (path: string) => startOf(path.replace(/jsonl$/, 'meta.json')).includes('"finished":true');
  const subagents = transcriptsSince((await agent.startedAt()) ?? 0, join(stem, 'subagents'), true)
    .filter((path) => basename(path).startsWith('agent-') && !isFinished(path))
    .map((path) => ({ path, session, owner: 'subagent' }) as const);
  const hasOtherAskers = existsSync(join(claudeHome(context), 'teams', `session-${session.slice(0, 8)}`, 'inboxes'));
  return [{ ...own, hasOtherAskers }, ...subagents];
}

function readLine(line: Record<string, unknown>): TranscriptEvent[] {
  const at = parseTime(line.timestamp);
  const place: TranscriptEvent = { is: 'facts', folder: textOf(line.cwd), version: textOf(line.version) };
  switch (line.type) {
    case 'user':
      return [place, ...readUserLine(line, at)];
    case 'assistant':
      return line.isApiErrorMessage ? [{ is: 'end', at, isInterrupted: true }] : [place, ...readResponse(line, at)];
    case 'call-started':
      return [{ is: 'started', id: String(line.toolUseId) }];
    case 'attachment':
      return textOf(fieldsOf(line.attachment).stdout)?.includes('updatedInput') ? [{ is: 'rewritten' }] : [];
    case 'system':
      if (line.subtype === 'turn_duration') return [{ is: 'end', at }];
      return line.compactMetadata ? [{ is: 'facts', context: countOf(fieldsOf(line.compactMetadata).postTokens) }] : [];
    case 'ai-title':
    case 'custom-title':
      return [{ is: 'facts', title: textOf(line.customTitle ?? line.aiTitle) }];
    default:
      return [];
  }
}

function readUserLine(line: Record<string, unknown>, at: number | null): TranscriptEvent[] {
  const { content } = fieldsOf(line.message);
  const results = recordsIn(content).filter(({ type }) => type === 'tool_result');
  const wasAllowed = String(fieldsOf(line.permissionDecision).source).startsWith('user');
  const outcome = (isError: unknown) => {
    if (line.toolDenialKind) return 'denied';
    if (wasAllowed) return 'allowed';
    return isError ? 'failed' : 'done';
  };
  if (results.length > 0)
    return results.map((block) => ({ is: 'result', id: String(block.tool_use_id), outcome: outcome(block.is_error) }));
  const text = textIn(content);
  if (text.startsWith('[Request interrupted by user')) return [{ is: 'end', at, isInterrupted: true }];
  const skill = line.isMeta === true && /^Base directory for this skill: (.+)/.exec(text)?.[1];
  if (skill) return [{ is: 'loaded', path: join(skill, 'SKILL.md') }];
  // What starts with a tag is the program's own, unless it says that a person typed it.
  const isOwn = text.startsWith('<') && fieldsOf(line.origin).kind !== 'human';
  if (line.isMeta || line.isCompactSummary || isOwn) return [];
  const command = [...text.matchAll(/<command-(?:name|args)>([^<]*)/g)].map(([, part]) => part).join(' ');
  const isQueued = line.promptSource === undefined ? undefined : line.promptSource !== 'typed';
  return [{ is: 'prompt', id: String(line.uuid), text: command.trim() || text, at, isQueued }];
}

/** Each block of a response has a line of its own, which is written once the block is whole. */
function readResponse(line: Record<string, unknown>, at: number | null): TranscriptEvent[] {
  const { id, model, content, usage, stop_reason } = fieldsOf(line.message);
  if (model === '<synthetic>') return [];
  const counts = fieldsOf(usage);
  const cached = countOf(counts.cache_read_input_tokens) + countOf(counts.cache_creation_input_tokens);
  const [input, output] = [countOf(counts.input_tokens) + cached, countOf(counts.output_tokens)];
  const text = textIn(content);
  const calls = recordsIn(content).filter(({ type }) => type === 'tool_use');
  return [
    { is: 'facts', model: textOf(model) },
    ...(usage ? [{ is: 'usage', id: String(id), input, output, context: input + output } as const] : []),
    ...(text ? [{ is: 'words', id: String(line.uuid), text, at, isFinal: stop_reason === 'end_turn' } as const] : []),
    ...calls.flatMap((call): TranscriptEvent[] => [
      { is: 'call', id: String(call.id), use: claudeToolUse(String(call.name), call.input) },
    ]),
  ];
}

/** Enter, unless the user's `keybindings.json` gives it another job. Then it is their own key, if that is Ctrl and a letter. */
function submitKey(context: Context): string | null {
  let blocks: Record<string, unknown>[];
  try {
    blocks = recordsIn(
      fieldsOf(JSON.parse(readFileSync(join(claudeHome(context), 'keybindings.json'), 'utf8'))).bindings,
    );
  } catch {
    return '\r';
  }
  const inChat = blocks
    .filter((block) => block.context === 'Chat')
    .flatMap(({ bindings }) => Object.entries(fieldsOf(bindings)));
  const jobs = new Map<string, unknown>([
    ['enter', 'chat:submit'],
    ...inChat.map(([key, job]): [string, unknown] => [key.toLowerCase(), job]),
  ]);
  if (jobs.get('enter') === 'chat:submit') return '\r';
  // Ctrl-m, Ctrl-j, Ctrl-i and Ctrl-h reach a program as Enter, a new line, Tab and Backspace.
  const [key] = [...jobs].find(([key, job]) => job === 'chat:submit' && /^ctrl\+[a-gk-ln-z]$/.test(key)) ?? [];
  return key ? String.fromCharCode(key.charCodeAt(key.length - 1) & 0x1f) : null;
}

export const claude: AgentProgram = {
  name: 'claude',
  commands: ['claude'],
  about: {
    title: 'Claude Code',
    package: '@anthropic-ai/claude-code',
    proved: '2.1.358',
    variables: ['CLAUDECODE'],
    skills: '.claude/skills',
  },
  path: /\/@anthropic-ai\/claude-code\/cli[\w-]*\.c?js$|\/claude\/versions\/[\d.]+$/,
  readArguments(args) {
    const { subcommand, operand, values } = readArguments(args, [
      'name,n',
      'agent',
      'model',
      'resume,r',
      'worktree,w',
      'add-dir',
    ]);
    return {
      isNoAgent:
        /^(agents|auth|daemon|doctor|install|logs|mcp|plugins?|setup-token|stop|update)$/.test(subcommand) ||
        'bg' in values,
      isOneShot: 'p' in values || 'print' in values,
      attachesTo: subcommand === 'attach' ? operand : undefined,
    };
  },
  choose: 'digit',
  submitKey,
  settleMs: 350,
  launch: {
    // Even after `--`, a prompt such as "update" is taken for a subcommand, unless it ends in a space.
    prompt: (text) => ['--', /\s/.test(text) ? text : `${text} `],
    newSession: (id) => ['--session-id', id],
    resume: (id) => ['--resume', id],
    keeps: [
      '--model <name>',
      '--agent <name>',
      '--permission-mode <mode>',
      '--settings <file>',
      '--setting-sources <names>',
      '--plugin-dir <path>',
      '--tools <names...>',
      '--disallowedTools, --disallowed-tools <names...>',
      '--restricted',
      '--safe-mode',
      '--strict-mcp-config',
      '--disable-slash-commands',
    ],
  },
  transcript,
  channels(context) {
    const sessions = new LiveClaudeSessions(context);
    return [claudePluginChannel(context, sessions), claudeRecordChannel(sessions)];
  },
  screens: {
    from: 'layout',
    findDialog,
    findPromptBox,
    working: /^ .*esc to interrupt|^[·✢✳✶✻✽*] (\S[^·]*…|.* · retrying in)/,
    retrying: /^\S (?<reason>.*) · retrying in (?<wait>[\dhms ]+)(.*attempt (?<attempt>\d+))?/,
    unknownCommand: /(^|\n)∷ Unknown command:\s+(?<name>\S+?)\.?( .*)?(\n(∷ Args from unknown.*| .*)?)*$/,
    workingTitle: /^[\u2800-\u28ff◐◑◒◓]/,
    transcript: {
      entryStart: /^\S|^ {1,2}[▐▝]|^ {2}tmux focus-events|^ {20,}ctrl\+y to paste/,
      aside: /^([✻※]| +(tmux focus-events|ctrl\+y to paste))/,
      trailer: /(\n+ {2}(\d+\/\d+ tasks? done|\d+ teammates? started)[\s\S]*)?$/,
      // Claude Code draws a reply that starts with "API Error" as it draws a real one.
      reply: /^[●⏺] (?![\s\S]*\n {2}⎿)|^∷ (?=API Error)/,
      success: /^✻ .* · done /,
      error:
        /^∷ (?!Interrupted)|^[❯●⏺] [\s\S]*?\n {2}⎿ +(?=API Error|Credit balance|You['’](ve hit|re out)|.*(limit reached|\/login))/,
    },
  },
};
