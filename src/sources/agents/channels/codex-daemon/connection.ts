/** JSON-RPC with Codex's daemon, over a WebSocket on its Unix socket. */
import { once } from 'node:events';
import { connect } from 'node:net';
import WebSocket from 'ws';
import * as z from 'zod/mini';
import { version } from '../../../../../package.json';
import { SECOND } from '../../../../model/time.ts';

const REPLY_WAIT_MS = 3 * SECOND;

/** A subscriber to a thread would otherwise be sent all of its output. */
const UNWANTED_NOTIFICATIONS = [
  'item/started',
  'item/completed',
  'item/agentMessage/delta',
  'item/commandExecution/outputDelta',
  'item/reasoning/summaryTextDelta',
  'item/reasoning/textDelta',
  'turn/diff/updated',
];

const messageSchema = z.object({
  id: z.optional(z.union([z.string(), z.number()])),
  method: z.optional(z.string()),
  params: z.catch(z.record(z.string(), z.unknown()), {}),
  result: z.optional(z.unknown()),
  error: z.optional(z.object({ message: z.string() })),
});

/** A notification or, with an `id`, a request that the daemon wants answered. */
export interface DaemonMessage {
  id?: string | number;
  method: string;
  params: Record<string, unknown>;
}

/** The daemon understood a call and turned it down, as opposed to not answering. */
export class DaemonRefusal extends Error {}

interface Call {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

export class DaemonConnection {
  private readonly calls = new Map<unknown, Call>();
  private readonly listeners = new Set<(message: DaemonMessage) => void>();
  private lastId = 0;

  private constructor(private readonly socket: WebSocket) {
    socket.on('message', (data) => this.receive(String(data)));
    // An error is always followed by `close`.
    socket.on('error', () => {});
    socket.on('close', () => {
      for (const call of this.calls.values()) call.reject(new Error('the daemon closed the connection'));
    });
  }

  static async open(path: string): Promise<DaemonConnection> {
    // The usual `ws+unix:` address cannot name a path that has a colon.
    const socket = new WebSocket('ws://localhost/', {
      createConnection: () => connect(path),
      perMessageDeflate: false,
    });
    const connection = new DaemonConnection(socket);
    try {
      await once(socket, 'open', { signal: AbortSignal.timeout(SECOND) });
      await connection.call('initialize', {
        clientInfo: { name: 'swarmtop', version },
        capabilities: { experimentalApi: true, optOutNotificationMethods: UNWANTED_NOTIFICATIONS },
      });
      socket.send(JSON.stringify({ method: 'initialized' }));
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  async call(method: string, params: object): Promise<unknown> {
    const id = ++this.lastId;
    let timer: NodeJS.Timeout | undefined;
    try {
      return await new Promise((resolve, reject) => {
        this.calls.set(id, { resolve, reject });
        timer = setTimeout(() => reject(new Error(`the daemon did not answer ${method}`)), REPLY_WAIT_MS);
        this.socket.send(JSON.stringify({ id, method, params }), (error) => error && reject(error));
      });
    } finally {
      clearTimeout(timer);
      this.calls.delete(id);
    }
  }

  /** Answers a request of the daemon. A request that swarmtop leaves alone stays open for Codex's own terminal. */
  respond(id: string | number, result: object): void {
    this.socket.send(JSON.stringify({ id, result }));
  }

  /** Returns what stops the listening. */
  listen(listener: (message: DaemonMessage) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  close(): void {
    this.socket.terminate();
  }

  private receive(text: string): void {
    const message = parseMessage(text);
    if (!message) return;
    const { id, method, params, result, error } = message;
    if (method !== undefined) for (const listener of this.listeners) listener({ id, method, params });
    else if (error) this.calls.get(id)?.reject(new DaemonRefusal(error.message));
    else this.calls.get(id)?.resolve(result);
  }
}

function parseMessage(text: string) {
  try {
    return messageSchema.parse(JSON.parse(text));
  } catch {
    return null;
  }
}
