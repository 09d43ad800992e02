/** What a call of a tool would do, in terms that all agent programs share, and the request that shows all of it. */

import { relative } from 'node:path';
import type { AgentRequest, RequestQuestion } from '../../../model/agent-request.ts';
import { isRecord, textOf } from '../../../model/json-value.ts';
import { isWithin, lineEndOf, listSome, oneLine, printableJson, shorten } from '../../../model/text.ts';

/** A set of questions that is known whole. Its text has every one with its choices, since one answer settles them all. */
export function questionsRequest(questions: RequestQuestion[]): Omit<AgentRequest, 'choices'> | null {
  if (!questions[0]) return null;
  const paragraphs = questions.map(({ text, choices }) =>
    [text, ...choices.map(({ label }, at) => `${at + 1}. ${label}`)].join('\n'),
  );
  return { type: 'question', summary: questions[0].text, text: paragraphs.join('\n\n'), questions };
}

export type ToolInput = Record<string, unknown>;

export type ToolUse =
  /** `folder` may be relative to the agent's. `details` are the call's other arguments, one to a line. */
  | { type: 'command'; command: string; folder?: string; details: string[]; leavesSandbox?: boolean }
  | { type: 'edit'; changes: FileChange[] }
  /** Where the plan has a `file`, that file is what the program shows and then follows. */
  | { type: 'plan'; text: string; file?: string }
  | { type: 'question'; questions: RequestQuestion[] }
  /** `server` is set for the tool of an MCP server. */
  | { type: 'other'; tool: string; server?: string; input: ToolInput };

export interface FileChange {
  /** `Write` creates the file or replaces all of it. */
  verb: 'Create' | 'Write' | 'Edit' | 'Delete';
  path: string;
  movedTo?: string;
  /** The body of a unified diff, as far as the call alone gives it. */
  hunks: string;
  /** The file's text after the change, or `null` if the change does not apply to this text. */
  apply?(text: string): string | null;
}

/** A request without its choices, which depend on how it will be answered. */
export type ToolRequest = Omit<AgentRequest, 'choices'>;

const SUMMARY_CHARS = 160;

/** One line for a list. A path below `folder` is given from there. */
export function summarizeUse(use: ToolUse, folder?: string): string {
  return shorten(oneLine(headingOf(use, folder).slice(0, 5 * SUMMARY_CHARS)), SUMMARY_CHARS);
}

function headingOf(use: ToolUse, folder?: string): string {
  switch (use.type) {
    case 'command':
      // It has only the first line, because lines that are joined would read as another command.
      return `${use.leavesSandbox ? 'Run outside the sandbox:' : 'Run'} ${use.command.trim().replace(/\n.*/s, ' …')}`;
    case 'edit':
      // A list may be cut short, so the deletions lead.
      return listSome(
        use.changes
          .toSorted((a, b) => Number(b.verb === 'Delete') - Number(a.verb === 'Delete'))
          .map(({ verb, path, movedTo }) =>
            movedTo ? `Move ${from(folder, path)} to ${from(folder, movedTo)}` : `${verb} ${from(folder, path)}`,
          ),
      );
    case 'plan':
      return `Plan: ${planRequest(use.text).summary}`;
    case 'question':
      return use.questions[0]?.text ?? '';
    case 'other': {
      if (use.server) return `Use ${use.tool} of the MCP server ${use.server}`;
      const { url, file_path, notebook_path, path, query, pattern } = use.input;
      const target = textOf(url ?? file_path ?? notebook_path ?? path ?? query ?? pattern);
      return target ? `Use ${use.tool} on ${from(folder, target)}` : `Use ${use.tool}`;
    }
  }
}

const from = (folder: string | undefined, path: string) =>
  folder && path !== folder && isWithin(path, folder) ? relative(folder, path) : path;

/** Its `text` holds all that the call would do. */
export function requestFor(use: ToolUse, folder?: string): ToolRequest {
  const heading = { type: use.type, summary: summarizeUse(use, folder) };
  switch (use.type) {
    case 'command':
      return { ...heading, text: [use.command, use.details.join('\n')].filter(Boolean).join('\n\n') };
    case 'edit':
      return { ...heading, format: 'diff', text: use.changes.map((change) => diffOf(change, folder)).join('\n') };
    case 'plan':
      return { ...heading, format: 'markdown', text: use.text };
    case 'question':
      return { text: '', ...questionsRequest(use.questions), ...heading };
    case 'other': {
      const name = use.server ? `MCP server: ${use.server}\nTool: ${use.tool}` : use.tool;
      return { ...heading, text: Object.keys(use.input).length > 0 ? `${name}\n${printableJson(use.input, 2)}` : name };
    }
  }
}

function diffOf({ verb, path, movedTo = path, hunks }: FileChange, folder?: string): string {
  const name = (file: string, isAbsent: boolean) => (isAbsent ? '/dev/null' : oneLine(from(folder, file)));
  const header = [`--- ${name(path, verb === 'Create')}`, `+++ ${name(movedTo, verb === 'Delete')}`];
  return [...header, hunks].filter(Boolean).join('\n');
}

/** A plan is a whole document. It goes by its first heading, or else by its first line. */
export function planRequest(markdown: string): ToolRequest {
  const prose = markdown.split(/^(?:```|~~~)/m, 1)[0] ?? '';
  const title = /^#{1,6} +(\S.*)/m.exec(prose)?.[1] ?? /\S.*/.exec(prose)?.[0] ?? 'Approve a plan';
  return { type: 'plan', summary: shorten(oneLine(title), SUMMARY_CHARS), format: 'markdown', text: markdown };
}

export const signed = (sign: '+' | '-', text: string): string[] =>
  text === ''
    ? []
    : text
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
        .map((line) => sign + line);

/** Arguments that swarmtop does not know may change what a command does, so each is shown. */
export const detailsOf = (input: ToolInput): string[] =>
  Object.entries(input).flatMap(([name, value]) =>
    value === null || value === undefined || value === ''
      ? []
      : `${name}: ${typeof value === 'string' ? oneLine(value) : printableJson(value)}`,
  );

/** The tool, common to several programs, that takes `file_path` and `content`. */
export function writeUse({ file_path: path, content }: ToolInput): ToolUse | null {
  if (typeof path !== 'string' || typeof content !== 'string') return null;
  const hunks = ['@@ the whole file @@', ...signed('+', content)].join('\n');
  return { type: 'edit', changes: [{ verb: 'Write', path, hunks, apply: () => content }] };
}

/** The tool, common to several programs, that replaces `old_string` by `new_string`, once or in a list of `edits`. */
export function replaceUse(input: ToolInput): ToolUse | null {
  const given = Array.isArray(input.edits) ? recordsIn(input.edits) : [input];
  const edits = given.flatMap(({ old_string: old, new_string: next, replace_all, allow_multiple }) =>
    typeof old === 'string' && typeof next === 'string'
      ? { old, next, isEverywhere: replace_all === true || allow_multiple === true }
      : [],
  );
  if (typeof input.file_path !== 'string' || edits.length < given.length) return null;
  const hunks = edits.flatMap(({ old, next, isEverywhere }) => [
    isEverywhere ? '@@ everywhere in the file @@' : '@@',
    ...signed('-', old),
    ...signed('+', next),
  ]);
  const apply = (before: string) => {
    const inFile = (part: string) => part.replace(/\r?\n/g, lineEndOf(before));
    let text = before;
    for (const { old, next, isEverywhere } of edits) {
      const around = old === '' ? [text, ''] : text.split(inFile(old));
      if (around.length < 2 || (around.length > 2 && !isEverywhere)) return null;
      text = around.join(inFile(next));
    }
    return text;
  };
  return { type: 'edit', changes: [{ verb: 'Edit', path: input.file_path, hunks: hunks.join('\n'), apply }] };
}

/** The tool, common to several programs, whose `questions` each have `question`, `options` and `multiSelect`. */
export function questionsUse(input: ToolInput): ToolUse | null {
  const questions = recordsIn(input.questions).map(({ question, options, multiSelect }): RequestQuestion => {
    const choices = recordsIn(options).map((option) => {
      const description = textOf(option.description);
      return { label: textOf(option.label) ?? '', effect: 'other' as const, ...(description && { description }) };
    });
    return { text: textOf(question) ?? '', choices, multiple: multiSelect === true, freeText: true };
  });
  return questions.length > 0 ? { type: 'question', questions } : null;
}

/** A tool or an input that is not understood. An MCP server's tool is named `mcp__SERVER__TOOL`. */
export function otherUse(name: string, input: ToolInput): ToolUse {
  const [, server, tool = name] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  return { type: 'other', tool, server, input };
}

export const recordsIn = (list: unknown): ToolInput[] => (Array.isArray(list) ? list.filter(isRecord) : []);
export const fieldsOf = (value: unknown): ToolInput => (isRecord(value) ? value : {});

// Reads a call of one of Claude Code's tools, whether a hook, a team's mailbox or a transcript has it.

export const claudeToolUse = (tool: string, input: unknown): ToolUse =>
  READERS.get(tool)?.(fieldsOf(input)) ?? otherUse(tool, fieldsOf(input));

export const describeToolCall = (tool: string, input: unknown): ToolRequest => requestFor(claudeToolUse(tool, input));

const READERS = new Map<string, (input: ToolInput) => ToolUse | null>([
  ['Bash', commandUse],
  ['PowerShell', commandUse],
  ['Edit', replaceUse],
  ['MultiEdit', replaceUse],
  ['Write', writeUse],
  ['ExitPlanMode', planUse],
  ['AskUserQuestion', questionsUse],
]);

function commandUse({ command, description, dangerouslyDisableSandbox, ...others }: ToolInput): ToolUse | null {
  if (typeof command !== 'string') return null;
  const details = detailsOf({ Description: description, ...others });
  return { type: 'command', command, details, leavesSandbox: dangerouslyDisableSandbox === true };
}

function planUse({ plan, planFilePath }: ToolInput): ToolUse | null {
  return typeof plan === 'string' ? { type: 'plan', text: plan, file: textOf(planFilePath) ?? undefined } : null;
}
