import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { Reader } from '../../files/reader.ts';
import type { ActionChannel, ActionRequest } from '../../model/action.ts';
import { messageOf, SwarmError } from '../../model/errors.ts';
import { perform } from '../act/perform.ts';
import { auditTrail, undo } from '../act/undo.ts';
import { actionNamed } from '../actions.ts';
import type { Swarm } from '../swarm.ts';
import type { ClientMessage, Reply, ServerMessage } from './protocol.ts';
import { Receipts } from './receipts.ts';

interface Running {
  controller: AbortController;
  /** Set for an action that only waits or reads, which is cancelled when the link drops. */
  endsWithLink: boolean;
  answer?: (yes: boolean) => void;
}

/** The host's end of a link. It sends snapshots of its swarm, and carries out the client's actions. */
export class Server {
  private readonly receipts: Receipts;
  private readonly running = new Map<string, Running>();
  private readonly journalReader = new Reader(null);
  private readonly sentChanges = new Set<string>();
  private sentSnapshot = '';
  private listed?: { listing: unknown; sources: unknown };
  private hungUp = false;

  constructor(
    private readonly swarm: Swarm,
    private readonly output: Writable,
  ) {
    this.receipts = new Receipts(join(swarm.context.stateFolder, 'receipts'));
    output.on('drain', () => this.sendSnapshot());
  }

  send(message: ServerMessage): void {
    if (!this.hungUp) this.output.write(`${JSON.stringify(message)}\n`);
  }

  /**
   * Sends the snapshot if it has changed. While the link is busy nothing is queued, and the latest is sent afterwards.
   */
  sendSnapshot(evenIfBusy = false): void {
    if (this.hungUp || (this.output.writableNeedDrain && !evenIfBusy)) return;
    // A source that has nothing to show can still be acted on, as when the first agent is started.
    const sources = this.swarm.allViews.map(({ source }) => source);
    const snapshot = JSON.stringify({ ...this.swarm.snapshot, sources });
    const changes = this.newChanges();
    if (snapshot === this.sentSnapshot && changes.length === 0) return;
    this.sentSnapshot = snapshot;
    this.output.write(`{"type":"snapshot","snapshot":${snapshot},"changes":${JSON.stringify(changes)}}\n`);
  }

  async receive(message: Exclude<ClientMessage, { type: 'hello' }>): Promise<void> {
    const { id } = message;
    if (message.type === 'cancel') return this.running.get(id)?.controller.abort();
    if (message.type === 'answer') return this.running.get(id)?.answer?.(message.yes);
    try {
      const request = message.type === 'perform' ? message.request : null;
      const changes = request && !request.dryRun && !actionNamed(request.action)?.reads;
      if (message.type === 'lookup' || (changes && !this.receipts.begin(id))) await this.lookUp(id);
      else await this.carryOut(id, message.request, Boolean(changes), message.canAsk);
    } catch (error) {
      this.send(errorReply(id, error));
    } finally {
      this.running.delete(id);
    }
  }

  /** Called when the link drops. A change that has begun is finished, and its reply is kept for the next connection. */
  hangUp(): void {
    this.hungUp = true;
    for (const { controller, endsWithLink, answer } of this.running.values()) {
      answer?.(false);
      if (endsWithLink) controller.abort();
    }
  }

  private async lookUp(id: string): Promise<void> {
    const controller = new AbortController();
    if (!this.running.has(id)) this.running.set(id, { controller, endsWithLink: true });
    await this.receipts.lookUp(id, (reply) => this.reply(reply), controller.signal);
  }

  private async carryOut(id: string, request: ActionRequest, changes: boolean, canAsk: boolean): Promise<void> {
    const running: Running = {
      controller: new AbortController(),
      endsWithLink: !changes || request.inputs.wait === true,
    };
    this.running.set(id, running);
    const ask = (text: string) =>
      new Promise<boolean>((resolve) => {
        running.answer = resolve;
        if (this.hungUp) resolve(false);
        this.send({ type: 'ask', id, text });
      });
    const channel: ActionChannel = {
      signal: running.controller.signal,
      output: (text) => this.send({ type: 'output', id, text }),
      event: (text) => this.send({ type: 'event', id, text }),
      progress: (text) => this.send({ type: 'progress', id, text }),
      ask: canAsk ? ask : undefined,
    };
    const replies: Reply[] = [];
    const give = (reply: Reply, isLast: boolean) => {
      replies.push(reply);
      try {
        if (changes) this.receipts.keep(id, replies, isLast);
      } catch {
        // The receipt that `begin` wrote still stops a second try; the reply itself must not be lost to a full disk.
      }
      if (changes) this.reply(reply);
      else this.send(reply);
    };
    try {
      const act = request.action === 'undo' ? undo : perform;
      const { delivery, printed, ...outcome } = await act(this.swarm, request, channel);
      give({ type: 'done', id, outcome, delivering: delivery !== undefined }, !delivery);
      if (delivery) give({ type: 'delivery', id, ...(await delivery) }, true);
    } catch (error) {
      give(errorReply(id, error), true);
    }
  }

  /** Sends a fresh snapshot and then the reply, so that the client can already see the change when it hears of it. */
  private reply(reply: Reply): void {
    for (const { reader } of [...this.swarm.sources, this.swarm.ownerState]) reader.invalidate();
    this.swarm.changed(...this.swarm.sources);
    this.sendSnapshot(true);
    this.send(reply);
  }

  private newChanges() {
    const { ownerState } = this.swarm;
    const listing = ownerState.reader.list(ownerState.journal);
    const sources = this.swarm.sources;
    if (listing === this.listed?.listing && sources === this.listed.sources) return [];
    this.listed = { listing, sources };
    const fresh = auditTrail(this.swarm, this.journalReader).filter(({ id }) => !this.sentChanges.has(id));
    for (const { id } of fresh) this.sentChanges.add(id);
    return fresh.map(({ marks, memo, standing, ...change }) => change);
  }
}

const errorReply = (id: string, error: unknown): Reply => ({
  type: 'error',
  id,
  code: error instanceof SwarmError ? error.code : 'failed',
  message: messageOf(error),
});
