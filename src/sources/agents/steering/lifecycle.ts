/** An agent's start and end, beneath the actions that ask for them. */
import { setTimeout as sleep } from 'node:timers/promises';
import { SwarmError } from '../../../model/errors.ts';
import { SECOND } from '../../../model/time.ts';
import { isInteractiveShell } from '../../../programs/pane-processes.ts';
import { processState } from '../../../programs/recorded-process.ts';
import { closeOpenedPane } from '../../../programs/tmux-window.ts';
import type { AgentLifecycle, NewAgent } from '../../shared/agent-lifecycle.ts';
import { programOfProcess } from '../programs/index.ts';
import type { RunningAgent } from '../running-agent.ts';
import type { RunningAgents } from '../source.ts';
import { commandLineOf, installedPrograms, launch } from './launch.ts';

/** How long a program has to save its conversation and put the terminal back. */
const GRACE_MS = 10 * SECOND;

export const lifecycleOf = (source: RunningAgents): AgentLifecycle => ({
  installedPrograms: () => installedPrograms(source.context),
  check: (agent) => void commandLineOf(source.context, agent),
  start: (agent) => startAgent(source, agent),
  refNamed: (name) => refOf(source, runningNamed(source, name)),
  stop: (ref) => source.withAgent(ref, (agent) => stopAgent(source, agent)),
  forget: (ref) => forgetAgent(source, ref),
});

export const runningNamed = (source: RunningAgents, name: string): RunningAgent | undefined =>
  source.running.find(({ id, pane, status }) => status.state !== 'gone' && (pane?.tag === name || id === name));

const refOf = (source: RunningAgents, agent: RunningAgent | undefined) =>
  agent && (agent.links[0]?.ref ?? `${source.id}:${agent.id}`);

/** Gives the new agent's ref. Of several swarmtops that start the same name at once, one succeeds. */
export async function startAgent(source: RunningAgents, agent: NewAgent): Promise<string> {
  const { name } = agent;
  commandLineOf(source.context, agent);
  return source.memory.withLock(`starting-${name}`, async () => {
    await source.lookAgain();
    if (runningNamed(source, name)) throw new SwarmError('refused', `An agent named ${name} is running already.`);
    await launch(source.context, agent);
    await source.lookAgain();
    return refOf(source, runningNamed(source, name)) ?? `${source.id}:${name}`;
  });
}

/** Call it inside `withAgent`. */
export async function stopAgent({ records }: RunningAgents, agent: RunningAgent): Promise<void> {
  records.markStopped(agent.key);
  await endProgram(agent).catch((error) => {
    records.forget(agent.key);
    throw error;
  });
}

export async function forgetAgent(source: RunningAgents, ref: string): Promise<void> {
  const agent = source.find(ref);
  if (!agent?.ended) return;
  source.records.forget(agent.key);
  await source.lookAgain();
}

/** A launcher and the program that it starts are both the program. The shell around them, and its other jobs, are not. */
function processesOf({ pane, pid }: RunningAgent): number[] {
  const program = pane?.running?.program;
  const own = (pane?.processes ?? []).filter((each) =>
    program
      ? (each.isForeground || each.isStopped) && programOfProcess(each.argv, [program])
      : each.isForeground && !isInteractiveShell(each),
  );
  return [...new Set([...own.map((each) => each.pid), ...(pid === null ? [] : [pid])])];
}

function signalAll(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended meanwhile. One that may not be signalled is found below, still running.
    }
  }
}

/** Ends the program of an agent that has just been looked at, and closes its window if swarmtop opened that. */
async function endProgram(agent: RunningAgent): Promise<void> {
  const pids = processesOf(agent);
  if (pids.length === 0)
    throw new SwarmError('refused', `No process of ${agent.id} is known, so it cannot be stopped.`);
  const left = () =>
    pids.filter((pid) => processState({ pid, start: null, host: null, namespace: null }) === 'running');
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    signalAll(left(), signal);
    // A suspended program acts on a signal only once it runs again.
    signalAll(left(), 'SIGCONT');
    for (let waited = 0; waited < GRACE_MS && left().length > 0; waited += 20) await sleep(20);
  }
  if (left().length > 0) throw new SwarmError('failed', `${agent.id} does not end: process ${left()[0]} still runs.`);
  if (agent.pane) await closeOpenedPane(agent.pane.server, agent.pane.id);
}
