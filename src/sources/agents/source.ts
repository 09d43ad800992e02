/** The source of running agents. It lists those that no team does, and lays the rest over their teams' entries. */

import type { DeliveryReceipt } from '../../model/agent-request.ts';
import { messageOf } from '../../model/errors.ts';
import { withBlockedCount } from '../../model/inbox.ts';
import type { AgentNotice } from '../../model/plan.ts';
import { newProblem } from '../../model/records.ts';
import type { Agent, SourceInfo, View } from '../../model/snapshot.ts';
import { toIso } from '../../model/time.ts';
import type {
  AgentObserver,
  BackgroundAccess,
  Context,
  ObservedSwarm,
  Source,
  SourceLocation,
  SourceReading,
} from '../system.ts';
import { detailsFor } from './details.ts';
import { keepLooking, type Looking } from './finding/keep-looking.ts';
import { AgentTracker, withDeclaredAgents } from './finding/tracker.ts';
import { itemOf } from './inbox.ts';
import { agentOf, overlayAgent } from './read.ts';
import { AgentMemory } from './records/agent-memory.ts';
import { AgentRecords } from './records/agent-records.ts';
import type { RunningAgent } from './running-agent.ts';
import { nothingSent } from './sending/nothing-sent.ts';
import { installedPrograms } from './steering/installed.ts';
import { Overlaps } from './steering/overlaps.ts';
import { asTeamItem } from './team-item.ts';

export const open = (location: SourceLocation, id: string, context: Context) =>
  new RunningAgents(location.path, id, context);

export class RunningAgents implements Source, AgentObserver {
  readonly observer = this;
  readonly memory: AgentMemory;
  readonly records: AgentRecords;
  readonly overlaps: Overlaps;
  private readonly tracker: AgentTracker;
  private swarm: ObservedSwarm = { views: () => [], sourcesAround: () => [], changed() {} };
  private looking: Promise<unknown> = Promise.resolve();
  private loop: Looking | undefined;
  private shown = '';
  /** Why the last look did not get to its end. A dashboard has no other place to say so. */
  private failure: string | null = null;
  private overlaid = new WeakMap<View, View>();

  constructor(
    private readonly folder: string,
    readonly id: string,
    readonly context: Context,
  ) {
    const isReadOnly = context.readOnly || context.dryRun === true;
    this.memory = new AgentMemory(folder, isReadOnly);
    this.records = new AgentRecords(folder, isReadOnly);
    this.tracker = new AgentTracker(context, this.memory, this.records);
    this.overlaps = new Overlaps(context, this.refOf, () => this.showAgain());
  }

  installedPrograms = () => installedPrograms(this.context);
  lifecycle = async () => (await import('./steering/lifecycle.ts')).lifecycleOf(this);
  diagnose = async () => (await import('./programs/version.ts')).newerReleases(this.id, this.running, this.context);
  scope = () => null;
  folders = () => [];
  fetch = () => this.overlaps.findNow();
  refOf = ({ id, links }: RunningAgent): string => links[0]?.ref ?? `${this.id}:${id}`;

  /** As of the last look, with those that have ended. */
  get running(): readonly RunningAgent[] {
    return this.tracker.agents;
  }

  get transcripts() {
    return this.tracker.transcripts;
  }

  read(): SourceReading {
    const { id, tracker } = this;
    const own = tracker.agents.filter(({ links }) => links.length === 0);
    const entries = own.map((running) => ({ running, agent: this.overlaps.addTo(agentOf(id, running), running) }));
    const remedy = 'Its agents are shown as they were last seen, and nothing is typed to them.';
    const failures = tracker.scanner.failures.map(({ socket, cause }) => ({
      path: socket,
      message: `this tmux server could not be read: ${cause}`,
    }));
    if (this.failure !== null)
      failures.push({ path: this.folder, message: `the running agents could not be read: ${this.failure}` });
    return {
      source: { stale: this.staleness(own), details: detailsFor(this.context, tracker.agents) },
      agents: entries.map(({ agent }) => agent),
      inbox: entries.flatMap(({ agent, running }) =>
        [itemOf(agent, running, []) ?? [], this.overlaps.itemsOf(agent, running)].flat(),
      ),
      problems: failures.map((failure) => newProblem(id, { ...failure, severity: 'warning', remedy })),
    };
  }

  start(live: BackgroundAccess): () => void {
    const canWatch = !this.context.env.SWARMTOP_POLL;
    this.loop = keepLooking(this.tracker, () => live.lookAtAgents(), canWatch);
    const stops = [this.loop.stop, live.isUnseen ? undefined : this.overlaps.start()];
    return () => {
      for (const stop of stops) stop?.();
    };
  }

  look(swarm: ObservedSwarm): Promise<void> {
    this.swarm = swarm;
    return this.lookAgain();
  }

  workFolders(): string[] {
    return [...new Set(this.tracker.agents.map(({ folder }) => folder))].sort();
  }

  overlay(read: View): View {
    if (read.source.id === this.id) return read;
    const overlaid = this.overlaid.get(read) ?? this.withRunningAgents(withDeclaredAgents(read, this.tracker.declared));
    this.overlaid.set(read, overlaid);
    return overlaid;
  }

  async promptIfIdle(
    ref: string,
    { line: text, isCommand }: AgentNotice,
    claim: () => boolean,
  ): Promise<DeliveryReceipt | null> {
    const screen = this.find(ref)?.pane?.screen;
    if (screen && (screen.state !== 'idle' || screen.input !== 'empty')) return null;
    const { givePrompt } = await import('./sending/give-prompt.ts');
    return this.withAgent(ref, async (agent) =>
      agent.status.state === 'idle' && claim()
        ? givePrompt(this, agent, 'claimed follow-up', { text, isCommand, orAsMessage: true })
        : null,
    );
  }

  /** The running agent behind an entry of the snapshot, whichever source lists it. */
  find(ref: string): RunningAgent | undefined {
    return this.tracker.agents.find(({ id, links }) =>
      links.length === 0 ? ref === `${this.id}:${id}` : links.some((link) => link.ref === ref),
    );
  }

  /** Locks the agent against every other swarmtop, looks at it afresh, and runs `work` on what it is now. */
  async withAgent<T>(ref: string, work: (agent: RunningAgent) => Promise<T>): Promise<T> {
    const changed = nothingSent(`${ref} has ended or moved.`);
    const known = this.find(ref);
    if (!known || known.status.state === 'gone') throw changed;
    const run = async () => {
      await this.lookAgain(known);
      const agent = this.find(ref);
      if (agent?.key !== known.key || agent.status.state === 'gone') throw changed;
      if (this.staleness([agent])) throw nothingSent(`The tmux server of ${ref} does not answer.`, 'failed');
      return work(agent);
    };
    return this.memory.withLock(known.key, run).finally(() => this.lookAgain(known));
  }

  /** Looks run one after another. The pane of `expired` is read even if it has printed nothing. */
  lookAgain(expired?: RunningAgent): Promise<void> {
    const look = this.looking.then(async () => {
      if (expired?.pane) this.tracker.scanner.expire(expired.pane.key);
      const views = () => this.swarm.views().filter(({ source }) => source.id !== this.id);
      try {
        await this.tracker.look({ views, sourcesAround: this.swarm.sourcesAround });
        this.overlaps.follow(this.tracker.agents);
        this.failure = null;
      } catch (error) {
        this.failure = messageOf(error);
        throw error;
      } finally {
        const shown = this.summary();
        const isNew = shown !== this.shown;
        this.shown = shown;
        if (isNew) {
          this.showAgain();
          this.loop?.followAgents();
        }
      }
    });
    this.looking = look.catch(() => {});
    return look;
  }

  private showAgain(): void {
    this.overlaid = new WeakMap();
    this.swarm.changed();
  }

  /** All of a look that reaches the snapshot, so that one which found nothing new redraws nothing. */
  private summary(): string {
    const { agents, declared, scanner } = this.tracker;
    const shown = agents.map(
      ({ id, links, status, since, unseenTurn, unread, facts, branch, folder, pane, reports }) => [
        [id, links, status, since, unseenTurn, unread.length, facts, branch, folder],
        [pane?.key, pane?.position, pane?.command],
        reports.map(({ name, prompt }) => [name, Boolean(prompt)]),
      ],
    );
    return JSON.stringify([shown, declared.map(({ ref }) => ref), scanner.failures, scanner.hasServer, this.failure]);
  }

  private withRunningAgents(view: View): View {
    const inbox = [...view.inbox];
    const linked: RunningAgent[] = [];
    const agents = view.agents.map((listed): Agent => {
      const running = this.find(listed.ref);
      const link = running?.links.find(({ ref }) => ref === listed.ref);
      // With no server to ask, a recorded pane id stays as its source gave it. No action trusts it.
      if (!running || !link)
        return listed.pane !== null && this.tracker.scanner.hasServer ? { ...listed, pane: null } : listed;
      const agent = this.overlaps.addTo(overlayAgent(listed, running, link), running);
      // An agent that is in several systems has one pane, and so one item.
      const isFirst = link === running.links[0];
      const item = isFirst ? asTeamItem(agent, running, itemOf(agent, running, view.tasks)) : undefined;
      if (item) inbox.push(withBlockedCount(item, view.tasks));
      // A conflict between workers is their run's to settle.
      if (isFirst && !agent.isWorker) inbox.push(...this.overlaps.itemsOf(agent, running));
      linked.push(running);
      return agent;
    });
    if (agents.every((agent, index) => agent === view.agents[index])) return view;
    return { ...view, source: { ...view.source, stale: view.source.stale ?? this.staleness(linked) }, agents, inbox };
  }

  private staleness(agents: readonly RunningAgent[]): SourceInfo['stale'] {
    if (this.failure !== null) return { since: null, remedy: 'The agents could not be read; swarmtop keeps trying.' };
    const failure = this.tracker.scanner.failures.find(({ socket }) =>
      agents.some(({ pane }) => pane?.server.socket === socket),
    );
    if (!failure) return null;
    const since = failure.lastAnswerAt === null ? null : toIso(failure.lastAnswerAt);
    return { since, remedy: 'Its tmux server did not answer; swarmtop keeps trying.' };
  }
}
