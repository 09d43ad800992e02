import { json } from 'node:stream/consumers';
import { SwarmError } from '../model/errors.ts';
import { isRecord } from '../model/json-value.ts';
import { HOOKS } from '../sources/agents/channels/claude-plugin/hooks.ts';
import { ANSWERED_EXIT_CODE } from '../sources/agents/channels/claude-plugin/plugin-files.ts';
import { claudeHome } from '../sources/shared/claude-sessions.ts';
import { homeOf } from '../swarm/context.ts';
import { abortOnSignal, writeOrFail } from './waiting-output.ts';

/** Runs one step for the Claude Code process in `CLAUDE_PID`, with the hook's JSON on standard input. */
export async function runHook(step: keyof typeof HOOKS, stateFolder: string): Promise<void> {
  const { env } = process;
  const pid = Number(env.CLAUDE_PID);
  const input = await json(process.stdin);
  if (!(pid > 0) || !isRecord(input)) throw new SwarmError('usage', "This command is for Claude Code's hooks.");
  await HOOKS[step]({
    input,
    pid,
    stateFolder,
    claudeHome: claudeHome({ env, cwd: process.cwd(), home: homeOf(env) }),
    signal: abortOnSignal(),
    async print(text) {
      await writeOrFail(process.stdout, text);
      process.exitCode = ANSWERED_EXIT_CODE;
    },
  });
}
