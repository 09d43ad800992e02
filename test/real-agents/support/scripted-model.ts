import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { eventually } from '../../support/scratch.ts';
import type { ModelApi, ModelRequest } from './apis/api.ts';
import { say, type Turn } from './turns.ts';

/** A model on loopback that plays the turns it is given, in order. With none left, it says "Done.". */
export class ScriptedModel {
  url = '';
  /** The conversation's requests so far, with their whole bodies. */
  readonly requests: ModelRequest[] = [];
  private turns: Turn[] = [];
  /** A failure lasts until more turns are scripted, since the programs try a failed request again. */
  private failure: Turn | null = null;
  private choose: ((told: string) => Turn) | null = null;
  private readonly api: ModelApi;
  private readonly repository: string;

  constructor(api: ModelApi, repository: string) {
    this.api = api;
    this.repository = repository;
  }

  async listen(): Promise<this> {
    const server = createServer((request, response) => void this.serve(request, response));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => {
      server.close();
      server.closeAllConnections();
    });
    this.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return this;
  }

  /** Adds turns to the end of the script. */
  will(...turns: Turn[]): this {
    this.failure = null;
    this.turns.push(...turns);
    return this;
  }

  /** For several agents at once: each turn is chosen from all that its own conversation has told the model. */
  follows(choose: (told: string) => Turn): void {
    this.choose = choose;
  }

  /** Everything that the user and the tools have told the model, as of its latest request. */
  received(): string {
    const latest = this.requests.at(-1);
    return latest ? this.api.inputsOf(latest).join('\n') : '';
  }

  /** Waits until the model has been told this. */
  receives = (expected: string | RegExp) => eventually(() => this.received()).toMatch(expected);

  private async serve(incoming: IncomingMessage, response: ServerResponse) {
    const body = await text(incoming).catch(() => '');
    const request = { path: new URL(incoming.url ?? '/', this.url).pathname, body: JSON.parse(body || '{}') };
    if (!this.api.isConversation(request)) return this.api.sendAside(response, request);
    this.requests.push(request);
    await this.play(
      this.failure ?? this.choose?.(this.received()) ?? this.turns.shift() ?? say('Done.'),
      request,
      response,
    );
  }

  private async play(turn: Turn, request: ModelRequest, response: ServerResponse): Promise<void> {
    switch (turn.kind) {
      case 'slow':
        await turn.released;
        return this.play(turn.next, request, response);
      case 'error':
        this.failure = turn;
        return this.api.sendError(response, turn.message);
      case 'limit':
        this.failure = turn;
        return this.api.sendLimit(response);
      case 'say':
      case 'call':
        return this.api.send(response, turn, request);
      default: {
        const reply = this.api.translate(turn, request, this.repository);
        if ('calls' in reply && reply.followUp) this.turns.unshift(reply.followUp);
        return this.api.send(response, reply, request);
      }
    }
  }
}
