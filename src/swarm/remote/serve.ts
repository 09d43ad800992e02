/** `swarmtop link`: what `--host` runs on the other machine. It talks on standard input and output only. */
import { messageOf, SwarmError } from '../../model/errors.ts';
import { openSwarm } from '../open.ts';
import { watchSwarm } from '../read/watch-swarm.ts';
import { clientMessageSchema, HEARTBEAT_MS, type Hello, PROTOCOL, parseMessage, readLines } from './protocol.ts';
import { Server } from './server.ts';

export async function serveLink(): Promise<void> {
  const { stdin, stdout } = process;
  const stops: (() => void)[] = [];
  const work = new Set<Promise<void>>();
  let starting: Promise<Server> | undefined;

  const start = async ({ protocol, folders, usual, readOnly, live, fetch }: Hello) => {
    if (protocol !== PROTOCOL) {
      const older = protocol < PROTOCOL ? 'the machine that connects' : 'this host';
      throw new SwarmError(
        'usage',
        `The two ends have link protocols ${protocol} and ${PROTOCOL}. Upgrade swarmtop on ${older}.`,
      );
    }
    const swarm = await openSwarm({ folders, readOnly, hosts: false, alsoUsual: usual, followsAgents: true });
    await swarm.settle({ fetch: (kind) => fetch.includes(kind) });
    const server = new Server(swarm, stdout);
    server.sendSnapshot();
    if (live) stops.push(watchSwarm(swarm, () => server.sendSnapshot()));
    return server;
  };
  const receive = (line: string, fail: (error: unknown) => void) => {
    const message = parseMessage(clientMessageSchema, line);
    if (message === null) return;
    if (message.type === 'hello') {
      starting ??= start(message);
      starting.catch(fail);
    } else if (starting) {
      const done: Promise<void> = starting
        .then((server) => server.receive(message), fail)
        .finally(() => work.delete(done));
      work.add(done);
    }
  };

  stdout.write(`${JSON.stringify({ type: 'ready', protocol: PROTOCOL, now: Date.now() })}\n`);
  const beat = setInterval(() => stdout.writableNeedDrain || stdout.write('{"type":"beat"}\n'), HEARTBEAT_MS);
  try {
    await new Promise<void>((resolve, reject) => {
      // A dropped link must not end the process in the middle of a change.
      stdout.removeAllListeners('error').on('error', () => resolve());
      process.stderr.on('error', () => {});
      process.on('SIGHUP', () => resolve());
      stdin.on('end', resolve).on('error', () => resolve());
      const refuse = (what: string) => reject(new SwarmError('usage', `the other swarmtop sent ${what}`));
      const onLine = (line: string) => {
        try {
          receive(line, reject);
        } catch (error) {
          refuse(messageOf(error));
        }
      };
      readLines(stdin, onLine, () => refuse('a line that is too long'));
    });
  } finally {
    clearInterval(beat);
    stdin.destroy();
    (await starting?.catch(() => undefined))?.hangUp();
    await Promise.all(work);
    for (const stop of stops) stop();
  }
}
