import { randomUUID } from 'node:crypto';
import type { ActionChannel, ActionRequest, Delivery, Outcome } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { MINUTE } from '../../model/time.ts';
import type { ClientMessage, ServerMessage } from './protocol.ts';

interface Call {
  receive(message: ServerMessage): void;
  cut(cause: string): void;
  resume(): void;
}

/** How long an action waits for its link to come back. */
const RECONNECT_WAIT_MS = MINUTE;

/**
 * The actions under way on one host. Each is sent only once. If the link drops, the host is asked what became of it.
 */
export class RemoteCalls {
  private readonly calls = new Map<string, Call>();

  constructor(
    private readonly host: string,
    private readonly send: (message: ClientMessage) => void,
  ) {}

  receive(message: ServerMessage): void {
    if ('id' in message) this.calls.get(message.id)?.receive(message);
  }

  cut(cause: string): void {
    for (const call of this.calls.values()) call.cut(cause);
  }

  resume(): void {
    for (const call of this.calls.values()) call.resume();
  }

  /** Sends an action. If it `changes` something and the link drops, its reply is waited for. */
  start(request: ActionRequest, channel: ActionChannel, changes: boolean): Promise<Outcome> {
    const { host, send } = this;
    const id = randomUUID();
    return new Promise((resolve, reject) => {
      let deliver: ((delivery: Delivery) => void) | undefined;
      let reconnectTimer: NodeJS.Timeout | undefined;
      const keepAlive = setInterval(() => {}, MINUTE);
      const end = () => {
        clearInterval(keepAlive);
        clearTimeout(reconnectTimer);
        channel.signal.removeEventListener('abort', cancel);
        this.calls.delete(id);
      };
      /** Ends the call. If its outcome has already been given, the error has no effect and only the delivery counts. */
      const fail = (error: SwarmError, note: string, told = false) => {
        end();
        deliver?.({ told, note });
        reject(error);
      };
      const giveUp = (cause: string) => {
        const doubt = changes ? ' The action may or may not have been made; `swarmtop log` will show which.' : '';
        const error = new SwarmError('failed', `The link to ${host} dropped: ${cause}.${doubt}`);
        fail(error, `the link to ${host} dropped before the notice was confirmed`);
      };
      const cancel = () => (reconnectTimer ? giveUp('the wait for it was cancelled') : send({ type: 'cancel', id }));
      const finish = ({ outcome, delivering }: Extract<ServerMessage, { type: 'done' }>) => {
        // After a reconnection the host repeats its replies, and only the first counts.
        if (deliver) return;
        const delivery = new Promise<Delivery>((settle) => {
          deliver = settle;
        });
        if (!delivering) end();
        resolve({ ...outcome, ...(delivering && { delivery }) });
      };
      const receive = (message: ServerMessage) => {
        switch (message.type) {
          case 'output':
            return channel.output(message.text);
          case 'event':
            return channel.event?.(message.text);
          case 'progress':
            return channel.progress(message.text);
          case 'ask':
            return void channel.ask?.(message.text).then((yes) => send({ type: 'answer', id, yes }));
          case 'error':
            return fail(new SwarmError(message.code, `${host}: ${message.message}`), 'the notice was interrupted');
          case 'delivery':
            return fail(new SwarmError('failed', `${host} sent no result.`), message.note, message.told);
          case 'done':
            return finish(message);
        }
      };
      this.calls.set(id, {
        receive,
        cut(cause) {
          if (!changes || channel.signal.aborted) return giveUp(cause);
          if (!reconnectTimer && !deliver) channel.progress(`Waiting for the link to ${host}`);
          reconnectTimer ??= setTimeout(() => giveUp(cause), RECONNECT_WAIT_MS);
        },
        resume() {
          clearTimeout(reconnectTimer);
          reconnectTimer = undefined;
          send({ type: 'lookup', id });
        },
      });
      channel.signal.addEventListener('abort', cancel);
      send({ type: 'perform', id, request, canAsk: channel.ask !== undefined });
    });
  }
}
