/** Runs a command from the config. Only `gate`, `train` and `deploy` come here, and only when asked. */
import { GIT_LOCATION_UNSET } from '../../../programs/git/git.ts';
import type { Environment } from '../../../programs/run.ts';
import { describeFailure, runGateCommand } from '../../shared/gate-command.ts';
import { redactStream, withoutTokens } from '../forge/http/secrets.ts';
import type { LoopSession } from './session.ts';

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
  const env = { ...GIT_LOCATION_UNSET, ...hidden, ...extra };
  const options = { cwd, env, timeoutMs: Number.POSITIVE_INFINITY, signal: job.signal, onOutput: output.write };
  const failure =
    kind === 'gate'
      ? await runGateCommand(context.run, config.gateCommand, options)
      : describeFailure(await context.run('bash', ['-c', config.deployCommand], options));
  output.end();
  return failure;
}
