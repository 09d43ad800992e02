import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { aGithub, TOKENS } from './github-server.ts';

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

function joinTo(socket, host) {
  const onward = connect(Number(host.split(':')[1]), '127.0.0.1');
  for (const end of [socket, onward]) end.on('error', () => [socket, onward].map((each) => each.destroy()));
  socket.pipe(onward).pipe(socket);
}

test('a forge is reached through HTTPS_PROXY, which never sees the token, unless NO_PROXY names it', async () => {
  const github = await aGithub();
  github.repository.add('Round prices', ['ready']);
  const owner = github.member('olive');
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(owner.base, name));
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=forge -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const plainHost = new URL(github.url).host;
  const forge = await listening(
    createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => joinTo(socket, plainHost)),
  );
  const seen = { tunnels: [], bytes: '' };
  const proxy = await listening(
    createServer().on('connect', ({ url, headers }, socket) => {
      seen.tunnels.push(url);
      seen.bytes += JSON.stringify(headers);
      if (url !== forge || headers['proxy-authorization'] !== `Basic ${btoa('me:let-me-in')}`)
        return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      joinTo(socket, forge);
      socket.on('data', (chunk) => {
        seen.bytes += chunk;
      });
    }),
  );
  const readWith = async (variables, url = `https://${forge}`) => {
    seen.tunnels = [];
    const env = { NODE_EXTRA_CA_CERTS: cert, TEAM_LOOP_FORGE_URL: url, ...variables };
    const { tasks, problems } = JSON.parse((await owner.start(['--json', 'status'], { env }).ended).stdout);
    return { result: problems[0]?.message ?? tasks[0].title, tunnels: [...new Set(seen.tunnels)] };
  };
  const HTTPS_PROXY = `http://me:let-me-in@${proxy}`;
  const [proxied, direct] = [[forge], []].map((tunnels) => ({ result: 'Round prices', tunnels }));

  const { result } = await readWith({ HTTPS_PROXY: `http://me:wrong-word@${proxy}` });
  expect(result).toMatch(new RegExp(`cannot be reached .*403.*the proxy ${proxy}`));
  expect(result).not.toContain('wrong-word');
  expect((await readWith({ HTTPS_PROXY: `ftp://${proxy}` })).result).toContain('HTTPS_PROXY must be an HTTP proxy');
  expect(await readWith({ HTTPS_PROXY })).toEqual(proxied);
  expect(await readWith({ https_proxy: `me:let-me-in@${proxy}`, NO_PROXY: 'localhost' })).toEqual(proxied);
  expect(await readWith({ HTTPS_PROXY, NO_PROXY: 'localhost,127.0.0.1' })).toEqual(direct);
  expect(await readWith({ HTTPS_PROXY, HTTP_PROXY: HTTPS_PROXY }, github.url)).toEqual(direct);
  expect(seen.bytes).not.toContain(TOKENS.olive);
});
