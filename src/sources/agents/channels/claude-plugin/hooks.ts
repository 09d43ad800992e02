/** The part of the plugin's hooks that needs swarmtop. The script in `plugin-files.ts` calls it. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { SECOND } from '../../../../model/time.ts';
import { isRunning } from '../../../../programs/recorded-process.ts';
import { type ClaudeSession, claudeHome, parseSession } from '../../../shared/claude-sessions.ts';
import { removeQuestion } from '../../../shared/requests/pending.ts';
import { waitForAnswer } from '../../../shared/requests/pending-wait.ts';
import type { Context } from '../../../system.ts';
import { type HookRequest, isOpenIn } from './permission-request.ts';
import { pendingOfSession, pluginFolders } from './state-folders.ts';

export { ANSWERED_EXIT_CODE } from './plugin-files.ts';

interface HookCall {
  /** The JSON that Claude Code gave the hook. */
  input: Record<string, unknown>;
  /** The Claude Code process. */
  pid: number;
  context: Pick<Context, 'env' | 'cwd' | 'home' | 'stateFolder'>;
  signal: AbortSignal;
  /** Prints what Claude Code is to be given. */
  print(text: string): Promise<void>;
}

/** Claude Code shows its prompt as it starts the hook. A prompt that came later than this is for another request. */
const PROMPT_DELAY_MS = SECOND;

export const HOOKS = { request: offerRequest, prompt: awaitPrompt, 'tool-ended': withdrawRequest };

/** Offers a permission request to the owner for as long as Claude Code shows its own prompt for it. */
async function offerRequest(call: HookCall): Promise<void> {
  const { input, pid, signal } = call;
  // For a teammate or a subagent, Claude Code hides its prompt until the hook has ended.
  if (input.agent_id !== undefined) return;
  const waitingSince = await promptShownAt(call);
  if (waitingSince === null) return;
  const { tool_name: tool, tool_input, permission_suggestions: suggestions } = input;
  const question: HookRequest = { tool, input: tool_input, suggestions, waitingSince };
  const isOver = () => {
    const session = sessionOf(call);
    return !isRunning(pid) || (session !== null && !isOpenIn(session, question));
  };
  await waitForAnswer({
    folder: pluginFolders(call.context.stateFolder).requests,
    idPrefix: String(pid),
    question,
    signal,
    shouldGiveUp: isOver,
    async deliver(decision) {
      if (signal.aborted || isOver()) throw new Error('The request was answered in the pane first.');
      await call.print(JSON.stringify({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } }));
    },
  });
}

/** `null` if the session does not come to wait, in which case blocking could hold up an agent that nobody can see. */
async function promptShownAt(call: HookCall): Promise<number | null> {
  const latest = performance.timeOrigin + PROMPT_DELAY_MS;
  for (;;) {
    const session = sessionOf(call);
    if (session?.status === 'waiting' && session.statusMs !== null && session.statusMs <= latest)
      return session.statusMs;
    if (Date.now() > latest + PROMPT_DELAY_MS) return null;
    await sleep(50);
  }
}

/** `null` while the record is missing or half-written. */
function sessionOf({ context, pid }: HookCall): ClaudeSession | null {
  try {
    return parseSession(readFileSync(join(claudeHome(context), 'sessions', `${pid}.json`), 'utf8'));
  } catch {
    return null;
  }
}

/** Waits in the background for the agent's next prompt. It takes over from the hook that waited before it. */
async function awaitPrompt({ pid, context, signal, print }: HookCall): Promise<void> {
  const folder = pluginFolders(context.stateFolder).prompts;
  for (const earlier of pendingOfSession(pid, folder)) removeQuestion(earlier);
  await waitForAnswer({
    folder,
    idPrefix: String(pid),
    question: {},
    signal,
    shouldGiveUp: () => !isRunning(pid),
    deliver: (text) => print(String(text)),
  });
}

/** A tool that has run was allowed in the pane. The record misses that while the session waits on a second request. */
async function withdrawRequest({ input, pid, context }: HookCall): Promise<void> {
  const ran = pendingOfSession(pid, pluginFolders(context.stateFolder).requests).find(
    ({ question, since }) =>
      since < performance.timeOrigin &&
      question.tool === input.tool_name &&
      isDeepStrictEqual(question.input, input.tool_input),
  );
  if (ran) removeQuestion(ran);
}
