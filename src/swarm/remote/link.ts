import { messageOf } from '../../model/errors.ts';
import { SECOND } from '../../model/time.ts';
import { openSsh, type SshEnding, type SshSession } from '../../programs/ssh.ts';
import type { Context } from '../../sources/system.ts';
import {
  BEAT_MS,
  type Hello,
  MOST_LINE_BYTES,
  type Order,
  PROTOCOL,
  parseMessage,
  type Report,
  readLines,
  reportSchema,
} from './protocol.ts';

export interface LinkListener {
  report(report: Report): void;
  /** The connection ended, or could not be made. After a refused login it is not tried again. */
  down(ending: SshEnding): void;
}

const BACK_OFF_MS = { first: SECOND / 2, most: 30 * SECOND };
/** ssh notices a dead network; this notices a swarmtop that has stopped answering over a live one. */
const SILENCE_MS = 4 * BEAT_MS;
/** A connection that breaks sooner than this is not yet a reason to hurry the next. */
const STEADY_MS = 10 * SECOND;

/** A connection to the swarmtop on one host, made again whenever it drops. It keeps no process alive. */
export class Link {
  /** When the other end last said anything. */
  heardAt: number | null = null;
  private session: SshSession | null = null;
  private timer?: NodeJS.Timeout;
  private backOff = BACK_OFF_MS.first;

  constructor(
    private readonly context: Context,
    private readonly host: string,
    private readonly hello: Hello,
    private readonly listener: LinkListener,
  ) {
    this.connect();
  }

  send(order: Order): void {
    this.session?.write(`${JSON.stringify(order)}\n`);
  }

  close(): void {
    clearTimeout(this.timer);
    this.session?.close();
    this.session = null;
  }

  private connect(): void {
    const { env, settings, now } = this.context;
    let readyAt: number | null = null;
    const drop = (cause: string, isLoginRefused = false) => {
      if (this.session !== session) return;
      this.close();
      if (readyAt !== null && now() - readyAt > STEADY_MS) this.backOff = BACK_OFF_MS.first;
      if (!isLoginRefused) this.timer = setTimeout(() => this.connect(), this.backOff).unref();
      this.backOff = Math.min(2 * this.backOff, BACK_OFF_MS.most);
      this.listener.down({ cause, isLoginRefused });
    };
    const take = (line: string) => {
      if (this.session !== session) return;
      // A login script may print a greeting first, with or without a line end.
      const start = readyAt === null ? line.indexOf('{"type":"ready"') : 0;
      if (start === -1) return;
      let report: Report | null;
      try {
        report = parseMessage(reportSchema, line.slice(start));
      } catch (error) {
        return drop(`it sent ${messageOf(error)}`);
      }
      if (report === null) return;
      if (report.type === 'ready' && report.protocol !== PROTOCOL) {
        return drop('its swarmtop is of another version; install the same one on both machines');
      }
      this.heardAt = now();
      readyAt ??= now();
      this.listener.report(report);
    };
    const session = openSsh(env, this.host, `${settings.ssh.command} link`, ({ cause, isLoginRefused }) =>
      drop(cause, isLoginRefused),
    );
    this.session = session;
    this.timer = setTimeout(() => drop(`it has said nothing for ${SILENCE_MS / SECOND} s`), SILENCE_MS).unref();
    readLines(session.output, take, () => drop(`it sent a line of over ${MOST_LINE_BYTES / 2 ** 20} MB`));
    // By the chunk, not the line: a large snapshot on a slow link is no silence.
    session.output.on('data', () => this.session === session && readyAt !== null && this.timer?.refresh());
    this.send(this.hello);
  }
}
