import { SwarmError } from '../model/errors.ts';
import { perform, type Swarm } from '../swarm/index.ts';
import { DASHBOARD_ACTOR, type Flags, openSwarm } from './session.ts';

/** Ink starts its developer tools if it finds `DEV=true` as it loads, and that variable is meant for the user's own programs. */
async function loadInterface() {
  const { DEV } = process.env;
  delete process.env.DEV;
  const loaded = await import('../ui/dashboard.tsx');
  if (DEV !== undefined) process.env.DEV = DEV;
  return loaded;
}

export const openDashboard = (flags: Flags): Promise<void> =>
  show(openSwarm(flags, { followsAgents: true }, DASHBOARD_ACTOR), flags);

async function show(opening: Promise<Swarm>, flags: Flags, banner?: string): Promise<void> {
  const [swarm, { runDashboard }] = await Promise.all([opening, loadInterface()]);
  const { settings } = swarm.context;
  swarm.context.settings = {
    ...settings,
    theme: flags.theme ?? settings.theme,
    ascii: flags.ascii ?? settings.ascii,
    mouse: flags.mouse !== false && settings.mouse,
  };
  // Whatever is still open, such as a connection to a forge, must not keep the process alive.
  process.exit(await runDashboard(swarm, { actor: DASHBOARD_ACTOR, dryRun: flags.dryRun ?? false, banner }));
}

/** The ordinary dashboard, on a folder in which scripted agents are at work. */
export async function openDemo(flags: Flags, keep?: string): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) throw new SwarmError('usage', 'The demo needs a terminal.');
  const { folder, env, overrides, workers, request } = (await import('../demo/demo.ts')).startDemo(keep);
  Object.assign(process.env, env);
  const swarm = await openSwarm({ ...flags, dir: [folder], host: undefined });
  Object.assign(swarm.context.settings, overrides(swarm.context.settings));
  Object.assign(swarm.context, { agents: workers, installedPrograms: () => ['scripted'] });
  // Without git there is no run, and the rest of the demo goes on.
  const silent = { signal: new AbortController().signal, output() {}, progress() {} };
  setTimeout(() => perform(swarm, { ...request, actor: DASHBOARD_ACTOR }, silent).catch(() => {}), 1000);
  await show(Promise.resolve(swarm), flags, 'demo: the agents are scripted');
}
