/** Describes a call of one of Claude Code's tools, for which an agent asks permission. */
import type { AgentRequest, RequestQuestion } from '../../model/agent-request.ts';
import { isRecord, textOf } from '../../model/json-value.ts';
import { oneLine, printableJson, shorten } from '../../model/text.ts';
import { questionsRequest } from './questions-request.ts';

type ToolInput = Record<string, unknown>;

/** A request without its choices, which depend on how it will be answered. */
export type ToolRequest = Omit<AgentRequest, 'choices'>;

const SUMMARY_CHARS = 200;

/** `text` holds all that the call would do. A tool or an input that is not understood is shown whole, as JSON. */
export function describeToolCall(tool: string, input: unknown): ToolRequest {
  const fields = isRecord(input) ? input : {};
  const request = DESCRIBERS.get(tool)?.(fields) ?? otherRequest(tool, fields);
  return { ...request, summary: shorten(oneLine(request.summary.slice(0, 5 * SUMMARY_CHARS)), SUMMARY_CHARS) };
}

const DESCRIBERS = new Map<string, (input: ToolInput) => ToolRequest | null>([
  ['Bash', commandRequest],
  ['PowerShell', commandRequest],
  ['Edit', editRequest],
  ['MultiEdit', editRequest],
  ['Write', writeRequest],
  ['ExitPlanMode', ({ plan }) => (typeof plan === 'string' ? planRequest(plan) : null)],
  ['AskUserQuestion', ({ questions }) => questionsRequest(recordsIn(questions).map(questionOf))],
]);

function commandRequest({ command, description, dangerouslyDisableSandbox }: ToolInput): ToolRequest | null {
  if (typeof command !== 'string') return null;
  const verb = dangerouslyDisableSandbox === true ? 'Run outside the sandbox:' : 'Run';
  const text = textOf(description) ? `${command}\n\nDescription: ${textOf(description)}` : command;
  // The summary has only the first line, because lines that are joined would read as another command.
  return { type: 'command', summary: `${verb} ${command.trim().replace(/\n.*/s, ' …')}`, text };
}

function editRequest(input: ToolInput): ToolRequest | null {
  const path = textOf(input.file_path);
  const changes = (Array.isArray(input.edits) ? input.edits : [input]).map(replacementLines);
  if (path === null || changes.includes(null)) return null;
  return { type: 'edit', summary: `Edit ${path}`, text: `${path}\n${changes.join('\n\n')}` };
}

function replacementLines(edit: unknown): string | null {
  if (!isRecord(edit) || typeof edit.old_string !== 'string' || typeof edit.new_string !== 'string') return null;
  const scope = edit.replace_all === true ? ['Everywhere in the file:'] : [];
  return [...scope, ...prefixed('-', edit.old_string), ...prefixed('+', edit.new_string)].join('\n');
}

function writeRequest({ file_path, content }: ToolInput): ToolRequest | null {
  const path = textOf(file_path);
  if (path === null || typeof content !== 'string') return null;
  return { type: 'edit', summary: `Write ${path}`, text: [path, ...prefixed('+', content)].join('\n') };
}

function prefixed(sign: '+' | '-', text: string): string[] {
  if (text === '') return [];
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  return lines.map((line) => `${sign} ${line}`);
}

/** A plan is a whole document. It goes by its first heading, or else by its first line. */
export function planRequest(markdown: string): ToolRequest {
  const prose = markdown.split(/^(?:```|~~~)/m, 1)[0] ?? '';
  const title = /^#{1,6} +(\S.*)/m.exec(prose)?.[1] ?? /\S.*/.exec(prose)?.[0] ?? 'Approve a plan';
  return { type: 'plan', summary: shorten(oneLine(title), SUMMARY_CHARS), text: markdown };
}

function questionOf({ question, options, multiSelect }: ToolInput): RequestQuestion {
  const choices = recordsIn(options).map((option) => {
    const description = textOf(option.description);
    return { label: textOf(option.label) ?? '', effect: 'other' as const, ...(description && { description }) };
  });
  return { text: textOf(question) ?? '', choices, multiple: multiSelect === true, freeText: true };
}

const recordsIn = (list: unknown): ToolInput[] => (Array.isArray(list) ? list.filter(isRecord) : []);

function otherRequest(tool: string, input: ToolInput): ToolRequest {
  const target = textOf(input.url ?? input.file_path ?? input.notebook_path ?? input.path ?? input.query);
  const details = Object.keys(input).length > 0 ? `\n${printableJson(input, 2)}` : '';
  return { type: 'other', summary: target ? `Use ${tool} on ${target}` : `Use ${tool}`, text: tool + details };
}
