import { json } from 'node:stream/consumers';
import { SwarmError } from '../model/errors.ts';
import { isRecord } from '../model/json-value.ts';
import { homeOf, loadHooks } from '../swarm/index.ts';
import { abortOnSignal, writeOrFail } from './waiting-output.ts';

/** Runs one step for the Claude Code process in `CLAUDE_PID`, with the hook's JSON on standard input. */
export async function runHook(step: 'request' | 'prompt' | 'tool-ended', stateFolder: string): Promise<void> {
  const { env } = process;
  const pid = Number(env.CLAUDE_PID);
  const input = await json(process.stdin);
  if (!(pid > 0) || !isRecord(input)) throw new SwarmError('usage', "This command is for Claude Code's hooks.");
  const { HOOKS, ANSWERED_EXIT_CODE } = await loadHooks();
  await HOOKS[step]({
    input,
    pid,
    context: { env, cwd: process.cwd(), home: homeOf(env), stateFolder },
    signal: abortOnSignal().signal,
    async print(text) {
      await writeOrFail(process.stdout, () => process.stdout.write(text));
      process.exitCode = ANSWERED_EXIT_CODE;
    },
  });
}
