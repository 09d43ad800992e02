import { join } from 'node:path';
import { FreshFiles } from '../../../files/fresh.ts';
import type { Outcome } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { checkActor } from '../../../model/permission.ts';
import { throwIfRefused } from '../../../model/plan.ts';
import type { Checked, Context, Job } from '../../system.ts';
import type { BoardCache } from '../board-cache.ts';
import { type Config, type TeamKey, teamNamed } from '../config.ts';
import { type Connection, connect } from '../forge/connect.ts';
import { type Comment, type Forge, fallbackOnStatus, type Item } from '../forge/forge.ts';
import { inBatches } from '../forge/http/in-batches.ts';
import { redact, secretsIn } from '../forge/http/secrets.ts';
import { commentOnce } from '../forge/http/send-once.ts';
import { loadBoard, type ReadPurpose } from '../forge/load/load-board.ts';
import { parseConfig } from '../formats/config-file.ts';
import { CONFIG_FILE } from '../paths.ts';
import { type Board, coordinationIssue, isOpen, isOwnerLogin, type Loop } from '../rules/board.ts';
import { OWNER_AS_TEAM, startsAsOwner } from '../rules/comments.ts';
import { type StateMove, whyMoveIsRefused } from '../rules/moves.ts';
import { stateOf } from '../rules/states.ts';
import { checkReadable, describeUnreadable, unreadableItems } from '../rules/unreadable.ts';
import { describeWrite, type ForgePlan, type ForgeWrite } from '../rules/writes.ts';

/** Of the inputs, a session itself needs only the acting team. */
type LoopJob = Omit<Job, 'inputs'> & { inputs: object & { team?: unknown } };

export interface SessionOptions {
  root: string;
  context: Context;
  boardCache: BoardCache;
  job: LoopJob;
}

const WHICH_TEAM = 'Say which team acts, with --team or --as.';

/** What one command needs of the config and the forge: readings, writes, and who is acting. */
export class LoopSession {
  readonly root: string;
  readonly context: Context;
  readonly job: LoopJob;
  readonly boardCache: BoardCache;
  /** Something on the forge has changed since the last look. */
  hasWritten = false;
  private connection: Connection | undefined;
  private board: Board | undefined;
  private hasVerified = false;
  private checked: Checked | undefined;
  private isAdmin: Promise<boolean | null> | undefined;
  private login: Promise<string | null> | undefined;

  constructor(
    call: SessionOptions,
    readonly config: Config = readConfig(call),
  ) {
    ({ root: this.root, context: this.context, job: this.job, boardCache: this.boardCache } = call);
  }

  /** The connection ignores the job's signal, because a cancelled train must still be able to take its labels off. */
  async connect(): Promise<Connection> {
    const onWait = (seconds: number) => this.job.progress(`Waiting ${seconds} s for the forge's rate limit`);
    this.connection ??= await connect(this.context, this.config, { seconds: 60, onWait });
    return this.connection;
  }

  forge = async (): Promise<Forge> => (await this.connect()).forge;

  get secrets(): string[] {
    return secretsIn(this.context.env, this.connection?.token);
  }

  /** The repository as it is now: the last board that is known, with everything that has changed since. */
  async readBoard(purpose: ReadPurpose = { kind: 'act' }): Promise<Loop> {
    const { config, context, boardCache } = this;
    const at = context.now();
    this.board = await loadBoard(await this.forge(), config, at, this.board ?? boardCache.lastBoard(config), purpose);
    boardCache.keep(config, this.board, at);
    this.hasWritten = false;
    return { config, board: this.board, now: context.now() };
  }

  /** Reads the forge before a step that cannot be undone. `pulls` are read in detail, even if they seem unchanged. */
  async readBoardOrRefuse(pulls: readonly number[] = []): Promise<Loop> {
    await this.connect();
    const loop = await this.readBoard({ kind: this.hasVerified ? 'recheck' : 'verify', pulls }).catch((error) => {
      throw new SwarmError('refused', `The labels cannot be read, which counts as a freeze. ${messageOf(error)}`);
    });
    this.hasVerified = true;
    return loop;
  }

  async item(number: number): Promise<Item> {
    const item = await (await this.forge()).item(number).catch(fallbackOnStatus(null, 404, 410));
    if (!item) throw new SwarmError('usage', `${this.config.repository} has no issue or pull request #${number}.`);
    if (item.unreadable) throw new SwarmError('refused', describeUnreadable(number, item.unreadable));
    return item;
  }

  /** The board and the item that the job names. Throws if the move does not apply to the item's state. */
  async readTarget(move?: StateMove, purpose?: ReadPurpose): Promise<{ loop: Loop; item: Item }> {
    const loop = await this.readBoard(purpose);
    const item = await this.item(Number(this.job.target));
    const obstacle = move && whyMoveIsRefused(move, item.number, item.isPull, stateOf(this.config, item));
    // The owner may still write on an item of which only a part cannot be read.
    const gap = !this.job.actor.isOwner && unreadableItems(loop.board).get(item.number);
    const refusal = obstacle || gap || (move === 'review' && checkReadable(loop, [item.number])?.refusal);
    if (refusal) throw new SwarmError('refused', refusal);
    return { loop, item };
  }

  /** A merged pull request may still wait for its deploy; anything else that is closed has nothing left to do. */
  async unfinishedItems(values: readonly string[] = []): Promise<Item[]> {
    const items = await inBatches(this.numbers(values), (number) => this.item(number));
    const closed = items.find((item) => !isOpen(item) && !item.mergedAt);
    if (closed) throw new SwarmError('refused', `#${closed.number} is closed.`);
    return items;
  }

  coordination({ board }: Loop): Item {
    const issue = coordinationIssue(board);
    if (!issue) throw new SwarmError('refused', 'There is no open coordination issue. Run "swarmtop loop setup".');
    return issue;
  }

  teamCalled(name: string): TeamKey {
    const { teams } = this.config;
    const team = teamNamed(teams, name);
    if (!team)
      throw new SwarmError('usage', `There is no team "${name}". There are a (${teams.a}) and b (${teams.b}).`);
    return team;
  }

  /** From `--team` or `--as`; `null` for the owner. */
  actingTeam(): TeamKey | null {
    const { actor, inputs } = this.job;
    const named = inputs.team;
    if (typeof named !== 'string') {
      if (!actor.isOwner && !actor.isCertain) throw new SwarmError('usage', WHICH_TEAM);
      return actor.isOwner ? null : this.teamCalled(actor.name);
    }
    const team = this.teamCalled(named);
    const self = actor.isOwner ? undefined : teamNamed(this.config.teams, actor.name);
    if (self && self !== team)
      throw new SwarmError(
        'refused',
        `You are acting as ${actor.name}, and cannot act for ${this.config.teams[team]}.`,
      );
    return team;
  }

  requireTeam(): TeamKey {
    const team = this.actingTeam();
    if (!team) throw new SwarmError('usage', WHICH_TEAM);
    return team;
  }

  /** The name that a status comment's header gives to whoever acts. */
  nameOf = (team: TeamKey | null): string => (team ? this.config.teams[team] : OWNER_AS_TEAM);

  /** Reads `41 42`, `#41` and `41,42` alike, and gives each number once. */
  numbers(values: readonly string[] = []): number[] {
    const words = values.flatMap((value) => value.split(/[\s,]+/)).filter(Boolean);
    const numbers = words.map((word) => {
      const digits = /^(?:loop[\w-]*:)?#?([1-9]\d{0,8})$/.exec(word)?.[1];
      if (!digits) throw new SwarmError('usage', `"${word}" is not the number of an issue or pull request.`);
      return Number(digits);
    });
    return [...new Set(numbers)];
  }

  /** `null` for an app's token, such as a workflow's, which belongs to no user. */
  async tokenLogin(): Promise<string | null> {
    this.login ??= (await this.forge()).me().catch(fallbackOnStatus(null, 403));
    return this.login;
  }

  /** The token's login, if it is an owner's. */
  async ownerLogin(loop: Loop): Promise<string | null> {
    const [forge, me] = [await this.forge(), await this.tokenLogin()];
    if (me === null) return null;
    if (isOwnerLogin(loop, me)) return me;
    if (this.config.owners.length > 0) return null;
    this.isAdmin ??= forge.isAdmin(me);
    return (await this.isAdmin) ? me : null;
  }

  async requireOwner(loop: Loop): Promise<void> {
    if (await this.ownerLogin(loop)) return;
    throw new SwarmError(
      'refused',
      `This is the owner's decision, and the token is not an owner's. Use the owner's token, or list its login under owners in ${CONFIG_FILE}.`,
    );
  }

  requireExplicitOwner(why = 'This posts an "Owner:" comment.'): void {
    if (this.job.actor.isCertain) return;
    throw new SwarmError('usage', `${why} With no terminal, spell out that you are the owner: --as owner.`);
  }

  /** For a command that teams run too, where the owner's use of it is a verdict. No agent gives one in the owner's name. */
  requirePerson(): void {
    checkActor({ who: 'person', command: `${this.job.action} as the owner` }, this.job.actor, null);
  }

  /** Compares the last reading with what the prompt showed. It does so once, since the command's own writes change that. */
  checkBasis(): void {
    this.checked ??= this.job.checkBasis();
  }

  checkCancelled(): void {
    if (this.job.signal.aborted) throw new SwarmError('failed', 'Cancelled.');
  }

  /** Checks the basis, makes the writes in order, and gives the comments that it posted. */
  async write(writes: readonly ForgeWrite[]): Promise<Comment[]> {
    this.checkBasis();
    return this.send(writes);
  }

  /** Takes off the labels of a run in this clone that has ended. That is no decision, so it has no basis. */
  async releaseHold(pulls: readonly number[]): Promise<void> {
    await this.send(pulls.map((number) => ({ op: 'unlabel', number, label: this.config.labels.train })));
  }

  private async send(writes: readonly ForgeWrite[]): Promise<Comment[]> {
    const forge = await this.forge();
    const posted: Comment[] = [];
    for (const [index, write] of writes.entries()) {
      this.hasWritten = true;
      try {
        if (write.op === 'label') await forge.addLabels(write.number, write.labels);
        else if (write.op === 'unlabel') await forge.removeLabel(write.number, write.label);
        else if (write.op === 'close') await forge.close(write.number);
        else posted.push(await commentOnce(forge, write.number, redact(write.body, this.secrets)));
      } catch (error) {
        if (index === 0) throw error;
        const brief = (some: readonly ForgeWrite[]) =>
          some.map((each) => describeWrite(each).split('\n')[0]).join('; ');
        throw new SwarmError(
          'failed',
          `${messageOf(error)} Done: ${brief(writes.slice(0, index))}. Not done: ${brief(writes.slice(index))}.`,
        );
      }
    }
    return posted;
  }

  async apply(plan: ForgePlan): Promise<Outcome> {
    const { summary, writes, subject, warnings } = throwIfRefused(plan);
    const isDecision = writes.some((write) => write.op === 'comment' && startsAsOwner(write.body));
    if (isDecision) this.requireExplicitOwner();
    const id = subject === undefined ? undefined : String(subject);
    if (this.job.dryRun) return { summary, warnings, data: { id }, diff: writes.map(describeWrite).join('\n') };
    this.checkCancelled();
    const posted = (await this.write(writes)).at(-1);
    this.job.record(summary, id);
    const delivery =
      posted && isDecision
        ? Promise.resolve({ told: true, note: `it is on #${posted.item}, where the teams read` })
        : undefined;
    return { summary, warnings, data: { id, comment: posted?.url ?? null }, delivery };
  }

  /** Reads the forge once more after a write, so that the screen and the status line show what was just done. */
  async end(): Promise<void> {
    if (this.hasWritten) await this.readBoard().catch(() => {});
    this.connection?.close();
  }
}

function readConfig({ root, context }: SessionOptions): Config {
  const path = join(root, CONFIG_FILE);
  const config = new FreshFiles().parse(path, (text) => parseConfig(text, context.env));
  if (!config) throw new SwarmError('usage', `${path} does not exist. Run "swarmtop loop setup".`);
  return config;
}

/**
 * Runs one command, and keeps tokens out of what it says and records, also when an input or a configured command holds
 * one. `open` gives its session, whose token from `gh` is known only once the forge has been reached.
 */
export async function runInSession<Inputs extends object>(
  call: SessionOptions & { job: { inputs: Inputs } },
  work: (session: LoopSession, inputs: Inputs) => Promise<Outcome>,
  open: (call: SessionOptions, inputs: Inputs) => LoopSession | Promise<LoopSession> = (own) => new LoopSession(own),
): Promise<Outcome> {
  let session: LoopSession | undefined;
  const hide = (text: string) => redact(text, session?.secrets ?? secretsIn(call.context.env));
  const hideIn = <T>(value: T): T =>
    JSON.parse(JSON.stringify(value, (_key, each) => (typeof each === 'string' ? hide(each) : each)));
  // The inputs are redacted first, so that no token survives by being cut short.
  const inputs = hideIn<Inputs>(call.job.inputs);
  const job: LoopJob = {
    ...call.job,
    inputs,
    progress: (step) => call.job.progress(hide(step)),
    record: (summary, subject) => call.job.record(hide(summary), subject),
  };
  try {
    session = await open({ ...call, job }, inputs);
    const { delivery, ...outcome } = await work(session, inputs);
    return { ...hideIn(outcome), delivery };
  } catch (error) {
    if (error instanceof Error) error.message = hide(error.message);
    throw error;
  } finally {
    await session?.end();
  }
}
