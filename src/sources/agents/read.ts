/** Turns a running agent into the snapshot's agent, alone or laid over the entry that a team's files give it. */
import { newAgent } from '../../model/records.ts';
import type { Agent, Fact } from '../../model/snapshot.ts';
import { oneLine, shorten } from '../../model/text.ts';
import { toIso } from '../../model/time.ts';
import { describeEnding, isCrash } from './agent-records.ts';
import type { RunningAgent, TeamAgentLink } from './running-agent.ts';
import type { Status } from './status.ts';

/** The snapshot's states are fixed for scripts, so `limited` and `unknown` are spelt out only in `nativeState`. */
const STATES: Record<Status['state'], Agent['state']> = {
  working: 'active',
  idle: 'idle',
  asking: 'waiting',
  failed: 'failed',
  limited: 'stalled',
  gone: 'gone',
  unknown: 'idle',
};

export const UNKNOWN_STATE = 'unknown, jump to look';

/** The labels of the facts that say where an agent's pane is. The first release's offers look for `tmux`. */
export const PANE_FACT = 'tmux';
export const SERVER_FACT = 'tmux server';

export function agentOf(source: string, running: RunningAgent): Agent {
  const { id, status, reports, pane, ended } = running;
  return newAgent(source, {
    id,
    name: reports.find(({ name }) => name)?.name ?? ended?.name ?? id,
    state: STATES[status.state],
    activity: ended ? describeEnding(ended.ending) : activityOf(status),
    lastSeen: running.since === null ? null : toIso(running.since),
    folder: running.folder,
    facts: paneFacts(running, pane?.running ? 'its process' : 'its option'),
    ...runningFields(running),
  });
}

/** The team's files keep the agent's name and task. What it is doing now comes from the program. */
export function overlayAgent(listed: Agent, running: RunningAgent, link: TeamAgentLink): Agent {
  const { status } = running;
  const facts = [...listed.facts, ...paneFacts(running, link.by)];
  const located = { ...listed, ...runningFields(running), folder: listed.folder ?? running.folder, facts };
  if (running.ended) {
    // A team's agent outlives a program that was ended on purpose: it is started again for its next task.
    const { ending } = running.ended;
    return isCrash(ending, listed.task !== null)
      ? { ...located, state: 'gone', activity: describeEnding(ending) }
      : located;
  }
  if (status.state === 'unknown') {
    return running.program ? located : { ...located, nativeState: null, since: null };
  }
  // An idle program says nothing against a task that has failed or stalled, or a letter that waits for its answer.
  const state =
    status.state === 'idle' && listed.state !== 'active' && listed.state !== 'gone'
      ? listed.state
      : STATES[status.state];
  const activity =
    status.state === 'idle' ? (listed.activity ?? activityOf(status)) : (activityOf(status) ?? listed.activity);
  return { ...located, state, activity };
}

const runningFields = ({ status, pane, program, project, branch, since, pid }: RunningAgent) => ({
  nativeState: status.state,
  pane: pane?.id ?? null,
  program,
  project,
  branch,
  since: since === null ? null : toIso(since),
  pid,
});

function paneFacts({ pane, program }: RunningAgent, by: TeamAgentLink['by']): Fact[] {
  if (!pane) return [];
  const where = { label: PANE_FACT, value: `${pane.position} running ${program ?? pane.command}, known by ${by}` };
  return pane.server.name === 'default' ? [where] : [where, { label: SERVER_FACT, value: pane.server.socket }];
}

export const headlineOf = (text: string): string => shorten(oneLine(text.slice(0, 1000)), 160);

function activityOf(status: Status): string | null {
  switch (status.state) {
    case 'asking':
      return status.request?.summary ?? UNKNOWN_STATE;
    case 'idle':
      return status.lastWords && headlineOf(status.lastWords);
    case 'failed':
    case 'limited':
      return headlineOf(status.reason);
    case 'unknown':
      return status.reason ?? UNKNOWN_STATE;
    default:
      return null;
  }
}
