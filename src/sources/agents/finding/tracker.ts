/** Keeps the list of running agents current, from the user's tmux panes and the programs' own channels. */

import type { Agent, SourceInfo, View } from '../../../model/snapshot.ts';
import { isWithin } from '../../../model/text.ts';
import { isShellName } from '../../../programs/pane-processes.ts';
import type { Context, ObservedSwarm } from '../../system.ts';
import { activeTasksOf } from '../inbox.ts';
import { openChannels } from '../programs/index.ts';
import type { AgentMemory } from '../records/agent-memory.ts';
import type { AgentRecords } from '../records/agent-records.ts';
import { type AgentRecord, type EndedAgent, isCrash } from '../records/record-file.ts';
import { describeAgent, type RunningAgent, type TeamAgentLink } from '../running-agent.ts';
import type { ProgramChannel } from '../sending/channel.ts';
import type { Report } from '../status.ts';
import { AgentTranscripts } from '../transcripts/agent-transcripts.ts';
import { Checkouts } from './checkouts.ts';
import { agentsDeclaredByPanes, isSwarmtop, matchPanes, type PaneMatch } from './match-panes.ts';
import { type Pane, PaneScanner } from './pane-scanner.ts';
import { type AgentSighting, gatherSightings, hasPane } from './sightings.ts';

export class AgentTracker {
  agents: RunningAgent[] = [];
  /** The agents that only a pane's option declares. Each names the source that it belongs to. */
  declared: Agent[] = [];
  readonly scanner: PaneScanner;
  readonly channels: readonly ProgramChannel[];
  readonly transcripts: AgentTranscripts;
  private readonly checkouts = new Checkouts();

  constructor(
    private readonly context: Context,
    private readonly memory: AgentMemory,
    private readonly records: AgentRecords,
  ) {
    if (context.env.SWARMTOP_POPUP) memory.notePopup();
    this.scanner = new PaneScanner(context);
    this.channels = openChannels(context);
    this.transcripts = new AgentTranscripts(context);
  }

  /** `swarm.views` gives the other sources, whose agents may be among those that run. */
  async look(swarm: Pick<ObservedSwarm, 'views' | 'sourcesAround'>): Promise<void> {
    const allPanes = await this.scanner.scan();
    const reports = await this.hearChannels();
    for (const pane of allPanes.filter(({ running }) => !running)) {
      const report = reports.find(({ pid }) => hasPane(pid, pane));
      if (report?.pid) this.scanner.identify(pane, report.program, report.pid);
    }
    // Asking for a view may read its source, and with nothing running there is nobody to match to its agents.
    const views = allPanes.length + reports.length > 0 ? swarm.views() : [];
    const projects = { ...swarm, rootOf: ({ path }: SourceInfo) => this.checkouts.at(path).root };
    const declared = views.flatMap((view) => agentsDeclaredByPanes(view, allPanes, projects));
    const teams = views.map((view) => withDeclaredAgents(view, declared));
    const matches = matchPanes(teams, allPanes, projects);
    const matched = new Set([...matches.values()].map(({ pane }) => pane));
    await this.scanner.readScreens(allPanes.filter((pane) => matched.has(pane) || this.holdsAgent(pane)));
    const panes = allPanes.filter((pane) => matched.has(pane) || pane.running || this.holdsAgent(pane));
    const earlier = new Map(this.agents.map((agent) => [agent.identity, agent]));
    const placed = gatherSightings(panes, reports).flatMap((sighting) => {
      const links = linksOf(sighting, matches, teams);
      const folder = sighting.reports[0]?.folder || sighting.pane?.folder || '/';
      return links.length > 0 || this.isInScope(folder) ? { sighting, links, folder } : [];
    });
    await this.transcripts.read(
      placed.map(({ sighting }) => sighting),
      reports,
    );
    const running = placed.map(({ sighting, links, folder }) =>
      describeAgent(sighting, links, this.checkouts.at(folder), this.memory, earlier.get(sighting.identity)),
    );
    const places = new Map(teams.flatMap((view) => view.agents.map((agent) => [agent.ref, placeOf(view, agent.id)])));
    const placesOf = ({ links }: RunningAgent) => links.flatMap(({ ref }) => places.get(ref) ?? []);
    const mayHoldTask = ({ links }: AgentRecord) =>
      links.some((place) => !swarm.views().some((view) => place.startsWith(placeOf(view, '')))) ||
      listedAmong(links, swarm.views).some(({ agent, view }) => activeTasksOf(agent, view.tasks).length > 0);
    const conversationOf = (record: AgentRecord) => this.transcripts.readEnded(record)?.conversation;
    const ended = this.records
      .update(running, { placesOf, mayHoldTask, conversationOf })
      .flatMap((record) => this.describeEnded(record, swarm.views));
    // A named pane is an agent whatever it runs, but the shell that its program has left behind is not a second one.
    const isLeftBehind = ({ pane, program }: RunningAgent) =>
      program === null &&
      isShellName(pane?.command ?? '') &&
      ended.some((agent) => agent.ended?.tmux?.pane === pane?.key);
    this.agents = withUniqueIds([...running.filter((agent) => !isLeftBehind(agent)), ...ended]);
    this.declared = declared;
  }

  private describeEnded(ended: EndedAgent, views: () => readonly View[]): RunningAgent | [] {
    const { identity, id, program, folder, session, process, ending } = ended;
    const links = listedAmong(ended.links, views).map(({ agent }) => ({ ref: agent.ref, by: 'its process' as const }));
    if (links.length === 0 && !this.isInScope(folder)) return [];
    const sighting = { identity, pane: null, reports: [], ended, transcript: this.transcripts.readEnded(ended) };
    const described = describeAgent(sighting, links, this.checkouts.at(folder), this.memory);
    const status = { state: 'gone' } as const;
    // Whoever quits a program has its last answer in front of them, and a team's results are in its files.
    const keepsAnswers = links.length === 0 && (ended.hasUnread || isCrash(ending));
    return {
      ...described,
      ended,
      id,
      program,
      session,
      pid: process.pid,
      status,
      since: ending.at,
      ...(!keepsAnswers && { unseenTurn: null, unread: [] }),
    };
  }

  /** A pane holds an agent if it runs a known program, or if the user has given it a name of its own. */
  private holdsAgent(pane: Pane): boolean {
    const isNamed = pane.tag !== '' && !isSwarmtop(pane);
    return (pane.running !== null || isNamed) && this.isInScope(pane.folder);
  }

  private isInScope(folder: string): boolean {
    // A worktree lies beside its repository, and belongs to it.
    const isBelow = (outer: string) => isWithin(folder, outer) || isWithin(this.checkouts.at(folder).root, outer);
    return this.context.scope?.some(isBelow) ?? true;
  }

  private async hearChannels(): Promise<Report[]> {
    const heard = this.channels.map(async (channel) =>
      (await channel.look()).map((report) => ({ ...report, channel: channel.name })),
    );
    return (await Promise.all(heard)).flat();
  }
}

export function withDeclaredAgents(view: View, declared: readonly Agent[]): View {
  const own = declared.filter(
    ({ source, id }) => source === view.source.id && !view.agents.some((agent) => agent.id === id),
  );
  return own.length > 0 ? { ...view, agents: [...view.agents, ...own] } : view;
}

const placeOf = ({ source }: View, id: string) => `${source.path}\n${id}`;

/** The teams' agents in these places. Asking for the views may read their sources, so it is done only if needed. */
const listedAmong = (places: readonly string[], views: () => readonly View[]) =>
  (places.length > 0 ? views() : []).flatMap((view) =>
    view.agents.filter(({ id }) => places.includes(placeOf(view, id))).map((agent) => ({ agent, view })),
  );

function linksOf(
  { pane, reports }: AgentSighting,
  matches: ReadonlyMap<string, PaneMatch>,
  views: readonly View[],
): TeamAgentLink[] {
  if (pane) return [...matches].flatMap(([ref, match]) => (match.pane === pane ? { ref, by: match.by } : []));
  const isReported = ({ pid, state }: Agent) =>
    pid !== null && state !== 'gone' && reports.some((report) => report.pid === pid);
  return views.flatMap(({ agents }) =>
    agents.filter(isReported).map(({ ref }) => ({ ref, by: 'its process' as const })),
  );
}

/** Two panes can have the same name in their option. Then neither keeps it, so that no line goes to the wrong one. */
function withUniqueIds(agents: readonly RunningAgent[]): RunningAgent[] {
  const counts = new Map<string, number>();
  for (const { id, links } of agents) if (links.length === 0) counts.set(id, (counts.get(id) ?? 0) + 1);
  return agents.map((agent) =>
    (counts.get(agent.id) ?? 0) > 1 ? { ...agent, id: `${agent.id}-${agent.key.slice(-8, -4)}` } : agent,
  );
}
