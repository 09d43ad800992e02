import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { eventually } from './scratch.ts';

const PRELOAD = fileURLToPath(new URL('faults.mjs', import.meta.url));

/** Starts the real command with one of the faults that `faults.mjs` describes. */
export const startWithFault = (scratch, args, fault, env = {}) =>
  scratch.start(args, {
    node: ['--import', PRELOAD],
    env: {
      FAULT: JSON.stringify({ under: [scratch.dir, `${scratch.home}/.local`], ...fault }),
      SWARMTOP_NO_NOTICES: '1',
      ...env,
    },
  });

/** Suspends the command at a call, and gives the function that lets it finish. */
export async function suspendAt(scratch, args, fault, env = {}) {
  const { child, seen, ended } = startWithFault(scratch, args, { how: 'stop', ...fault }, env);
  const state = () => spawnSync('ps', ['-o', 'stat=', '-p', String(child.pid)], { encoding: 'utf8' }).stdout;
  await eventually(() => seen.stderr + seen.stdout).toContain('stopping');
  await eventually(state).toContain('T');
  const resume = () => {
    child.kill('SIGCONT');
    return ended;
  };
  return Object.assign(resume, { pid: child.pid });
}
