import { randomUUID } from 'node:crypto';
import type { Channel, Delivery, Outcome, Request } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { MINUTE } from '../../model/time.ts';
import type { Order, Report } from './protocol.ts';

interface Call {
  take(report: Report): void;
  cut(cause: string): void;
  resume(): void;
}

/** How long an action waits for its link to come back. */
const PATIENCE_MS = MINUTE;

/** The actions under way on one host. Each is sent once; after a cut, the host is only asked what became of it. */
export class Calls {
  private readonly calls = new Map<string, Call>();

  constructor(
    private readonly host: string,
    private readonly send: (order: Order) => void,
  ) {}

  take(report: Report): void {
    if ('id' in report) this.calls.get(report.id)?.take(report);
  }

  cut(cause: string): void {
    for (const call of this.calls.values()) call.cut(cause);
  }

  resume(): void {
    for (const call of this.calls.values()) call.resume();
  }

  /** `changes`: it may change something, so a lost reply is worth waiting for. */
  start(request: Request, channel: Channel, changes: boolean): Promise<Outcome> {
    const { host, send } = this;
    const id = randomUUID();
    return new Promise((resolve, reject) => {
      let deliver: ((delivery: Delivery) => void) | undefined;
      let patience: NodeJS.Timeout | undefined;
      const keepAlive = setInterval(() => {}, MINUTE);
      const end = () => {
        clearInterval(keepAlive);
        clearTimeout(patience);
        channel.signal.removeEventListener('abort', cancel);
        this.calls.delete(id);
      };
      const giveUp = (cause: string) => {
        end();
        deliver?.({ told: false, note: `the link to ${host} dropped before the notice was confirmed` });
        const doubt = changes ? ' The action may or may not have been made; `swarmtop log` will show which.' : '';
        reject(new SwarmError('failed', `The link to ${host} dropped: ${cause}.${doubt}`));
      };
      const cancel = () => (patience ? giveUp('the wait for it was cancelled') : send({ type: 'cancel', id }));

      /** Once the outcome has been given, the error goes unheard and only the delivery counts. */
      const fail = (error: SwarmError, delivery: Delivery) => {
        end();
        deliver?.(delivery);
        reject(error);
      };
      const finish = ({ outcome, delivering }: Extract<Report, { type: 'done' }>) => {
        // After a cut the host repeats its replies, and only the first counts.
        if (deliver) return;
        const delivery = new Promise<Delivery>((settle) => {
          deliver = settle;
        });
        if (!delivering) end();
        resolve({ ...outcome, ...(delivering && { delivery }) });
      };
      const take = (report: Report) => {
        switch (report.type) {
          case 'output':
            return channel.output(report.text);
          case 'progress':
            return channel.progress(report.text);
          case 'ask':
            return void channel.ask?.(report.text).then((yes) => send({ type: 'answer', id, yes }));
          case 'error':
            return fail(new SwarmError(report.code, `${host}: ${report.message}`), {
              told: false,
              note: 'the notice was interrupted',
            });
          case 'delivery':
            return fail(new SwarmError('failed', `${host} sent no result.`), { told: report.told, note: report.note });
          case 'done':
            return finish(report);
        }
      };
      this.calls.set(id, {
        take,
        cut(cause) {
          if (!changes || channel.signal.aborted) return giveUp(cause);
          if (!patience && !deliver) channel.progress(`Waiting for the link to ${host}`);
          patience ??= setTimeout(() => giveUp(cause), PATIENCE_MS);
        },
        resume() {
          clearTimeout(patience);
          patience = undefined;
          send({ type: 'lookup', id });
        },
      });
      channel.signal.addEventListener('abort', cancel);
      send({ type: 'perform', id, request, canAsk: channel.ask !== undefined });
    });
  }
}
