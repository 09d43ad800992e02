/** Reads a call of one of Claude Code's tools, whether a hook, a team's mailbox or a transcript has it. */
import { textOf } from '../../model/json-value.ts';
import {
  detailsOf,
  fieldsOf,
  otherUse,
  questionsUse,
  replaceUse,
  requestFor,
  type ToolInput,
  type ToolRequest,
  type ToolUse,
  writeUse,
} from './tool-use.ts';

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
