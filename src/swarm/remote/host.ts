/** This machine's end of the link to another one. */

import type { JournalEntry } from '../../files/journal-entries.ts';
import type { ActionChannel, ActionRequest, Outcome } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import type { HostSpec } from '../../model/host.ts';
import { LIMITS } from '../../model/limits.ts';
import { newProblem } from '../../model/records.ts';
import type { Problem, Snapshot, View } from '../../model/snapshot.ts';
import { plural } from '../../model/text.ts';
import { MINUTE, SECOND, toIso } from '../../model/time.ts';
import type { SourceKind } from '../../model/vocabulary.ts';
import { isWorthShowing } from '../../sources/registry.ts';
import type { Context } from '../../sources/system.ts';
import { RemoteCalls } from './calls.ts';
import { Link, type LinkEnding } from './link.ts';
import { PROTOCOL, type RemoteChange, type ServerMessage } from './protocol.ts';

// Gives another machine's sources the names that they have on this one, such as `mediator@box`.

const remoteId = (id: string, host: string): string => `${id}@${host}`;

const remoteRef = (ref: string, host: string): string => ref.replace(':', () => `@${host}:`);

/** The id as the other machine knows it. */
const idOnHost = (id: string, host: string): string => id.slice(0, -host.length - 1);

/** The fields of a result that name a source or an agent. */
function dataWithLocalNames(data: Record<string, unknown>, host: string): Record<string, unknown> {
  const { source, ref, refs } = data;
  return {
    ...data,
    ...(typeof source === 'string' && { source: remoteId(source, host) }),
    ...(typeof ref === 'string' && { ref: remoteRef(ref, host) }),
    ...(Array.isArray(refs) && { refs: refs.map((each) => remoteRef(String(each), host)) }),
  };
}

/** Splits a host's snapshot into views. Every id gets the host's name, so a host cannot pose as another source. */
export function withLocalNames(snapshot: Snapshot, host: string): { views: View[]; problems: Problem[] } {
  const sources = [...new Map(snapshot.sources.map((source) => [source.id, source])).values()];
  const views = sources.map((source): View => {
    const id = remoteId(source.id, host);
    const own = <T extends { source: string | null }>(records: T[]) =>
      records.filter((record) => record.source === source.id).map((record) => ({ ...record, source: id }));
    const named = <T extends { source: string; ref: string }>(records: T[]) =>
      own(records).map((record) => Object.assign(record, { ref: `${id}:${record.ref.slice(source.id.length + 1)}` }));
    return {
      source: { ...source, id, host },
      agents: named(snapshot.agents).map((agent) => ({
        ...agent,
        overlaps: agent.overlaps?.map((overlap) => ({ ...overlap, agent: remoteRef(overlap.agent, host) })) ?? null,
      })),
      tasks: named(snapshot.tasks),
      messages: named(snapshot.messages),
      queues: own(snapshot.queues),
      inbox: named(snapshot.inbox),
      problems: own(snapshot.problems).map((problem) => ({ ...problem, path: `${host}:${problem.path}` })),
    };
  });
  const problems = snapshot.problems
    .filter((problem) => !sources.some(({ id }) => id === problem.source))
    .map((problem) => ({ ...problem, source: null, path: `${host}:${problem.path}` }));
  const { agents, tasks, messages, queues, inbox } = snapshot;
  const ids = new Set(sources.map(({ id }) => id));
  const strays = [agents, tasks, messages, queues, inbox].flat().filter(({ source }) => !ids.has(source)).length;
  const message = `it sent ${plural(strays, 'record')} of no source that it lists, left out`;
  if (strays === 0) return { views, problems };
  return { views, problems: [...problems, newProblem(null, { path: host, severity: 'warning', message })] };
}

/** A smaller difference between the two clocks is taken for the link's delay, and is not corrected. */
const SKEW_MS = 2 * SECOND;

/** Another machine's swarm, as of its latest snapshot. */
export class Host {
  views: View[] = [];
  private ownProblems: Problem[] = [];
  private readonly journal = new Map<string, JournalEntry>();
  private readonly calls: RemoteCalls;
  private link: Link | null = null;
  private state: { is: 'connecting' } | { is: 'up' } | ({ is: 'down' } & LinkEnding) = { is: 'connecting' };
  private reached = false;
  /** Whether its swarmtop has answered, in which case a failure is not ssh's. */
  private answered = false;
  private skew = 0;
  private onFirstAnswer = () => {};

  constructor(
    readonly name: string,
    private readonly specs: readonly HostSpec[],
    private readonly context: Context,
    private readonly changed: () => void,
  ) {
    this.calls = new RemoteCalls(name, (message) => this.link?.send(message));
  }

  get isDown(): boolean {
    return this.state.is === 'down';
  }

  get isUp(): boolean {
    return this.state.is === 'up';
  }

  get problems(): Problem[] {
    const { state, name } = this;
    const problem = (severity: Problem['severity'], message: string, remedy: string | null) => [
      ...this.ownProblems,
      newProblem(null, { path: name, severity, message, remedy }),
    ];
    if (state.is === 'connecting') return this.link && !this.reached ? problem('warning', 'connecting', null) : [];
    if (state.is === 'down') {
      const check = `ssh ${name} ${this.context.settings.ssh.command} --version`;
      const remedy = `\`${check}\` must work without a password. If only its PATH is at fault, set ssh.command in the config.`;
      if (state.isLoginRefused) {
        const retry = `It is not tried again by itself. Once \`${check}\` works without a password, press Ctrl-l in the dashboard.`;
        return problem('error', `the login was refused: ${state.cause}`, retry);
      }
      if (state.remedy) return problem('error', state.cause, state.remedy);
      if (this.reached) return problem('warning', `the link is down: ${state.cause}`, 'It reconnects by itself.');
      if (this.answered) {
        const usual = `Check its folder in --host ${name}:DIR.`;
        return problem('error', `its swarmtop answered, but showed no swarm: ${state.cause}`, usual);
      }
      return problem('error', `cannot be reached: ${state.cause}`, remedy);
    }
    if (this.views.some(isWorthShowing)) return this.ownProblems;
    return problem('warning', 'no swarm was found there', `Name its folder, as in --host ${name}:DIR.`);
  }

  /** The host's journal, oldest first, with its times converted to this machine's clock. */
  get changes(): JournalEntry[] {
    return [...this.journal.values()];
  }

  /** Resolves at the first snapshot or the first failure. */
  connect(live: boolean, fetch: SourceKind[]): Promise<void> {
    const folders = this.specs.flatMap(({ folder }) => folder ?? []);
    const wanted = {
      folders,
      usual: folders.length < this.specs.length,
      readOnly: this.context.readOnly,
      live,
      fetch,
    };
    this.close();
    this.link = new Link(
      this.context,
      this.name,
      { type: 'hello', protocol: PROTOCOL, ...wanted },
      { message: (message) => this.receive(message), down: (ending) => this.lose(ending) },
    );
    this.changed();
    const keepAlive = setInterval(() => {}, MINUTE);
    return new Promise((resolve) => {
      this.onFirstAnswer = () => {
        clearInterval(keepAlive);
        resolve();
      };
    });
  }

  close(): void {
    this.link?.close();
    this.link = null;
    this.state = { is: 'connecting' };
    this.onFirstAnswer();
  }

  /** Runs an action on the host. The request's `source` and `target` are this machine's names for them. */
  async perform(request: ActionRequest, channel: ActionChannel, changes: boolean): Promise<Outcome> {
    if (this.state.is !== 'up') throw new SwarmError('failed', `The link to ${this.name} is down. Nothing was sent.`);
    const { source, target } = request;
    const there = source && idOnHost(source, this.name);
    const sent = {
      ...request,
      source: there,
      target: target && source ? `${there}${target.slice(source.length)}` : target,
    };
    const outcome = await this.calls.start(sent, channel, changes);
    return outcome.data ? { ...outcome, data: dataWithLocalNames(outcome.data, this.name) } : outcome;
  }

  private receive(message: ServerMessage): void {
    if (message.type === 'ready') {
      this.answered = true;
      const skew = this.context.now() - message.now;
      this.skew = Math.abs(skew) > SKEW_MS ? skew : 0;
    } else if (message.type === 'snapshot') {
      const { views, problems } = withLocalNames(message.snapshot, this.name);
      this.views = views;
      this.ownProblems = problems;
      for (const change of message.changes) this.remember(change);
      if (this.state.is !== 'up') this.calls.resume();
      this.state = { is: 'up' };
      this.reached = true;
      this.changed();
      this.onFirstAnswer();
    } else this.calls.receive(message);
  }

  private remember(change: RemoteChange): void {
    const here = { at: change.at + this.skew, source: remoteId(change.source, this.name) };
    this.journal.set(change.id, { ...change, ...here, version: 1, place: `${this.name} ${change.place}` });
    for (const id of this.journal.keys()) if (this.journal.size <= LIMITS.entries || !this.journal.delete(id)) break;
  }

  private lose(ending: LinkEnding): void {
    if (this.state.is !== 'down') {
      const since = toIso(this.link?.heardAt ?? this.context.now());
      const next = ending.isLoginRefused ? 'its login was refused' : 'reconnecting';
      const stale = { since, remedy: `The link to ${this.name} is down; ${next}.` };
      this.views = this.views.map((view) => ({ ...view, source: { ...view.source, stale } }));
    }
    this.state = { is: 'down', ...ending };
    this.calls.cut(ending.cause);
    this.changed();
    this.onFirstAnswer();
  }
}
