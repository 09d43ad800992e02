/** Turns the input of Claude Code's `PermissionRequest` hook into a request, and an answer into the hook's decision. */
import type { AgentRequest, Answer, QuestionAnswer, RequestChoice } from '../../../../model/agent-request.ts';
import { isRecord, textOf } from '../../../../model/json-value.ts';
import type { ClaudeSession } from '../../../shared/claude-sessions.ts';
import { describeToolCall } from '../../../shared/requests/tool-use.ts';
import { answersFor, answerTextsOf, chosenOption } from '../fit-answer.ts';

/** What the hook keeps as its pending question. It comes from a file, so its fields are checked where they are used. */
export interface HookRequest {
  tool?: unknown;
  input?: unknown;
  /** The rules and modes that Claude Code proposes, so that it need not ask again. */
  suggestions?: unknown;
  /** When the session's record began to say `waiting` for this request. */
  waitingSince?: unknown;
}

export type Decision =
  | { behavior: 'allow'; updatedInput?: unknown; updatedPermissions?: unknown[] }
  | { behavior: 'deny'; message: string; interrupt?: true };

type Option = RequestChoice & { decision: Decision };

/** A Yes in the pane leaves the hook running, so only the session's record shows that its request is over. */
export const isOpenIn = (session: ClaudeSession, { waitingSince }: HookRequest): boolean =>
  session.status === 'waiting' && session.statusMs === waitingSince;

export function requestOf(hook: HookRequest): AgentRequest {
  const request = describeToolCall(textOf(hook.tool) ?? 'a tool', hook.input);
  const choices = request.questions?.[0]?.choices ?? optionsOf(hook).map(({ label, effect }) => ({ label, effect }));
  return { ...request, choices };
}

/** Throws a usage error for an answer that the request does not take. */
export function decisionFor(hook: HookRequest, answer: Answer): Decision {
  if (answer.is === 'deny') return denial(answer.note);
  const { questions } = requestOf(hook);
  if (!questions) return chosenOption(optionsOf(hook), answer).decision;
  const input = isRecord(hook.input) ? hook.input : {};
  // Claude Code looks each answer up by its question's exact text, which the request has trimmed.
  const keys = [input.questions].flat().flatMap((asked) => (isRecord(asked) ? String(asked.question) : []));
  const textFor = (given: QuestionAnswer, index: number) => answerTextsOf(questions[index], given).join(', ');
  const answers = answersFor(questions, answer).map((given, index) => [keys[index], textFor(given, index)]);
  return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
}

/** Without a note the turn ends, as after a No in the pane. With one, the model reads it and goes on. */
function denial(note: string | null): Decision {
  return note === null
    ? { behavior: 'deny', message: 'The user said no.', interrupt: true }
    : { behavior: 'deny', message: `The user said no, and added: ${note}` };
}

function optionsOf({ tool, input, suggestions }: HookRequest): Option[] {
  const no: Option = { label: 'No', effect: 'deny', decision: denial(null) };
  if (tool !== 'ExitPlanMode') {
    return [{ label: 'Yes', effect: 'allow', decision: { behavior: 'allow' } }, ...wideningOption(suggestions), no];
  }
  const approveIn = (mode: string): Decision => ({
    behavior: 'allow',
    updatedInput: input,
    updatedPermissions: [{ type: 'setMode', mode, destination: 'session' }],
  });
  return [
    { label: 'Yes, and accept edits without asking', effect: 'widen', decision: approveIn('acceptEdits') },
    { label: 'Yes, manually approve edits', effect: 'allow', decision: approveIn('default') },
    no,
  ];
}

/**
 * The suggestions are offered only if each of them can be put into words. Beside a rule or a folder, a suggested change
 * of mode is left out: it allows far more, and the choice of the same number in the pane does not make it.
 */
function wideningOption(all: unknown): Option[] {
  if (!Array.isArray(all) || all.length === 0) return [];
  const narrower = all.filter((suggestion) => !isRecord(suggestion) || suggestion.type !== 'setMode');
  const suggestions = narrower.length > 0 ? narrower : all;
  const phrases = suggestions.map(describeSuggestion);
  if (phrases.includes(null)) return [];
  const decision: Decision = { behavior: 'allow', updatedPermissions: suggestions };
  return [{ label: `Yes, and ${phrases.join(', and ')}`, effect: 'widen', decision }];
}

const DURATIONS = new Map<unknown, string>([
  ['session', 'for this session'],
  ['localSettings', 'in this project from now on'],
  ['projectSettings', 'for everyone in this project from now on'],
  ['userSettings', 'in all projects from now on'],
]);

function describeSuggestion(suggestion: unknown): string | null {
  if (!isRecord(suggestion)) return null;
  const { type, destination, mode, directories, rules, behavior } = suggestion;
  const duration = DURATIONS.get(destination);
  if (!duration) return null;
  if (type === 'setMode') return `switch to ${mode} mode ${duration}`;
  if (type === 'addDirectories' && Array.isArray(directories)) {
    return `allow access to ${directories.join(', ')} ${duration}`;
  }
  if (type === 'addRules' && behavior === 'allow' && Array.isArray(rules) && rules.every(isRecord)) {
    const names = rules.map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : toolName));
    return `allow ${names.join(', ')} ${duration}`;
  }
  return null;
}
