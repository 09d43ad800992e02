import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { checkRequest, replyOf } from './github-description.ts';
import { answerQuery } from './github-graphql.ts';
import { Repository } from './github-repository.ts';
import { aMember } from './member.ts';

export const TOKENS = { olive: 'token-of-olive-0001', alpha: 'token-of-alpha-0002', beta: 'token-of-beta-0003' };

/**
 * A GitHub Enterprise on loopback. The test fails if any REST request or ordinary reply differs from GitHub's
 * description, or a GraphQL query from its schema. Paging, ETags and rate limits are not in that description, and follow GitHub's documentation.
 */
export async function aGithub() {
  const repository = new Repository();
  const violations = [];
  const faults = [];
  const github = {
    repository,
    url: '',
    /** `{ operation, status }` of each request. */
    log: [],
    count: (operation) => github.log.filter((entry) => entry.operation === operation).length,
    /** `fault` is `drop` (the request is lost), `mute` (the reply is), or `{ status, headers, body }` to answer with. A function gives one of those. */
    on: (operation, fault, times = 1) => faults.push({ operation, fault, times }),
    mend: () => faults.splice(0),
    stop: () => server.close().closeAllConnections(),

    /** With a config that names this server, and an environment that trusts it. */
    member(login, settings = '') {
      const as = { olive: 'owner', alpha: 'a', beta: 'b' }[login];
      const env = { GH_ENTERPRISE_TOKEN: TOKENS[login], GH_HOST: new URL(github.url).host, SWARMTOP_AS: as };
      const config = `repository: acme/shop\nforge: {kind: github, url: "${github.url}"}\n${settings}`;
      return aMember(env, Object.values(TOKENS)).write('.team-loop.yml', config);
    },
  };

  function faultFor(operation) {
    const fault = faults.find((each) => each.operation === operation && each.times-- > 0)?.fault;
    return typeof fault === 'function' ? fault() : fault;
  }

  async function answer(request, entry) {
    const login = Object.keys(TOKENS).find((name) => request.headers.authorization === `token ${TOKENS[name]}`);
    const body = Number(request.headers['content-length']) > 0 ? await json(request) : undefined;
    if (request.url === '/api/graphql') {
      entry.operation = 'graphql';
      return faultFor('graphql') ?? { status: 200, body: await answerQuery(repository, body) };
    }
    expect(request.url).toMatch(/^\/api\/v3\//);
    expect(request.headers).toMatchObject({
      'x-github-api-version': '2022-11-28',
      'user-agent': expect.stringContaining('swarmtop'),
    });
    const url = new URL(request.url.slice('/api/v3'.length), github.url);
    const { operation, parameters } = checkRequest(request.method, url, body);
    entry.operation = operation.operationId;
    const planned = faultFor(entry.operation);
    if (planned && planned !== 'mute') return planned;
    if (!login) return { status: 401, body: { message: 'Bad credentials' } };

    const [status, whole] = repository.answer(entry.operation, login, parameters, body);
    return planned ?? pageOf(request, url, { operation, parameters }, status, whole);
  }

  function pageOf(request, url, { operation, parameters }, status, whole) {
    const [size, page] = [Math.min(100, parameters.per_page ?? 30), Number(parameters.page ?? 1)];
    const isList = request.method === 'GET' && Array.isArray(whole);
    const reply = replyOf(operation, status, isList ? whole.slice((page - 1) * size, page * size) : whole);
    if (request.method !== 'GET' || status !== 200) return { status, body: reply };
    const etag = `W/"${createHash('sha1').update(JSON.stringify(reply)).digest('hex')}"`;
    if (request.headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
    url.searchParams.set('page', `${page + 1}`);
    const next = { link: `<${github.url}/api/v3${url.pathname}${url.search}>; rel="next"` };
    return { status, headers: { etag, ...(isList && whole.length > page * size && next) }, body: reply };
  }

  const server = createServer(async (request, response) => {
    const entry = {};
    github.log.push(entry);
    const reply = await answer(request, entry).catch((error) => violations.push(error.message) && { status: 400 });
    if (typeof reply === 'string') return request.socket.destroy();
    entry.status = reply.status;
    response.writeHead(reply.status, { 'content-type': 'application/json; charset=utf-8', ...reply.headers });
    response.end(reply.body && JSON.stringify(reply.body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  github.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    github.stop();
    expect(violations).toEqual([]);
  });
  return github;
}
