/** The last turns of a conversation, built from the events of its transcript. It is held in memory only. */
import { fingerprint } from '../../../model/fingerprint.ts';
import type { Tokens, TurnAnswer } from '../../../model/snapshot.ts';
import { SECOND, toIso } from '../../../model/time.ts';
import { summarizeUse, type ToolUse } from '../../shared/requests/tool-use.ts';
import type { StepOutcome, TranscriptEvent } from './format.ts';

export interface Step {
  id: string;
  summary: string;
  outcome: StepOutcome;
}

export interface OpenCall {
  step: Step;
  use: ToolUse;
  needsApproval: boolean;
  hasStarted: boolean;
}

export interface Turn {
  id: string;
  at: number | null;
  /** `null` if the program began the turn by itself, or if its start was not read. */
  prompt: string | null;
  /** Whether it began without the owner having had the answer before it in front of them. */
  isUnattended: boolean;
  /** Its latest steps, and how many came before those. */
  steps: Step[];
  earlierSteps: number;
  /** What the agent has said since its last call, by id. */
  words: Map<string, string>;
  lastWrittenAt: number | null;
  /** `answered` has its last words, but no line has closed it, so a call may still follow. */
  state: 'running' | 'answered' | 'ended' | 'interrupted';
}

type Event<Is> = Extract<TranscriptEvent, { is: Is }>;

const MOST_STEPS = 200;
/** A prompt that follows an answer sooner than a person could have read it was waiting in the program's queue. */
const QUEUED_WITHIN_MS = SECOND;

const isClosed = ({ state }: Turn) => state === 'ended' || state === 'interrupted';

export class Conversation {
  readonly turns: Turn[] = [];
  readonly openCalls = new Map<string, OpenCall>();
  model: string | null = null;
  /** Where its commands run now. */
  folder: string | null = null;
  title: string | null = null;
  /** The release of the program that wrote it. */
  version: string | null = null;
  firstPrompt: string | null = null;
  hasRewrittenCall = false;
  readonly loadedFiles = new Set<string>();
  /** How many lines said anything, and how many turns have been let go. */
  events = 0;
  earlierTurns = 0;
  /** How many responses of the model were read since the last gap, or `Infinity` if a turn has begun since. */
  private responses: number;
  private readonly counted: Tokens;
  private lastUsage: Event<'usage'> | null = null;
  /** The last turn's interrupted calls, whose real outcome may still be written. */
  private readonly stoppedCalls = new Map<string, OpenCall>();

  /** Sums of tokens are known only if it is read from its start. */
  constructor(
    isFromStart: boolean,
    private readonly mostTurns: number,
  ) {
    const sum = isFromStart ? 0 : null;
    this.counted = { input: sum, output: sum, context: null, window: null };
    this.responses = isFromStart ? Number.POSITIVE_INFINITY : 0;
  }

  /** Open calls all belong to the latest response, so none is missing once a whole earlier response has been read. */
  get knowsEveryOpenCall(): boolean {
    return this.responses >= 3;
  }

  get isMidTurn(): boolean {
    return this.turns.at(-1)?.state === 'running';
  }

  get tokens(): Tokens | null {
    return this.counted.context === null ? null : { ...this.counted };
  }

  get step(): string | null {
    const calls = [...this.openCalls.values()];
    return (calls.find(({ hasStarted }) => hasStarted) ?? calls[0])?.step.summary ?? null;
  }

  /** Notes that a line could not be read. It may have held a call. */
  noteGap(): void {
    this.responses = 0;
  }

  add(event: TranscriptEvent): void {
    this.events++;
    switch (event.is) {
      case 'prompt':
        this.addPrompt(event);
        break;
      case 'words': {
        const turn = this.runningTurn(event.id, event.at);
        turn.words.set(event.id, event.text);
        turn.state = event.isFinal ? 'answered' : 'running';
        turn.lastWrittenAt = event.at;
        break;
      }
      case 'call':
        this.addCall(event);
        break;
      case 'started': {
        const call = this.openCalls.get(event.id);
        if (call) call.hasStarted = true;
        break;
      }
      case 'rewritten':
        this.hasRewrittenCall = true;
        break;
      case 'loaded':
        this.loadedFiles.add(event.path);
        break;
      case 'result':
        this.closeCall(event.id, event.outcome, event.replacesStopped);
        break;
      case 'end':
        this.endTurn(event);
        break;
      case 'replay': {
        const last = this.turns.at(-1);
        if (last?.state === 'running' && last.steps.length + last.words.size === 0) this.turns.pop();
        break;
      }
      case 'usage':
        this.addUsage(event);
        break;
      case 'facts':
        this.addFacts(event);
    }
  }

  private addPrompt({ id, text, at, isQueued }: Event<'prompt'>): void {
    const before = this.turns.at(-1);
    if (before?.id === id) return;
    const pause = (at ?? Number.NaN) - (before?.lastWrittenAt ?? Number.NaN);
    // A prompt that reaches the agent in mid-turn takes over from the one before, and no answer lies between them.
    const isUnattended = before?.state === 'running' || (isQueued ?? !(pause > QUEUED_WITHIN_MS));
    for (const call of this.openCalls.keys()) this.closeCall(call, 'stopped');
    this.beginTurn({ id, at, prompt: text, isUnattended });
    this.firstPrompt ??= text;
    this.responses = Number.POSITIVE_INFINITY;
  }

  private beginTurn(start: Pick<Turn, 'id' | 'at' | 'prompt' | 'isUnattended'>): Turn {
    this.stoppedCalls.clear();
    const lastWrittenAt = start.at;
    const turn: Turn = { ...start, steps: [], earlierSteps: 0, words: new Map(), lastWrittenAt, state: 'running' };
    this.turns.push(turn);
    this.earlierTurns += this.turns.splice(0, this.turns.length - this.mostTurns).length;
    return turn;
  }

  private runningTurn(id: string, at: number | null): Turn {
    const last = this.turns.at(-1);
    return last && !isClosed(last) ? last : this.beginTurn({ id, at, prompt: null, isUnattended: true });
  }

  private addCall({ id, use, needsApproval = false }: Event<'call'>): void {
    const turn = this.runningTurn(id, null);
    const open = this.openCalls.get(id);
    if (open) open.use = use;
    if (turn.steps.some((step) => step.id === id)) return;
    const step: Step = { id, summary: summarizeUse(use, this.folder ?? undefined), outcome: 'open' };
    turn.steps.push(step);
    turn.earlierSteps += turn.steps.splice(0, turn.steps.length - MOST_STEPS).length;
    turn.words.clear();
    turn.state = 'running';
    this.openCalls.set(id, { step, use, needsApproval, hasStarted: false });
  }

  private closeCall(id: string, outcome: StepOutcome, replacesStopped = false): void {
    const call = this.openCalls.get(id) ?? (replacesStopped && this.stoppedCalls.get(id));
    if (!call) return;
    call.step.outcome = outcome === 'done' && call.needsApproval ? 'allowed' : outcome;
    this.openCalls.delete(id);
    if (outcome === 'stopped') this.stoppedCalls.set(id, call);
    else this.stoppedCalls.delete(id);
  }

  private endTurn({ at, isInterrupted }: Event<'end'>): void {
    const turn = this.turns.at(-1);
    if (!turn || isClosed(turn)) return;
    turn.state = isInterrupted ? 'interrupted' : 'ended';
    turn.lastWrittenAt = at ?? turn.lastWrittenAt;
    // A program may end the turn that made a plan, and only then ask about the plan.
    for (const [id, { use }] of this.openCalls) if (isInterrupted || use.type !== 'plan') this.closeCall(id, 'stopped');
  }

  private addUsage(usage: Event<'usage'>): void {
    const { counted } = this;
    const replaced = this.lastUsage?.id === usage.id ? this.lastUsage : null;
    if (!replaced) this.responses++;
    if (counted.input !== null) counted.input += usage.input - (replaced?.input ?? 0);
    if (counted.output !== null) counted.output += usage.output - (replaced?.output ?? 0);
    counted.context = usage.context;
    this.lastUsage = usage;
  }

  private addFacts(facts: Event<'facts'>): void {
    for (const name of ['model', 'folder', 'title', 'version'] as const) this[name] = facts[name] ?? this[name];
    for (const name of ['input', 'output', 'context', 'window'] as const)
      this.counted[name] = facts[name] ?? this.counted[name];
  }
}

/** Its name is the same in every swarmtop, however much of the transcript that one has read. */
export function answerOf({ words, state, prompt, lastWrittenAt }: Turn): TurnAnswer | null {
  if (words.size === 0 || (state !== 'answered' && state !== 'ended')) return null;
  const at = lastWrittenAt === null ? null : toIso(lastWrittenAt);
  return { turn: fingerprint([...words.keys()].at(-1)), prompt, text: [...words.values()].join('\n\n'), at };
}

/**
 * The answers after the one named `seen` that the owner has not had in front of them, oldest first. Whoever types a
 * prompt under an answer has read it, and those above it. The last turn counts only once the agent `hasStopped`.
 */
export function unreadAnswers(turns: readonly Turn[], seen: string | undefined, hasStopped: boolean): TurnAnswer[] {
  const unread: TurnAnswer[] = [];
  for (const turn of turns.toReversed()) {
    const answer = answerOf(turn);
    if (answer && answer.turn === seen) break;
    if (answer && (hasStopped || turn !== turns.at(-1))) unread.unshift(answer);
    if (!turn.isUnattended) break;
  }
  return unread;
}
