import { withHolds } from '../../model/inbox.ts';
import { newInboxItem } from '../../model/records.ts';
import type { Agent, InboxItem, Task, View } from '../../model/snapshot.ts';
import { SECOND, toIso } from '../../model/time.ts';
import { Tmux } from '../../programs/tmux.ts';
import type { Context } from '../../sources/system.ts';
import { guestsOf, type Match, matchPanes } from './match-panes.ts';
import { PANE_FACT } from './pane-actions.ts';
import { compilePatterns, findPrompt, type Prompt } from './prompts.ts';

export interface Seat extends Match {
  prompt: (Prompt & { since: number }) | null;
}

/** What tmux says of this machine's agents, laid over the views that the sources read. */
export class Panes {
  private seats = new Map<string, Seat>();
  private guests: Agent[] = [];
  private readings = new Map<string, { at: number; prompt: Seat['prompt'] }>();
  /** With no server to ask, a recorded pane id stays as its source gave it. No action trusts it. */
  private hasServer = false;
  private shown = '[false]';
  private overlaid = new WeakMap<View, View>();
  private patterns?: RegExp[];

  constructor(private readonly context: Context) {}

  get tmux(): Tmux | null {
    const { env, run, settings } = this.context;
    return settings.tmux.enabled ? Tmux.find(env, run) : null;
  }

  get anySeated(): boolean {
    return this.seats.size > 0;
  }

  seatOf(agent: Agent): Seat | undefined {
    return this.seats.get(agent.ref);
  }

  /** One call to tmux, and a second only if an agent's window has printed something. Says whether anything changed. */
  async refresh(views: readonly View[]): Promise<boolean> {
    const tmux = views.length > 0 ? this.tmux : null;
    const panes = tmux ? await tmux.panes() : [];
    if (!panes) return false;
    const guests = views.flatMap((view) => guestsOf(view, panes));
    const everyone = views.map((view) => withGuests(view, guests));
    const matches = matchPanes(everyone, panes, this.context.env.TMUX_PANE);
    const seated = new Set([...matches.values()].map(({ pane }) => pane));
    // tmux keeps the machine's time, whatever clock the swarm was given.
    const at = Date.now();
    const moved = [...seated].filter(({ id, activeAt }) => activeAt + SECOND > (this.readings.get(id)?.at ?? 0));
    const screens = await tmux?.screens(moved.map(({ id }) => id));

    const before = this.readings;
    this.readings = new Map();
    for (const { id, activeAt } of seated) {
      const known = before.get(id);
      const screen = screens?.get(id);
      if (screen === undefined) {
        if (known) this.readings.set(id, known);
        continue;
      }
      this.patterns ??= compilePatterns(this.context.settings.tmux.promptPatterns);
      const found = findPrompt(screen, this.patterns);
      const prompt = found && (found.text === known?.prompt?.text ? known.prompt : { ...found, since: activeAt });
      this.readings.set(id, { at, prompt });
    }
    this.seats = new Map(
      [...matches].map(([ref, match]) => [ref, { ...match, prompt: this.readings.get(match.pane.id)?.prompt ?? null }]),
    );

    this.guests = guests;
    this.hasServer = tmux !== null;
    const seats = [...this.seats].map(([ref, seat]) => [ref, seat.pane.id, describe(seat), seat.prompt]);
    const shown = JSON.stringify([this.hasServer, ...seats]);
    if (shown === this.shown) return false;
    this.shown = shown;
    this.overlaid = new WeakMap();
    return true;
  }

  /** The same object while neither the view nor the panes change. */
  overlay(read: View): View {
    const known = this.overlaid.get(read);
    if (known) return known;
    const view = withGuests(read, this.guests);
    const isPlain = !this.hasServer || view.agents.every((agent) => agent.pane === null && !this.seats.has(agent.ref));
    const agents = isPlain ? view.agents : view.agents.map((agent) => this.seated(agent));
    const prompts = view.agents.flatMap((agent) => this.promptItem(agent, view.tasks) ?? []);
    const overlaid = isPlain ? view : { ...view, agents, inbox: [...view.inbox, ...prompts] };
    this.overlaid.set(read, overlaid);
    return overlaid;
  }

  private seated(agent: Agent): Agent {
    const seat = this.seatOf(agent);
    if (!seat) return agent.pane === null ? agent : { ...agent, pane: null };
    const facts = [...agent.facts, { label: PANE_FACT, value: `${describe(seat)}, known by ${seat.by}` }];
    const waiting = seat.prompt && { state: 'waiting' as const, activity: seat.prompt.question };
    return { ...agent, pane: seat.pane.id, facts, ...waiting };
  }

  private promptItem(agent: Agent, tasks: readonly Task[]): InboxItem | undefined {
    const seat = this.seatOf(agent);
    if (!seat?.prompt) return undefined;
    // An agent that is in several systems has one pane, and so one question.
    const [firstRef] = [...this.seats].find(([, other]) => other.pane === seat.pane) ?? [];
    if (firstRef !== agent.ref) return undefined;
    const name = agent.id.toLowerCase();
    const item = newInboxItem(agent.source, {
      tier: 1,
      kind: 'prompt',
      subject: agent.id,
      subjectType: 'agent',
      title: `${agent.name}: ${seat.prompt.question}`,
      why: `Its pane, ${seat.pane.id}, waits for an answer.`,
      agent: agent.id,
      stops: tasks.filter((task) => task.status === 'active' && task.agent?.toLowerCase() === name).map(({ id }) => id),
      options: ['jump', 'send'],
      advice: { jump: 'answer in its pane, where you see all of it', send: 'type the answer from here' },
      since: toIso(seat.prompt.since),
      body: seat.prompt.text.replace(/^/gm, '    '),
    });
    return withHolds({ ...item, ref: `${item.ref}@prompt` }, tasks);
  }
}

function withGuests(view: View, guests: readonly Agent[]): View {
  const own = guests.filter(
    ({ source, id }) => source === view.source.id && !view.agents.some((agent) => agent.id === id),
  );
  return own.length > 0 ? { ...view, agents: [...view.agents, ...own] } : view;
}

const describe = ({ pane }: Seat) => `${pane.place} running ${pane.command}`;
