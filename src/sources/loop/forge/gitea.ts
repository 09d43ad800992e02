/** Gitea and Forgejo. */

import { setTimeout as sleep } from 'node:timers/promises';
import { isRecord } from '../../../model/json-value.ts';
import { sameName } from '../../../model/text.ts';
import { type Forge, ForgeError, fallbackOnStatus, hasStatus } from './forge.ts';
import { giteaEvidence } from './gitea-evidence.ts';
import type { Network } from './http/guarded-fetch.ts';
import { toLabel, toList } from './replies.ts';
import { forgeErrorFor, repositoryApi, sharedRoutes, type Transport, withQuery, withRetries } from './shared-routes.ts';

/** These lists come whole, whatever page is asked for. */
const UNPAGED = /\/(assignees|issues\/\d+\/(comments|labels))$/;

/** For a moment after a repository's first push, Gitea has the branch, still calls it empty, and answers 500. */
const FIRST_PUSH_WAITS_MS = [500, 1500];

function transportOf(api: string, { fetch, clock }: Network): Transport {
  const exchange = async (method: string, path: string, body?: object) => {
    const headers = { accept: 'application/json', 'content-type': 'application/json' };
    const reply = await fetch(api + path, { method, headers, body: body && JSON.stringify(body) });
    const data: unknown = await reply.json().catch(() => undefined);
    if (reply.ok) return { data, total: Number(reply.headers.get('x-total-count') ?? Number.NaN) };
    throw forgeErrorFor(
      new URL(api).host,
      reply.status,
      `${method} ${path}`,
      isRecord(data) ? String(data.message ?? '') : '',
    );
  };
  return {
    clock,
    send: async (method, path, body) => (await exchange(method, path, body)).data,
    // Pages are counted, not followed: Gitea's links use its configured address, which may not be the one we reach.
    async list(path, query = {}) {
      const all: unknown[] = [];
      for (let page = 1, previous = ''; ; page++) {
        const { data, total } = await exchange('GET', withQuery(path, { ...query, limit: '50', page: String(page) }));
        const entries = toList(data === null ? [] : data);
        const text = JSON.stringify(entries);
        // A server that ignores the page repeats itself. Two pages of a timeline's nulls are alike too, but are no end.
        if (entries.length === 0 || (text === previous && entries.some(Boolean))) return all;
        all.push(...entries);
        previous = text;
        // A timeline's "total" is that of the one page.
        if (UNPAGED.test(path) || (all.length >= total && !path.endsWith('/timeline'))) return all;
      }
    },
  };
}

/** Where a comment that mentioned an item was deleted, that item's timeline has a `null` for good. */
const withoutDeadMentions = (transport: Transport): Transport => ({
  ...transport,
  list: async (path, query) =>
    (await transport.list(path, query)).filter((entry) => entry !== null || !path.endsWith('/timeline')),
});

export function giteaForge(api: string, repository: string, network: Network): Forge {
  const routes = repositoryApi(withoutDeadMentions(transportOf(api, network)), repository);
  const { get, send, sendOnce } = routes;
  const shared = sharedRoutes(routes);
  const labelsAt = (number: number) => `/issues/${number}/labels`;

  /** Gives those that Gitea does not know, which it drops without a word. */
  const add = async (number: number, labels: string[]) => {
    const now = toList(await send('POST', labelsAt(number), { labels })).map(toLabel);
    return labels.filter((label) => !now.some(({ name }) => sameName(name, label)));
  };
  return {
    ...shared,
    ...giteaEvidence(routes),
    async branchTip(branch) {
      for (const wait of FIRST_PUSH_WAITS_MS) {
        try {
          return await shared.branchTip(branch);
        } catch (error) {
          if (!hasStatus(error, 500)) throw error;
          await sleep(wait);
        }
      }
      return shared.branchTip(branch);
    },
    async addLabels(number, labels) {
      const dropped = await add(number, labels);
      if (dropped.length === 0) return;
      const known = await shared.labelNames();
      const spelt = dropped.map((label) => known.find((name) => sameName(name, label)) ?? label);
      for (const name of spelt.filter((label) => !known.includes(label))) {
        await shared.createLabel({ name, color: 'ededed', description: '' });
      }
      const [lost] = await add(number, spelt);
      if (lost) throw new ForgeError(422, `The forge did not put the ${lost} label on #${number}.`);
    },
    async removeLabel(number, label) {
      const own = toList(await get(labelsAt(number))).map(toLabel);
      for (const { id } of own.filter(({ name }) => sameName(name, label))) {
        await send('DELETE', `${labelsAt(number)}/${id}`).catch(fallbackOnStatus(null, 404));
      }
    },
    async pullDiff(number) {
      const path = `/repos/${repository}/pulls/${number}.diff`;
      const reply = await withRetries(() => network.fetch(api + path, { method: 'GET', headers: {} }));
      if (!reply.ok) throw forgeErrorFor(new URL(api).host, reply.status, `GET ${path}`, '');
      return { text: await reply.text(), notes: [] };
    },
    async pin(number) {
      if (!(await shared.item(number)).isPinned) await sendOnce('POST', `/issues/${number}/pin`);
    },
    async merge(number, head) {
      await sendOnce('POST', `/pulls/${number}/merge`, { Do: 'merge', head_commit_id: head });
      return null;
    },
  };
}
