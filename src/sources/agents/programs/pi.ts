/** Pi's screens and sessions. Pi asks nothing by itself, but an extension may put a list or a field in the place of its input box. */
import { join } from 'node:path';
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
import { answerRow, type Dialog, headline, menuDialog, permissionRow, questionDialog } from '../screen/dialog.ts';
import { blockText, joinWrapped } from '../screen/lines.ts';
import type { Screen } from '../screen/screen.ts';
import type { TurnEnd } from '../screen/transcript.ts';
import {
  type AgentToFind,
  countOf,
  type FoundTranscript,
  type TranscriptEvent,
  textIn,
  transcriptsSince,
} from '../transcripts/format.ts';
import { startOf } from '../transcripts/transcript-file.ts';
import { readArguments } from './arguments.ts';
import type { AgentProgram, PromptBox } from './program.ts';

/** The footer says how full the context is, as in `0.1%/128k`. */
const FOOTER = /(^| )([\d.]+%|\?)\/[\d.]+[kM]?( |$)/;
const SPINNER = /^ [\u2800-\u28ff] /;

/** What lies between the last two rules, if Pi's footer is under them. `top` is -1 if the first is off the screen. */
function lastPanel({ lines }: Screen): { top: number; inside: string[] } | null {
  const bottom = lines.findLastIndex((line) => line.startsWith('───'));
  if (bottom === -1 || !lines.slice(Math.max(bottom, lines.length - 2)).some((line) => FOOTER.test(line))) return null;
  const top = lines.findLastIndex((line, at) => at < bottom && line.startsWith('───'));
  return { top, inside: lines.slice(top + 1, bottom) };
}

function findDialog(screen: Screen): Dialog | null {
  const { top, inside } = lastPanel(screen) ?? { top: -1, inside: [] };
  const hints = inside.findLastIndex(Boolean);
  // The input box has no blank line at its end, so what is typed there is no dialog.
  if (inside.at(-1) !== '' || !/^ (↑↓ navigate {2}enter select|enter submit) {2}\S+ cancel$/.test(inside[hints] ?? ''))
    return null;
  const first = inside.slice(0, hints - 1).lastIndexOf('') + 1;
  const [body, list] = [inside.slice(0, first), inside.slice(first, hints - 1)];
  const text = blockText(body);
  const page = { text: joinWrapped(body), later: [], formId: '', partial: top === -1 };
  if (inside[hints]?.startsWith(' enter')) {
    const dialog = questionDialog('pi-question', { ...page, rows: [], freeText: true });
    return { ...dialog, excerpt: undefined, field: joinWrapped(list).replace(/^> ?/, '') };
  }
  // A label that wraps goes on at the left edge.
  const starts = list.flatMap((line, at) => (/^ [→ ] \S/.test(line) ? at : []));
  const menu = starts.map((line, index) => ({
    number: null,
    text: joinWrapped(list.slice(line, starts[index + 1])).replace(/^→ /, ''),
    below: [],
    marked: list[line]?.startsWith(' →') ?? false,
    line,
  }));
  if (first === 0 || starts[0] !== 0 || menu.filter(({ marked }) => marked).length !== 1) return null;
  const rows = menu.map((row) => permissionRow(row));
  if (!rows.some(({ effect }) => effect === 'allow' || effect === 'widen')) {
    const answers = menu.map((row) => answerRow(row));
    return { ...questionDialog('pi-question', { ...page, rows: answers, freeText: false }), excerpt: undefined };
  }
  // Pi's example of a gate has a heading, the command, and this question.
  const subject = /^(?:.*:\n\n)?([\s\S]+)\n\nAllow\?$/.exec(text)?.[1];
  const summary = subject ? `Allow ${subject.trim().replace(/\n.*/s, ' …')}` : headline(text);
  const dialog = menuDialog('pi-menu', { type: 'other', summary, text, partial: top === -1 }, rows);
  // An extension can rewrite a call, and those on Pi's command line cannot be seen. So only a whole command is matched.
  if (!subject || top === -1) return dialog;
  return { ...dialog, excerpt: { type: 'command', parts: [subject], isWhole: true } };
}

function findPromptBox(screen: Screen): PromptBox | null {
  const { top, inside } = lastPanel(screen) ?? { top: -1, inside: [] };
  // Its own lists, such as that of the models, start with a blank line.
  if (top === -1 || inside.length === 0 || (inside[0] === '' && inside.length > 1)) return null;
  const text = joinWrapped(inside);
  const above = screen.lines.slice(0, top);
  const shaded = above.findLastIndex((_, line) => screen.isShaded(line));
  const status = above.filter(
    (line, at) => at > shaded && SPINNER.test(line) && screen.isColoured(at, line.slice(1, 2)),
  );
  const end = turnEndIn(screen, shaded, top);
  return { state: text === '' ? 'empty' : 'typed', isShell: text.startsWith('!'), text, above, status, end };
}

/** Prompts and calls are shaded, Pi's own notices are coloured, and a reply is neither. */
function turnEndIn(screen: Screen, shaded: number, end: number): TurnEnd {
  const lines = screen.lines.slice(0, end);
  const last = lines.slice(0, lines.findLastIndex(Boolean)).lastIndexOf('') + 1;
  const notice = joinWrapped(lines.slice(last));
  if (/^(Error: |Operation aborted)/.test(notice) && screen.isColoured(last, notice.slice(0, 5)))
    return /aborted|cancelled/.test(notice) ? { is: 'nothing' } : { is: 'error', text: notice.slice('Error: '.length) };
  const text = shaded === -1 ? '' : blockText(lines.slice(shaded + 1));
  return text === '' ? { is: 'nothing' } : { is: 'reply', text };
}

/** Pi holds no file open and hides its arguments, so any session of the folder that moved since it began may be its. */
async function findSessions(agent: AgentToFind, { env, home }: Context): Promise<FoundTranscript[]> {
  const since = agent.session ? 0 : await agent.startedAt();
  const ofFolder = `--${agent.folder.slice(1).replace(/[/\\:]/g, '-')}--`;
  const folder =
    env.PI_CODING_AGENT_SESSION_DIR || join(env.PI_CODING_AGENT_DIR || join(home, '.pi/agent'), 'sessions', ofFolder);
  return (since === null ? [] : transcriptsSince(since, folder))
    .filter((path) => path.endsWith(`${agent.session ?? ''}.jsonl`))
    .flatMap((path): FoundTranscript[] => {
      const [, session, began] = /"id":"([\w-]+)","timestamp":"([^"]+)"/.exec(startOf(path)) ?? [];
      return session ? [{ path, session, owner: 'nearby', startedAt: parseTime(began) ?? undefined }] : [];
    });
}

function readLine(line: ToolInput): TranscriptEvent[] {
  if (line.type === 'session') return [{ is: 'facts', folder: textOf(line.cwd) }];
  if (line.type === 'session_info') return [{ is: 'facts', title: textOf(line.name) }];
  const { role, content, toolCallId, isError, model, usage, stopReason } = fieldsOf(line.message);
  const [id, at, text] = [String(line.id), parseTime(line.timestamp), textIn(content).trim()];
  if (role === 'user') return [{ is: 'prompt', id, text, at }];
  if (role === 'toolResult') return [{ is: 'result', id: String(toolCallId), outcome: isError ? 'failed' : 'done' }];
  if (role !== 'assistant') return [];
  if (stopReason === 'aborted' || stopReason === 'error') return [{ is: 'end', at, isInterrupted: true }];
  const { output, totalTokens } = fieldsOf(usage);
  const context = countOf(totalTokens);
  const calls = recordsIn(content)
    .filter(({ type }) => type === 'toolCall')
    .map(
      ({ id, name, arguments: input }) =>
        ({ is: 'call', id: String(id), use: useOf(String(name), fieldsOf(input)) }) as const,
    );
  const ending = [{ is: 'words', id, text, at, isFinal: true } as const, { is: 'end', at } as const];
  return [
    { is: 'facts', model: textOf(model) },
    { is: 'usage', id, input: context - countOf(output), output: countOf(output), context },
    ...(calls.length > 0 ? calls : ending.slice(text ? 0 : 1)),
  ];
}

function useOf(name: string, input: ToolInput): ToolUse {
  const { command, ...others } = input;
  if (name === 'bash' && typeof command === 'string') return { type: 'command', command, details: detailsOf(others) };
  const edits = recordsIn(input.edits).map(({ oldText, newText }) => ({ old_string: oldText, new_string: newText }));
  const use =
    (name === 'write' && writeUse({ file_path: input.path, content: input.content })) ||
    (name === 'edit' && edits.length > 0 && replaceUse({ file_path: input.path, edits }));
  return use || otherUse(name, input);
}

export const pi: AgentProgram = {
  name: 'pi',
  commands: ['pi'],
  path: /\/pi-coding-agent\/dist\/cli\.js$/,
  about: { title: 'Pi', package: '@mariozechner/pi-coding-agent', proved: '0.73.1', variables: ['PI_CODING_AGENT'] },
  readArguments(args) {
    const { subcommand, values } = readArguments(args, ['model', 'provider', 'session', 'mode', 'extension,e']);
    // A number is for the program of the same name that prints the digits of π.
    const isNoAgent = /^(config|install|list|remove|uninstall|update|\d+)$/.test(subcommand) || values.mode === 'rpc';
    return { isNoAgent, isOneShot: 'p' in values || 'print' in values };
  },
  choose: 'arrows',
  launch: {
    // It has no `--`. A space in front keeps a prompt from being read as a flag, a file or a subcommand.
    prompt: (text) => [/^[-@]|^\S+$/.test(text) ? ` ${text}` : text],
    resume: (id) => ['--session', id],
    resumeLatest: ['--continue'],
    keeps: [
      '--provider <name>',
      '--model <name>',
      '-e, --extension <path>',
      '-ne, --no-extensions',
      '-t, --tools <names>',
      '-nt, --no-tools',
      '-nbt, --no-builtin-tools',
    ],
  },
  transcript: { find: findSessions, read: readLine },
  screens: {
    from: 'layout',
    findDialog,
    findPromptBox,
    working: SPINNER,
    // It does so while a dialog that is taller than the pane has pushed its spinner off the screen.
    flickers: true,
    // Alt and Enter queue a prompt, and pick nothing in a list.
    queueKey: '\x1b[13;3u',
  },
};
