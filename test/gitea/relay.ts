import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { onTestFinished } from 'vitest';

/** Stands between swarmtop and the test's Gitea, as a network that can fail. */
export async function aRelay(target) {
  const faults = [];
  const relay = {
    url: '',
    /** `METHOD path` of everything that reached Gitea. */
    passed: [],
    /**
     * `fault` is `drop` (the request is lost), `mute` (the reply is), a status to answer with, or a function that runs
     * before the request goes on and may give such a fault. Gives what ends the fault.
     */
    on(pattern, fault, times = Number.POSITIVE_INFINITY) {
      const entry = { pattern, fault, times };
      faults.push(entry);
      return () => {
        entry.times = 0;
      };
    },
    count: (pattern) => relay.passed.filter((line) => pattern.test(line)).length,
  };
  const server = createServer(async (incoming, outgoing) => {
    const line = `${incoming.method} ${incoming.url}`;
    const entry = faults.find(({ pattern, times }) => times > 0 && pattern.test(line));
    if (entry) entry.times--;
    const fault = typeof entry?.fault === 'function' ? await entry.fault() : entry?.fault;
    if (fault === 'drop') return incoming.socket.destroy();
    if (typeof fault === 'number') return outgoing.writeHead(fault).end();
    relay.passed.push(line);
    const onward = request(target + incoming.url, { method: incoming.method, headers: incoming.headers }, (reply) => {
      if (fault === 'mute') reply.resume().on('end', () => incoming.socket.destroy());
      else reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(onward.on('error', () => incoming.socket.destroy()));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  relay.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => void server.close().closeAllConnections());
  return relay;
}
