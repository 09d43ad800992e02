import { messageOf } from '../../model/errors.ts';
import { SECOND } from '../../model/time.ts';
import { openSsh, type SshEnding, type SshSession } from '../../programs/ssh.ts';
import type { Context } from '../../sources/system.ts';
import {
  type ClientMessage,
  HEARTBEAT_MS,
  type Hello,
  MAX_LINE_BYTES,
  PROTOCOL,
  parseMessage,
  readLines,
  type ServerMessage,
  serverMessageSchema,
} from './protocol.ts';

/** `remedy` is set where connecting again cannot help. */
export type LinkEnding = SshEnding & { remedy?: string };

interface LinkListener {
  message(message: ServerMessage): void;
  /** The connection ended, or could not be made. After a refused login it is not tried again. */
  down(ending: LinkEnding): void;
}

const BACK_OFF_MS = { first: SECOND / 2, most: 30 * SECOND };
/** ssh notices a dead network. This limit notices a swarmtop that has stopped answering over a live connection. */
const SILENCE_MS = 4 * HEARTBEAT_MS;
/** The wait before reconnecting goes back to its shortest only after a connection has lasted this long. */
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

  send(message: ClientMessage): void {
    this.session?.write(`${JSON.stringify(message)}\n`);
  }

  close(): void {
    clearTimeout(this.timer);
    this.session?.close();
    this.session = null;
  }

  private whichIsOlder(protocol: number): string {
    const [age, older] = protocol < PROTOCOL ? ['older', this.host] : ['newer', 'this machine'];
    return `its swarmtop is ${age} than this one, so upgrade swarmtop on ${older}`;
  }

  private connect(): void {
    const { env, settings, now } = this.context;
    let readyAt: number | null = null;
    const drop = (cause: string, isLoginRefused = false, remedy?: string) => {
      if (this.session !== session) return;
      this.close();
      if (readyAt !== null && now() - readyAt > STEADY_MS) this.backOff = BACK_OFF_MS.first;
      if (!isLoginRefused) this.timer = setTimeout(() => this.connect(), this.backOff).unref();
      this.backOff = Math.min(2 * this.backOff, BACK_OFF_MS.most);
      this.listener.down({ cause, isLoginRefused, remedy });
    };
    const receive = (line: string) => {
      if (this.session !== session) return;
      // A login script may print a greeting first, with or without a line end.
      const start = readyAt === null ? line.indexOf('{"type":"ready"') : 0;
      if (start === -1) return;
      let message: ServerMessage | null;
      try {
        message = parseMessage(serverMessageSchema, line.slice(start));
      } catch (error) {
        return drop(`it sent ${messageOf(error)}`);
      }
      if (message === null) return;
      if (message.type === 'ready' && message.protocol !== PROTOCOL) {
        return drop(
          this.whichIsOlder(message.protocol),
          false,
          `It has link protocol ${message.protocol}, and this one has ${PROTOCOL}.`,
        );
      }
      this.heardAt = now();
      readyAt ??= now();
      this.listener.message(message);
    };
    const session = openSsh(env, this.host, `${settings.ssh.command} link`, ({ cause, isLoginRefused }) =>
      drop(cause, isLoginRefused),
    );
    this.session = session;
    this.timer = setTimeout(() => drop(`it has said nothing for ${SILENCE_MS / SECOND} s`), SILENCE_MS).unref();
    readLines(session.output, receive, () => drop(`it sent a line of over ${MAX_LINE_BYTES / 2 ** 20} MB`));
    // Each chunk resets the silence timer, since one large snapshot can take long on a slow link.
    session.output.on('data', () => this.session === session && readyAt !== null && this.timer?.refresh());
    this.send(this.hello);
  }
}
