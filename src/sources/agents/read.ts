/** Turns a running agent into the snapshot's agent, alone or laid over the entry that a team's files give it. */
import { newAgent } from '../../model/records.ts';
import type { Agent, Fact } from '../../model/snapshot.ts';
import { oneLine, shorten } from '../../model/text.ts';
import { toIso } from '../../model/time.ts';
import { describeEnding, isCrash } from './records/record-file.ts';
import type { RunningAgent, TeamAgentLink } from './running-agent.ts';
import { describePane } from './sending/pane-of.ts';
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

export function agentOf(source: string, running: RunningAgent): Agent {
  const { id, status, reports, pane, ended } = running;
  return newAgent(source, {
    id,
    name: reports.find(({ name }) => name)?.name ?? ended?.name ?? id,
    state: STATES[status.state],
    activity: ended ? describeEnding(ended.ending) : activityOf(status),
    lastSeen: running.since === null ? null : toIso(running.since),
    folder: running.folder,
    ...paneFields(running, pane?.running ? 'its process' : 'its option', []),
    ...runningFields(running),
  });
}

/** The team's files keep the agent's name and task. What it is doing now comes from the program. */
export function overlayAgent(listed: Agent, running: RunningAgent, link: TeamAgentLink): Agent {
  const { status } = running;
  const inPane = paneFields(running, link.by, listed.facts);
  const located = { ...listed, ...runningFields(running), ...inPane, folder: listed.folder ?? running.folder };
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

const runningFields = ({ status, pane, program, project, branch, since, pid, facts }: RunningAgent) => ({
  ...facts,
  nativeState: status.state,
  pane: pane?.id ?? null,
  program,
  project,
  branch,
  since: since === null ? null : toIso(since),
  pid,
});

function paneFields({ pane, program }: RunningAgent, knownBy: TeamAgentLink['by'], facts: Fact[]) {
  if (!pane) return { facts };
  const socket = pane.server.name === 'default' ? null : pane.server.socket;
  const tmux = { position: pane.position, socket, command: program ?? pane.command, knownBy };
  const server = socket ? [{ label: 'tmux server', value: socket }] : [];
  return { tmux, facts: [...facts, { label: 'tmux', value: describePane(tmux) }, ...server] };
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
