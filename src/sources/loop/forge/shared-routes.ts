/** Gitea's API follows GitHub's, so most of a forge is written once. */

import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { oneLine, sameName, shorten } from '../../../model/text.ts';
import { SECOND } from '../../../model/time.ts';
import { CONFIG_FILE } from '../paths.ts';
import { utcSeconds } from '../rules/authority/decisions.ts';
import {
  AbandonedError,
  type Comment,
  type CommitChecks,
  type Forge,
  ForgeError,
  fallbackOnStatus,
  hasStatus,
  type Item,
  isUncertain,
  MovedError,
} from './forge.ts';
import * as replies from './replies.ts';

type Query = Record<string, string | undefined>;

/** Paths are under the API's root. Both throw `ForgeError`s. */
export interface Transport {
  send(method: string, path: string, body?: object): Promise<unknown>;
  /** Every page. */
  list(path: string, query?: Query): Promise<unknown[]>;
  clock(): number;
}

export const withQuery = (path: string, query: Query): string =>
  `${path}?${new URLSearchParams(Object.entries(query).filter((pair): pair is [string, string] => pair[1] !== undefined))}`;

export function forgeErrorFor(host: string, status: number, request: string, said: string): ForgeError {
  const remedy = {
    401: ' The token is wrong or has expired.',
    403: ' The token is not allowed to do this.',
    404: " Check the repository's name, and that the token can see it.",
  }[status];
  const isFull = status === 403 && /more than 2,?500 comments/.test(said);
  const cause = shorten(oneLine(said), 200).replace(/\.$/, '');
  return new ForgeError(
    status,
    `${host} answered ${status} to ${request.split('?')[0]}${cause && `: ${cause}`}.${isFull ? ' Close that issue; "swarmtop loop setup" then opens a new coordination issue.' : (remedy ?? '')}`,
  );
}

/** Tries again after a lost reply or a server's error, so it is only for a request that does no harm twice. */
export async function withRetries<T>(request: () => Promise<T>): Promise<T> {
  for (const wait of [100, 400]) {
    try {
      return await request();
    } catch (error) {
      if (!isUncertain(error) || error instanceof AbandonedError) throw error;
      await sleep(wait * (0.5 + Math.random()));
    }
  }
  return request();
}

/** The repository that an item's or a comment's address is in, if that is another one. */
function otherHomeOf({ url }: { url: string }, repository: string): string | undefined {
  const home = /\/([^/]+\/[^/]+)\/(?:issues|pulls?)\/\d+(?:#[^/]*)?$/.exec(url)?.[1];
  return home && !sameName(home, repository) ? home : undefined;
}

/** A transferred issue answers with a redirect, and its new number means another item here. */
function unlessMoved<T extends Item | Comment>(found: T, number: number, repository: string): T {
  const isOurs = ('number' in found ? found.number : found.item) === number && !otherHomeOf(found, repository);
  if (isOurs) return found;
  throw new MovedError('refused', `#${number} was moved to ${found.url}.`);
}

/** A repository that was transferred answers with redirects, and the login in its old name may be no owner now. */
function unlessRepositoryMoved(items: Item[], repository: string): Item[] {
  const home = items[0] && otherHomeOf(items[0], repository);
  if (!home) return items;
  throw new SwarmError('failed', `${repository} has moved to ${home}. Set repository in ${CONFIG_FILE} to that.`);
}

/** GitHub lists no more than this many comments of one thread, oldest first. */
const LONGEST_THREAD = 2500;

/** Where a list may have been cut off, asks again from the time of its last comment, so that the newest are read. */
async function wholeThread(read: (since?: string) => Promise<Comment[]>, since?: string): Promise<Comment[]> {
  const comments = await read(since);
  const last = comments.at(-1);
  if (!last || comments.length !== LONGEST_THREAD) return comments;
  const from = utcSeconds(Date.parse(last.createdAt) - SECOND);
  if (since !== undefined && from <= since)
    throw new ForgeError(422, `The comments on #${last.item} cannot be read in full: the forge cuts the list off.`);
  return [...comments, ...(await wholeThread(read, from)).filter(({ id }) => id > last.id)];
}

/** One repository's routes, whose paths are under `/repos/OWNER/NAME`. Only `sendOnce` is never tried again. */
export function repositoryApi(transport: Transport, repository: string) {
  const root = `/repos/${repository}`;
  const sendOnce: Transport['send'] = (method, path, body) => transport.send(method, root + path, body);
  const send: Transport['send'] = (...request) => withRetries(() => sendOnce(...request));
  const list: Transport['list'] = (path, query) => withRetries(() => transport.list(root + path, query));
  return { repository, transport, sendOnce, send, list, get: (path: string) => send('GET', path) };
}

export type RepositoryApi = ReturnType<typeof repositoryApi>;

export function sharedRoutes({ repository, transport, sendOnce, send, list, get }: RepositoryApi) {
  return {
    clock: transport.clock,
    me: () => withRetries(() => transport.send('GET', '/user')).then(replies.toLogin),
    members: async () => (await list('/assignees')).map(replies.toLogin),
    isAdmin: (login) =>
      get(`/collaborators/${encodeURIComponent(login)}/permission`).then(replies.toIsAdmin, (error) =>
        hasStatus(error, 404) ? false : fallbackOnStatus(null, 403)(error),
      ),
    branchTip: (branch) =>
      get(`/branches/${encodeURIComponent(branch)}`).then(replies.toTip, fallbackOnStatus(null, 404)),
    items: async (query) => unlessRepositoryMoved((await list('/issues', query)).map(replies.toItem), repository),
    item: async (number) => unlessMoved(replies.toItem(await get(`/issues/${number}`)), number, repository),
    pull: (number) => get(`/pulls/${number}`).then(replies.toPull),
    pullFiles: async (number) => (await list(`/pulls/${number}/files`)).flatMap(replies.toFileNames),
    reviews: async (number) => (await list(`/pulls/${number}/reviews`)).flatMap(replies.toReviews),
    comments: (number, since) =>
      wholeThread(
        async (from) =>
          (await list(`/issues/${number}/comments`, { since: from })).map((reply) =>
            unlessMoved(replies.toComment(reply), number, repository),
          ),
        since,
      ),
    commentById: (id) => get(`/issues/comments/${id}`).then(replies.toComment, fallbackOnStatus(null, 404, 410)),
    commentsSince: async (since) => (await list('/issues/comments', { since })).map(replies.toComment),
    timeline: async (number) => (await list(`/issues/${number}/timeline`)).flatMap(replies.toTimelineEvents),
    labelNames: async () => (await list('/labels')).map((label) => replies.toLabel(label).name),
    close: async (number) => void (await send('PATCH', `/issues/${number}`, { state: 'closed' })),
    createLabel: async (label) => void (await sendOnce('POST', '/labels', label)),
    createIssue: (title, body) => sendOnce('POST', '/issues', { title, body }).then(replies.toItem),
    comment: (number, body) => sendOnce('POST', `/issues/${number}/comments`, { body }).then(replies.toComment),
  } satisfies Partial<Forge>;
}

/** Checks that cannot be read stop a team's merge, but they must not take the whole board off the screen. */
export const unreadableChecks = (error: unknown): CommitChecks => ({ error: messageOf(error).replace(/\.$/, '') });
