/** An agent's start and end, beneath the actions that ask for them. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findRepository } from '../../../files/git-repository.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { SwarmError } from '../../../model/errors.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { MASK } from '../../../model/secrets.ts';
import { SECOND } from '../../../model/time.ts';
import { isInteractiveShell } from '../../../programs/pane-processes.ts';
import { processState } from '../../../programs/recorded-process.ts';
import { TmuxPane } from '../../../programs/tmux/tmux-pane.ts';
import { closeOpenedPane, lastWordsIfFailed, type OpenedPane } from '../../../programs/tmux/tmux-window.ts';
import type { AgentLifecycle, AgentProgress, NewAgent } from '../../shared/agent-lifecycle.ts';
import { knownPrograms, programOfProcess } from '../programs/index.ts';
import { describeEnding } from '../records/record-file.ts';
import type { RunningAgent } from '../running-agent.ts';
import type { RunningAgents } from '../source.ts';
import { commandLineOf, launch } from './launch.ts';

/** How long a program has to save its conversation and put the terminal back. */
const GRACE_MS = 10 * SECOND;
const LOADING_MS = 30 * SECOND;

export const lifecycleOf = (source: RunningAgents): AgentLifecycle => ({
  start: (agent) => startAgent(source, agent),
  progressOf(name) {
    const agent = runningNamed(source, name) ?? endedNamed(source, name);
    return agent && progressOf(agent);
  },
  look: () => source.lookAgain(),
  async remove(name) {
    const ref = refNamed(source, name);
    if (ref) await source.withAgent(ref, (agent) => stopAgent(source, agent));
    const ended = endedNamed(source, name);
    if (ended) await forgetAgent(source, source.refOf(ended));
  },
});

const endedNamed = (source: RunningAgents, name: string): RunningAgent | undefined =>
  source.running.find(({ id, status, ended }) => status.state === 'gone' && (ended?.tmux?.tag === name || id === name));

export function progressOf({ status, lastAnswer, ended }: RunningAgent): AgentProgress {
  if (ended?.ending.how === 'stopped') return { state: 'stopped', answer: null, reason: null };
  const answer = status.state === 'idle' ? (lastAnswer?.text ?? status.lastWords) : null;
  const reason = status.state === 'failed' ? status.reason : null;
  return { state: status.state, answer, reason: ended ? describeEnding(ended.ending) : reason };
}

const runningNamed = (source: RunningAgents, name: string): RunningAgent | undefined =>
  source.running.find(({ id, pane, status }) => status.state !== 'gone' && (pane?.tag === name || id === name));

function refNamed(source: RunningAgents, name: string): string | undefined {
  const agent = runningNamed(source, name);
  return agent && source.refOf(agent);
}

/** Gives the new agent's ref. Of several swarmtops that start the same name at once, one succeeds. */
export async function startAgent(source: RunningAgents, agent: NewAgent): Promise<string> {
  const name = agent.tag ?? agent.name;
  commandLineOf(source.context, agent);
  return source.memory.withLock(`starting-${fingerprint(name)}`, async () => {
    await source.lookAgain();
    if (runningNamed(source, name)) throw new SwarmError('refused', `An agent named ${name} is running already.`);
    const pane = await launch(source.context, agent);
    await waitUntilSeen(source, name, pane);
    const started = runningNamed(source, name);
    if (started && pane.session) source.records.noteSession(started.key, pane.session);
    if (started && agent.resume) await waitForHistory(source, started);
    return refNamed(source, name) ?? `${source.id}:${name}`;
  });
}

/** Only an agent that has been seen has a record, from which it can be resumed after a crash. */
async function waitUntilSeen(source: RunningAgents, name: string, pane: OpenedPane): Promise<void> {
  for (let looks = 0; looks < 20; looks++) {
    await source.lookAgain(runningNamed(source, name));
    const found = runningNamed(source, name);
    if (found?.program) return;
    if (!found) break;
    await sleep(25);
  }
  const words = await lastWordsIfFailed(pane);
  if (words !== null) throw new SwarmError('failed', `The program of ${name} ended as it started: ${words}`);
}

/** The agent's lock keeps every swarmtop from typing to it meanwhile. */
async function waitForHistory({ memory }: RunningAgents, { key, pane }: RunningAgent): Promise<void> {
  const sign = pane?.running?.program.launch?.resumed;
  if (!sign) return;
  const isOver = () =>
    new TmuxPane(pane.server, pane.id).read().then(
      ({ screen }) => sign.test(screen),
      () => true,
    );
  await memory.withLock(key, async () => {
    for (const until = performance.now() + LOADING_MS; performance.now() < until && !(await isOver()); )
      await sleep(200);
  });
}

/** Starts an agent that has ended again, under its old name. */
export function resumeAgent(source: RunningAgents, agent: RunningAgent): Promise<{ ref: string; warnings: string[] }> {
  const { key, id, folder, ended } = agent;
  return source.memory.withLock(key, async () => {
    await source.lookAgain();
    if (!ended || !source.running.some((each) => each.key === key && each.ended)) {
      throw new SwarmError('refused', `${id} is running again already.`);
    }
    const { program, tmux, options } = ended;
    if (options?.some((word) => word.includes(MASK))) {
      const cause = `${id} was started with a secret in its options, which was not kept: ${options.join(' ')}`;
      throw new SwarmError('refused', `${cause}. Resume it with ${program} itself, in ${folder}.`);
    }
    const resume = await conversationOf(source, agent);
    const ref = await startAgent(source, { name: id, tag: tmux?.tag || undefined, program, folder, resume, options });
    // Only the record knows the conversation, so it goes once the program is seen to have started.
    if (runningNamed(source, tmux?.tag || id)?.program) source.records.forget(key);
    await source.lookAgain();
    const how = resume ? `goes on with the latest one of ${program} in its worktree` : 'starts with none';
    return {
      ref,
      warnings: typeof resume === 'string' ? [] : [`No saved conversation of ${id} is known, so it ${how}.`],
    };
  });
}

/**
 * A program saves a conversation only from its first prompt, which may have come after the last look at it. In a worktree
 * of its own, the latest conversation is the agent's.
 */
async function conversationOf({ running, context }: RunningAgents, agent: RunningAgent): Promise<NewAgent['resume']> {
  const { key, session, folder } = agent;
  const program = knownPrograms(context.settings).find(({ name }) => name === agent.program);
  const adapter = context.settings.transcripts ? program?.transcript : undefined;
  if (session && (!adapter || tryStat(session.transcript ?? ''))) return session.id;
  const repository = findRepository(folder);
  const isAlone = repository?.isLinked && !running.some((each) => each.key !== key && each.folder === folder);
  if (!session && !isAlone) return undefined;
  const startedAt = async () => tryStat(join(repository?.root ?? folder, '.git'))?.mtimeMs ?? null;
  const wanted = {
    folder,
    session: session?.id ?? null,
    processes: [],
    sessionsNearby: [],
    isAsking: false,
    startedAt,
  };
  const [latest] = ((await adapter?.find(wanted, context)) ?? [])
    .filter(
      (found) =>
        found.owner !== 'subagent' && (found.row ?? tryStat(found.path)) && (!session || found.session === session.id),
    )
    .sort((a, b) => (b.startedAt ?? 0) - (a.startedAt ?? 0));
  return latest?.session ?? (!session && program?.launch?.resumeLatest ? true : undefined);
}

/** Call it inside `withAgent`. */
export async function stopAgent({ records }: RunningAgents, agent: RunningAgent): Promise<void> {
  if (agent.pane?.running?.isRelayed) {
    const cause = `${agent.id} runs at the far end of ${agent.pane.command}, and would not end with it`;
    throw new SwarmError('refused', `${cause}. Stop it in its pane, or with --host.`);
  }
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
