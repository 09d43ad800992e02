/** Runs a command from the config. Only `gate`, `train` and `deploy` come here, and only when asked. */
import { GIT_LOCATION_UNSET } from '../../../programs/git.ts';
import type { Environment } from '../../../programs/run.ts';
import { redactStream, withoutTokens } from '../forge/secrets.ts';
import type { LoopSession } from './session.ts';

/** If swarmtop is killed outright, the watcher ends the command's process group, so that no gate runs on unseen. */
const WATCHED = `(while kill -0 $PPID; do sleep 1; done; kill -TERM 0) >/dev/null 2>&1 &
watcher=$!; bash -c "$1"; code=$?; kill $watcher 2>/dev/null; exit $code`;

/** `null` when it succeeded; otherwise how it ended. */
export async function runConfigured(
  session: LoopSession,
  kind: 'gate' | 'deploy',
  cwd: string,
  extra: Environment = {},
): Promise<string | null> {
  const { context, job, config } = session;
  const { secrets } = session;
  // A gate runs code that nobody has merged yet. A deploy runs the protected branch, and often needs the forge.
  const kept = context.env.SWARMTOP_GATE_KEEPS?.split(/[\s,]+/);
  const hidden = kind === 'gate' ? withoutTokens(context.env, secrets, kept) : {};
  const output = redactStream(secrets, job.output);
  const args = kind === 'gate' ? ['-c', WATCHED, 'gate', config.gateCommand] : ['-c', config.deployCommand];
  const { ending, code } = await context.run('bash', args, {
    cwd,
    env: { ...GIT_LOCATION_UNSET, ...hidden, ...extra },
    timeoutMs: Number.POSITIVE_INFINITY,
    signal: job.signal,
    onOutput: output.write,
  });
  output.end();
  if (ending === 'missing') return 'could not start, as bash is not installed';
  if (ending !== 'exited') return 'was cancelled';
  if (code === null) return 'was ended by a signal';
  return code === 0 ? null : `failed with exit code ${code}`;
}
