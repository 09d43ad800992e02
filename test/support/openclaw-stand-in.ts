import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PROGRAM = fileURLToPath(new URL('openclaw-stand-in.mjs', import.meta.url));

/**
 * Puts an `openclaw` on the scratch PATH that replays what OpenClaw 2026.9.6 printed.
 *
 * gateway: 'up', 'down', 'starting', 'invalid' (its config), 'unauthorized', 'hung' or 'crash'.
 * agents: those that the gateway runs. sessions: `[{agentId, updatedAt, status}]`.
 * afterWake: changes to all this once an agent has been woken. noise: warnings on standard output too.
 * unknownOption: a flag that it refuses, as another version might.
 */
export function anOpenClaw(scratch, state = {}) {
  const [statePath, callsPath] = ['state.json', 'calls.jsonl'].map((name) => join(scratch.base, `openclaw-${name}`));
  let current = { gateway: 'up', agents: ['main', 'coder', 'tester'], sessions: [] };
  const set = (changes) => {
    current = { ...current, ...changes };
    scratch.write(statePath, JSON.stringify(current));
  };
  set(state);
  scratch.write(callsPath, '');
  const script = `#!/bin/sh\nexec '${process.execPath}' '${PROGRAM}' '${statePath}' '${callsPath}' "$@"\n`;
  scratch.write(join(scratch.bin, 'openclaw'), script, 0o755);

  /** Each with its `args` and its `OPENCLAW_*` variables as `env`. */
  const calls = () =>
    scratch
      .read(callsPath)
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  /** Every wake that was tried, as `{agent, text}`. */
  const notices = () =>
    calls()
      .filter(({ args }) => args[0] === 'system')
      .map(({ args }) => ({
        agent: args[args.indexOf('--session-key') + 1].split(':')[1],
        text: args[args.indexOf('--text') + 1],
      }));
  return { set, calls, notices };
}
