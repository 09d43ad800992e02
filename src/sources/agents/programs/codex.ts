/** Codex's screens and transcripts. Its dialogs have no frame, so their start is known by their bold title. */
import { join } from 'node:path';
import { isRecord, textOf } from '../../../model/json-value.ts';
import { DAY, parseTime, toIso } from '../../../model/time.ts';
import { filesWrittenBy } from '../../../programs/process-facts.ts';
import {
  detailsOf,
  type FileChange,
  fieldsOf,
  otherUse,
  questionsUse,
  type ToolUse,
} from '../../shared/requests/tool-use.ts';
import type { Context } from '../../system.ts';
import { codexDaemonChannel } from '../channels/codex-daemon/channel.ts';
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
} from '../screen/dialog.ts';
import { blockText, indentOf, isRule, joinWrapped, withoutSpaces } from '../screen/lines.ts';
import { findDialogMenu, type Menu, type MenuRow } from '../screen/menu.ts';
import type { Screen } from '../screen/screen.ts';
import { entriesOf, type TranscriptFormat } from '../screen/transcript.ts';
import {
  type AgentToFind,
  countOf,
  type FoundTranscript,
  pathsIn,
  type StepOutcome,
  type TranscriptAdapter,
  type TranscriptEvent,
  textIn,
} from '../transcripts/format.ts';
import { startOf } from '../transcripts/transcript-file.ts';
import { readArguments } from './arguments.ts';
import type { AgentProgram, PromptBox } from './program.ts';

const TITLE = /^ {2}(Would you like to |Do you want to |Implement this plan\?|Question \d+\/\d+)/;
const CUT_OFF = /^\s*\[… \d+ lines\]/;
const FILE_CHANGE = /^• (Added|Edited|Deleted) .*\(\+(\d+) -(\d+)\)/s;
const MOST_FOOTER_LINES = 4;
/** The line above the input box while a turn runs. Queued prompts may follow it. */
const PROGRESS = /^[•◦] .*\((\d+[hms] )+• esc to/;

const transcript: TranscriptFormat = {
  entryStart: /^[›•■▸✔✗⚠─]|^ {2}>_ |^ {4}▸ /,
  aside: /^(• Model changed to|▸ Worked for|[⚠─])/,
  reply: /^• (?!(Ran|Explored|Added|Edited|Deleted|Called) [\s\S]*\n +(└|\d+ [+-]))/,
  error: /^■ (?!Conversation interrupted)/,
  trailer: /(\n {2}└ Tip: .*(\n {4}.*)*)?(\n+ {2}Worked for .*)?$/,
};

/** The box is drawn between two rules, or as a shaded band where the terminal tells its background colour. */
function findPromptBox(screen: Screen): PromptBox | null {
  const { lines } = screen;
  const first = lines.findLastIndex((line) => indentOf(line) === 0 && !line.startsWith('───'));
  const line = lines[first] ?? '';
  if (!/^[›!]( |$)/.test(line)) return null;
  const end = lines.findLastIndex((each) => each === '' || each.startsWith('───'));
  const status = lines.slice(end + 1);
  // The Command Center has a box too, where Enter opens the selected agent or starts a new one.
  const isAgentList = /\benter open\b/.test(status.join(' ')) || /^ {2}Command Center/.test(lines[0] ?? '');
  if (end <= first || status.length > MOST_FOOTER_LINES || isAgentList) return null;
  const text = joinWrapped([line.slice(1), ...lines.slice(first + 1, end)]);
  const isHint =
    text === 'Ask Codex to do anything' || withoutSpaces(screen.textIn(first, 'dim')) === withoutSpaces(text);
  const isEmpty = line.startsWith('›') && isHint;
  const above = lines.slice(0, lines[first - 1]?.startsWith('───') ? first - 1 : first);
  const entries = entriesOf(above, transcript);
  // Codex keeps the last prompt on the top line while a long reply scrolls under it.
  const isPinned = entries.length === 1 && above[0]?.startsWith('› ') && /\n {2}Worked for /.test(entries[0] ?? '');
  return {
    isShell: line.startsWith('!'),
    state: isEmpty ? 'empty' : 'typed',
    text: isEmpty ? '' : text,
    above: above.slice(isPinned ? 1 : 0),
    status: [
      ...above
        .slice(above.findLastIndex((each) => /^ {2}Worked for /.test(each)) + 1)
        .flatMap((each, index, all) => (PROGRESS.test(each) ? withCause(each, all.slice(index + 1)) : [])),
      ...status,
    ],
  };
}

/** While Codex retries a request, the lines under its progress line say why. */
const withCause = (progress: string, below: readonly string[]) =>
  joinWrapped([progress, ...(/^( {2}└ .*(\n {4}.*)*)?/.exec(below.join('\n'))?.[0].split('\n') ?? [])]);

/** A row with its description in a second column, which may wrap. */
function columns({ text, below }: MenuRow): [string, string] {
  const [label = '', ...beside] = text.split(/ {2,}/);
  return beside.length === 0 ? [joinWrapped([label, ...below]), ''] : [label, joinWrapped([...beside, ...below])];
}

/** The line of the dialog's title. A command may quote the title, but only the real one is bold. */
function titleLine(screen: Screen, menu: Menu): number {
  const above = screen.lines.slice(0, menu.top);
  const start = above.findLastIndex((line) => indentOf(line) === 0) + 1;
  const titles = above.flatMap((line, index) => (index >= start && TITLE.test(line) ? [index] : []));
  if (titles.length < 2) return titles[0] ?? -1;
  return titles.findLast((index) => screen.textIn(index, 'bold').trim() !== '') ?? titles[0] ?? -1;
}

function findDialog(screen: Screen): Dialog | null {
  const { lines, notes } = withoutNotes(screen.lines);
  const menu = findDialogMenu(lines);
  if (!menu || menu.hints === '' || menu.rows[0]?.number === null) return null;
  // Its cursor stands at the left edge, or just beside it.
  if (!menu.rows.some(({ line }) => /^ {0,2}›/.test(lines[line] ?? ''))) return null;
  const title = titleLine(screen, menu);
  const body = lines.slice(title, menu.top);
  if (title === -1) return readOther(lines, menu);
  const heading = joinWrapped(body.slice(0, 3));
  if (heading.startsWith('Question ')) return { ...readQuestion(body, menu), field: notes };
  const entries = entriesOf(lines.slice(0, title), transcript);
  if (heading.startsWith('Implement')) return { ...readPlan(entries, menu), excerpt: { type: 'plan', parts: [] } };
  const rows = menu.rows.map((row) => permissionRow(row));
  const text = blockText(body);
  const partial = body.some((line) => CUT_OFF.test(line));
  const uncut = body.slice(0, partial ? body.findIndex((line) => CUT_OFF.test(line)) : undefined);
  if (heading.startsWith('Would you like to make the following edits?')) {
    const parts = uncut.join('').split('  Destination: ').slice(1);
    return { ...readEdit(entries.at(-1) ?? '', text, rows), excerpt: { type: 'edit', parts } };
  }
  // The reason is the model's own text, in italics, and may have a line that looks like the command.
  const start = body.findIndex(
    (line, index) => line.startsWith('  $ ') && screen.textIn(title + index, 'italic').trim() === '',
  );
  if (start === -1) {
    const dialog = menuDialog('codex-permission', { type: 'other', summary: headline(text), text, partial }, rows);
    const isCommand = partial && heading.startsWith('Would you like to run the following command?');
    return isCommand ? { ...dialog, excerpt: { type: 'command', parts: [] } } : dialog;
  }
  const summary = commandSummary(blockText(body.slice(start)).slice(2));
  const excerpt = { type: 'command' as const, parts: [uncut.slice(start).join('').slice(4)], isWhole: !partial };
  return { ...menuDialog('codex-command', { type: 'command', summary, text, partial }, rows), excerpt };
}

/** Takes out the field that Tab opens between a question's choices and its hints. */
function withoutNotes(lines: readonly string[]): { lines: readonly string[]; notes: string | null } {
  const hints = lines.findLastIndex((line) => /^ {2}tab or esc to clear/.test(line));
  const start = lines.findLastIndex((line, index) => index < hints && /^ {2}›( |$)/.test(line));
  if (start === -1 || lines.slice(hints).some((line) => indentOf(line) === 0)) return { lines, notes: null };
  const notes = joinWrapped(lines.slice(start, hints).filter((line) => !isRule(line))).slice(2);
  const kept = [...lines.slice(0, isRule(lines[start - 1] ?? '') ? start - 1 : start), ...lines.slice(hints)];
  return { lines: kept, notes: notes === 'Add notes' ? '' : notes };
}

function readQuestion(body: readonly string[], menu: Menu): Dialog {
  const [, at = 1, count = 1, open = 1] = (/(\d+)\/(\d+)(?: \((\d+) unanswered)?/.exec(body[0] ?? '') ?? []).map(
    (number) => Number(number) || 1,
  );
  const rows = menu.rows.map((row) => answerRow(row, ...columns(row)));
  const last = rows.at(-1);
  const freeText = last?.label === 'None of the above';
  if (last && freeText) last.opensField = 'tab';
  const later = Array.from({ length: Math.min(open - 1, count - at) }, (_, index) => `Question ${at + index + 1}`);
  return questionDialog('codex-question', {
    text: joinWrapped(body.slice(1)),
    rows,
    later,
    formId: `${count}`,
    freeText,
  });
}

function readPlan(entries: readonly string[], menu: Menu): Dialog {
  const entry = entries.findLast((each) => !transcript.aside.test(each)) ?? '';
  const lines = entry.replace(transcript.trailer ?? '', '').split('\n');
  const text = blockText(lines.slice(transcript.entryStart.test(lines[0] ?? '') ? 1 : 0));
  const summary = `Plan: ${text.split('\n', 1)[0]?.replace(/^#+ /, '')}`;
  const rows = menu.rows.map((row) => permissionRow(row, ...columns(row)));
  return menuDialog('codex-plan', { type: 'plan', summary, text, partial: !entry.startsWith('• Proposed Plan') }, rows);
}

/** The dialog names the files, and the entry above it shows the first lines of the change. */
function readEdit(entry: string, dialog: string, rows: DialogRow[]): Dialog {
  const [, , added, removed] = FILE_CHANGE.exec(entry) ?? [];
  const change = added === undefined ? [] : entry.split('\n').filter((line) => line.trim() !== '+ Show details');
  const shown = change.filter((line) => /^ +\d+ [+-]/.test(line)).length;
  // Codex cuts its preview off after a few rows, even within a line, and does not say so.
  const hasWrappedLine = /\n +\d+ [+-].*\n {5,}(?!\d+ [ +-])\S/.test(change.join('\n'));
  const files = [...dialog.matchAll(/^Destination: (.*)$/gm)].map(([, file]) => file).join(', ');
  const summary = `Edit ${/^• \w+ (.*) \(\+/.exec(change[0] ?? '')?.[1] ?? (files || 'files')}`;
  const text = [dialog, change.join('\n').slice(2)].filter(Boolean).join('\n\n');
  return menuDialog(
    'codex-edit',
    { type: 'edit', summary, text, partial: hasWrappedLine || !(shown >= Number(added) + Number(removed)) },
    rows,
  );
}

function readOther(lines: readonly string[], menu: Menu): Dialog | null {
  const above = lines.slice(0, menu.top);
  const text = blockText(above.slice(above.findLastIndex((line) => indentOf(line) === 0) + 1));
  // A menu with no text above it is a dialog that is half erased.
  if (text === '') return null;
  const type = requestTypeFromWords(text);
  const rows = menu.rows.map((row) => permissionRow(row, ...columns(row)));
  const back = type === 'trust' ? rows.find((row) => row.label.startsWith('Back to')) : undefined;
  if (back) back.effect = 'deny';
  const isKnown = type === 'trust' || /^.*\b(usage|rate) limits?\b/.test(text);
  const subject = { type: isKnown ? type : 'other', summary: headline(text), text };
  // The call's own arguments may quote this question, and then nothing says which is the real one.
  const [tool, quoted] = joinWrapped([text]).matchAll(/Allow the (\S+) MCP server to run tool "(.+?)"\?/g);
  const excerpt = tool && !quoted ? { type: 'other' as const, parts: [], names: tool.slice(1) } : undefined;
  return { ...menuDialog('codex-menu', subject, rows), needsEnter: true, excerpt };
}

const rollout: TranscriptAdapter = {
  find: findRollouts,
  read: readLine,
  hooks: {
    event: 'PreToolUse',
    files: (_, context) =>
      [codexHome(context), '.codex', '/etc/codex'].flatMap((at) => [join(at, 'hooks.json'), join(at, 'config.toml')]),
  },
  skip: /"type":"(session_meta|world_state|compacted)"/,
  title: /^(?:[\u2800-\u28ff] )?(?:\[ . \] Action Required \| |(?!\[ . \]|[\u2800-\u28ff]))(.+) \| [^|]+$/,
};

const codexHome = ({ env, home }: Context) => env.CODEX_HOME || join(home, '.codex');

const ROLLOUT = /\/rollout-[^/]*-([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.jsonl$/;

/**
 * Codex holds the file of each of its threads open for writing, also after `/clear`. Where its daemon does that, it names
 * them. A file that it only reads is another's: as it starts, it reads those of all recent threads.
 */
async function findRollouts(agent: AgentToFind, context: Context): Promise<FoundTranscript[]> {
  const found = (path: string, owner: FoundTranscript['owner']): FoundTranscript[] => {
    const session = ROLLOUT.exec(path)?.[1];
    if (!session) return [];
    const isSubagent = startOf(path).includes('"source":{"subagent"');
    return isSubagent && !agent.isAsking ? [] : [{ path, session, owner: isSubagent ? 'subagent' : owner }];
  };
  const pids = agent.processes.map(({ pid }) => pid);
  const held = [...new Set(await filesWrittenBy(pids, context.run))].flatMap((path) => found(path, 'own'));
  if (held.length > 0) return held;
  const sessions = join(codexHome(context), 'sessions');
  return (agent.session ? [agent.session] : agent.sessionsNearby).flatMap((id) => {
    // A thread's id starts with the time at which it began, and its file is in the folder of that day, in some zone.
    const began = Number.parseInt(id.replace('-', '').slice(0, 12), 16) || 0;
    const days = [0, -DAY, DAY].map((shift) =>
      toIso(began + shift)
        .slice(0, 10)
        .replaceAll('-', '/'),
    );
    const path = days.flatMap((day) => pathsIn(join(sessions, day))).find((each) => each.endsWith(`-${id}.jsonl`));
    return path ? found(path, agent.session ? 'own' : 'nearby') : [];
  });
}

function readLine(line: Record<string, unknown>): TranscriptEvent[] {
  const payload = fieldsOf(line.payload);
  const at = parseTime(line.timestamp);
  const id = String(payload.call_id ?? payload.turn_id);
  switch (payload.type ?? line.type) {
    case 'turn_context':
      return [{ is: 'facts', model: textOf(payload.model), folder: textOf(payload.cwd) }];
    case 'item_completed':
      return readItem(fieldsOf(payload.item), at);
    case 'user_message':
      return [{ is: 'prompt', id: String(line.timestamp), text: textOf(payload.message) ?? '', at }];
    case 'function_call':
    case 'custom_tool_call':
      return [readCall(id, payload)];
    case 'function_call_output':
    case 'custom_tool_call_output':
      return [{ is: 'result', id, outcome: outcomeOf(textIn(payload.output)) }];
    case 'token_count': {
      const { total_token_usage: total, last_token_usage: last, model_context_window } = fieldsOf(payload.info);
      if (!isRecord(total)) return [];
      const [input, output] = [countOf(total.input_tokens), countOf(total.output_tokens)];
      return [
        { is: 'usage', id: `${input} ${output}`, input: 0, output: 0, context: countOf(fieldsOf(last).total_tokens) },
        { is: 'facts', input, output, window: countOf(model_context_window) || null },
      ];
    }
    case 'task_complete': {
      const text = textOf(payload.last_agent_message);
      return [...(text ? [{ is: 'words', id, text, at, isFinal: true } as const] : []), { is: 'end', at }];
    }
    case 'turn_aborted':
      return [{ is: 'end', at, isInterrupted: true }];
    default:
      return [];
  }
}

const OUTCOMES = new Map<unknown, StepOutcome>([
  ['completed', 'done'],
  ['declined', 'denied'],
  ['failed', 'failed'],
]);

function readItem({ type, id, content, text, status }: Record<string, unknown>, at: number | null): TranscriptEvent[] {
  if (type === 'UserMessage') return [{ is: 'prompt', id: String(id), text: textIn(content), at }];
  if (type === 'Plan') return [{ is: 'call', id: String(id), use: { type: 'plan', text: textOf(text) ?? '' } }];
  const outcome = OUTCOMES.get(status);
  // When a turn is aborted, Codex may write that a call was aborted, and only then that it had run.
  return outcome ? [{ is: 'result', id: String(id), outcome, replacesStopped: true }] : [];
}

/** A no ends the turn, and is written down as an interruption is. */
function outcomeOf(output: string): StepOutcome {
  if (/^(Wall time.*\n)?aborted by user/.test(output)) return 'stopped';
  return /^.*rejected by user/.test(output) ? 'denied' : 'done';
}

function readCall(id: string, { name, namespace, arguments: json, input }: Record<string, unknown>): TranscriptEvent {
  const fields = typeof json === 'string' ? argumentsIn(json) : { input };
  const call = (use: ToolUse | null, needsApproval = false): TranscriptEvent => {
    const server = textOf(namespace)?.replace(/(__)?$/, '__') ?? '';
    return { is: 'call', id, use: use ?? otherUse(`${server}${name}`, fields), needsApproval };
  };
  if (textOf(namespace)?.startsWith('mcp__')) return call(null);
  if (name === 'apply_patch') return call(patchUse(String(fields.input)));
  if (name === 'request_user_input') return call(questionsUse(fields));
  const { cmd: command, workdir, justification, sandbox_permissions: permissions, ...others } = fields;
  if (name !== 'exec_command' || typeof command !== 'string') return call(null);
  const { yield_time_ms, max_output_tokens, prefix_rule, ...telling } = others;
  const details = detailsOf({ Reason: justification, ...telling });
  const folder = typeof workdir === 'string' ? workdir : undefined;
  return call({ type: 'command', command, folder, details }, permissions === 'require_escalated');
}

/** The model writes the arguments, and may get their JSON wrong. */
function argumentsIn(json: string): Record<string, unknown> {
  try {
    return fieldsOf(JSON.parse(json));
  } catch {
    return { arguments: json };
  }
}

const PATCH_VERBS = { Add: 'Create', Update: 'Edit', Delete: 'Delete' } as const;

/** `null` for a patch with any line that Codex might read otherwise. */
function patchUse(patch: string): ToolUse | null {
  const files: { change: Omit<FileChange, 'hunks'>; lines: string[] }[] = [];
  for (const line of patch.trim().split('\n')) {
    const [, kind, path = ''] = /^\*\*\* (Add|Update|Delete) File: (.+)$/.exec(line.trimEnd()) ?? [];
    const file = files.at(-1);
    if (kind) files.push({ change: { verb: PATCH_VERBS[kind as keyof typeof PATCH_VERBS], path }, lines: [] });
    else if (file && line.startsWith('*** Move to: ')) file.change.movedTo = line.slice('*** Move to: '.length);
    else if (file && /^([-+@]|$| (?!\s*\*\*\* ))/.test(line)) file.lines.push(line);
    else if (!/^\*\*\* (Begin Patch|End Patch|End of File)$/.test(line)) return null;
  }
  const changes = files.map(({ change, lines }): FileChange => {
    // Adding a file replaces one that is there.
    const content = change.verb === 'Create' ? lines.map((line) => `${line.slice(1)}\n`).join('') : '';
    return { ...change, hunks: lines.join('\n'), apply: change.verb === 'Edit' ? undefined : () => content };
  });
  return changes.length > 0 ? { type: 'edit', changes } : null;
}

export const codex: AgentProgram = {
  name: 'codex',
  commands: ['codex'],
  about: {
    title: 'Codex',
    package: '@openai/codex',
    proved: '0.177.3',
    variables: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED', 'CODEX_CI'],
  },
  path: /\/codex-(x86_64|aarch64)-[\w-]+$/,
  readArguments(args) {
    const { subcommand, values } = readArguments(args, [
      'cd,C',
      'config,c',
      'model,m',
      'profile,p',
      'sandbox,s',
      'ask-for-approval,a',
      'add-dir',
    ]);
    return {
      isNoAgent: /^(agents|app-server|doctor|exec-server|log(in|out)|mcp|plugin|remote-control|sandbox|update)$/.test(
        subcommand,
      ),
      isOneShot: /^(e|exec|review)$/.test(subcommand),
      folder: typeof values.cd === 'string' ? values.cd : undefined,
    };
  },
  choose: 'digit',
  settleMs: 200,
  launch: {
    prompt: (text) => ['--', text],
    resume: (id) => ['resume', id],
    resumeLatest: ['resume', '--last'],
    keeps: [
      '-m, --model <name>',
      '-p, --profile <name>',
      '-c, --config <setting>',
      '-s, --sandbox <mode>',
      '-a, --ask-for-approval <policy>',
      '--disable <feature>',
      '--oss',
      '--local-provider <name>',
    ],
  },
  transcript: rollout,
  channels: (context) => [codexDaemonChannel(context)],
  // The daemon runs every thread's commands with the variables of the pane that started the daemon.
  async whyPaneIsUnknown(context) {
    const { CODEX_THREAD_ID } = context.env;
    const threads = CODEX_THREAD_ID ? await codexDaemonChannel(context).look() : [];
    const isInDaemon = threads.some(({ session }) => session === CODEX_THREAD_ID);
    return isInDaemon ? "Under Codex's daemon, a command cannot tell which pane it is in." : null;
  },
  screens: {
    from: 'layout',
    findDialog,
    findPromptBox,
    transcript,
    retrying:
      /Reconnecting\.* (?<attempt>\d+)\/.*?└ (?<reason>.*?)( Please try again in (?<wait>[\d.]+s|\d+[hm](?!s))?.*)?$/,
    working: /esc to interrupt|• esc to|tab to queue/,
    workingTitle: /^[\u2800-\u28ff]/,
    askingTitle: /^\[ . \] Action Required/,
    queueKey: '\t',
  },
};
