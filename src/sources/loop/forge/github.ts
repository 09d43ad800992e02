/** GitHub and GitHub Enterprise. */

import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { throttling } from '@octokit/plugin-throttling';
import * as z from 'zod/mini';
import { messageOf } from '../../../model/errors.ts';
import { isRecord } from '../../../model/json-value.ts';
import { coordinationIssue } from '../rules/board.ts';
import { type Forge, ForgeError, fallbackOnStatus } from './forge.ts';
import { githubEvidence } from './github-evidence.ts';
import { type Network, PAGE_SIZE } from './http/guarded-fetch.ts';
import { replyParser, text, toList } from './replies.ts';
import { forgeErrorFor, repositoryApi, sharedRoutes, type Transport, withQuery, withRetries } from './shared-routes.ts';

const Client = Octokit.plugin(paginateRest, throttling);
const silent = () => {};

/** The plugin spaces writes by seconds, as github.com asks. A server of one's own has no such rule. */
const UNPACED = { key: () => ({ schedule: (_: unknown, work: () => unknown) => work() }) };

function transportOf(api: string, { fetch, clock }: Network): Transport {
  const { host } = new URL(api);
  // Rate limits are obeyed in `http/guarded-fetch.ts`, for every forge. The plugin only spaces the writes.
  const onLimit = () => false;
  const pacing: object = api.endsWith('/api/v3') ? { write: UNPACED, notifications: UNPACED } : {};
  const client = new Client({
    baseUrl: api,
    userAgent: 'swarmtop',
    request: { fetch, log: { warn: silent } },
    log: { debug: silent, info: silent, warn: silent, error: silent },
    throttle: { ...pacing, onRateLimit: onLimit, onSecondaryRateLimit: onLimit },
  });
  const headers = { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' };

  async function translated<T>(request: string, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const { cause, status } = isRecord(error) ? error : { cause: null, status: null };
      if (error instanceof ForgeError) throw error;
      if (cause instanceof ForgeError) throw cause;
      if (typeof status !== 'number')
        throw new ForgeError(null, `${host}'s reply to ${request} is not what its API describes.`);
      throw forgeErrorFor(host, status, request, messageOf(error).replace(/ - https:\S+$/, ''));
    }
  }
  return {
    clock,
    send: (method, path, data) =>
      translated(`${method} ${path}`, async () => {
        // Enterprise has GraphQL beside its REST root, not under it.
        const url = path === '/graphql' ? api.replace(/\/v3$/, '') + path : path;
        return (await client.request(`${method} ${url}`, { headers, ...(data && { data }) })).data;
      }),
    list: (path, query = {}) =>
      translated(`GET ${path}`, async () => {
        const route = `GET ${withQuery(path, { ...query, per_page: String(PAGE_SIZE) })}`;
        const entries: unknown[] = [];
        for await (const page of client.paginate.iterator(route, { headers })) {
          // The plugin makes an empty page, with no headers, of a 409.
          entries.push(...toList(page.headers['content-type']?.includes('json') ? page.data : null));
        }
        return entries;
      }),
  };
}

const toPin = replyParser(
  z.object({
    data: z.object({
      repository: z.object({ issue: z.object({ id: z.string(), isPinned: z.nullable(z.boolean()) }) }),
    }),
  }),
  ({ data }) => data.repository.issue,
);

const toPinned = replyParser(
  z.object({
    data: z.object({
      repository: z.object({
        pinnedIssues: z.nullable(
          z.object({ nodes: z.nullable(z.array(z.nullable(z.object({ issue: z.object({ number: z.number() }) })))) }),
        ),
      }),
    }),
  }),
  ({ data }) => (data.repository.pinnedIssues?.nodes ?? []).flatMap((node) => node?.issue.number ?? []),
);

/** GitHub lists no more files of one pull request. */
const MOST_FILES = 3000;

/** GitHub gives no patch for a binary file, a very large change or a mere rename. */
const toFileDiff = replyParser(
  z.object({ filename: z.string(), previous_filename: text, status: z.string(), patch: text }),
  ({ filename, previous_filename: formerName, status, patch }) => {
    const before = status === 'added' ? '/dev/null' : `a/${formerName ?? filename}`;
    const after = status === 'removed' ? '/dev/null' : `b/${filename}`;
    const header = `diff --git a/${formerName ?? filename} b/${filename}\n`;
    return (
      header + (patch ? `--- ${before}\n+++ ${after}\n${patch}\n` : `Binary files ${before} and ${after} differ\n`)
    );
  },
);

export function githubForge(api: string, repository: string, network: Network): Forge {
  const routes = repositoryApi(transportOf(api, network), repository);
  const { transport, list, send, sendOnce } = routes;
  const graphql = async (query: string, variables: object) => {
    const reply = await transport.send('POST', '/graphql', { query, variables });
    const [error] = isRecord(reply) && Array.isArray(reply.errors) ? reply.errors : [];
    if (error) throw forgeErrorFor(new URL(api).host, 422, 'POST /graphql', String(error.message));
    return reply;
  };
  const shared = sharedRoutes(routes);
  const [owner, name] = repository.split('/');
  return {
    ...shared,
    ...githubEvidence(routes, graphql),
    // The REST API does not say what is pinned, so that is asked only where a pin would settle something.
    async items(filter) {
      const items = await shared.items(filter);
      const ifPinned = items.map((item) => ({ ...item, isPinned: true }));
      if (coordinationIssue({ items }) || !coordinationIssue({ items: ifPinned })) return items;
      const query = `query($owner: String!, $name: String!) {
        repository(owner: $owner, name: $name) { pinnedIssues(first: 10) { nodes { issue { number } } } } }`;
      const pinned = toPinned(await withRetries(() => graphql(query, { owner, name })));
      return items.map((item) => ({ ...item, isPinned: pinned.includes(item.number) }));
    },
    addLabels: async (number, labels) => void (await send('POST', `/issues/${number}/labels`, { labels })),
    async removeLabel(number, label) {
      await send('DELETE', `/issues/${number}/labels/${encodeURIComponent(label)}`).catch(fallbackOnStatus(null, 404));
    },
    async pullDiff(number) {
      const files = await list(`/pulls/${number}/files`);
      const notes = files.length >= MOST_FILES ? [`GitHub lists only the first ${MOST_FILES} files.`] : [];
      return { text: files.map(toFileDiff).join(''), notes };
    },
    // The REST API cannot pin an issue.
    async pin(number) {
      const query = `query($owner: String!, $name: String!, $number: Int!) {
        repository(owner: $owner, name: $name) { issue(number: $number) { id isPinned } } }`;
      const { id, isPinned } = toPin(await graphql(query, { owner, name, number }));
      if (!isPinned) await graphql('mutation($id: ID!) { pinIssue(input: {issueId: $id}) { issue { id } } }', { id });
    },
    async merge(number, sha) {
      const reply = await sendOnce('PUT', `/pulls/${number}/merge`, { sha, merge_method: 'merge' });
      return isRecord(reply) && typeof reply.sha === 'string' && /^[0-9a-f]{40,64}$/.test(reply.sha) ? reply.sha : null;
    },
  };
}
