/** Every request to the forge goes through here. Only here is the token added, and only for the forge's own origin. */

import { setMaxListeners } from 'node:events';
import { messageOf } from '../../../../model/errors.ts';
import { SECOND } from '../../../../model/time.ts';
import { AbandonedError, ForgeError } from '../forge.ts';
import type { ForgeProxy } from './proxy.ts';
import type { RateLimit, Reply } from './rate-limit.ts';
import type { KeptReply, ReplyCache } from './reply-cache.ts';
import { redact } from './secrets.ts';

interface ForgeAccess {
  /** The address of the forge's API. */
  api: string;
  token: string;
  secrets: readonly string[];
  cache: ReplyCache;
  limit: RateLimit;
  proxy?: ForgeProxy;
  signal?: AbortSignal;
}

type Fetch = (
  url: string,
  init: { method: string; headers: Record<string, string>; body?: string },
) => Promise<Response>;

export interface Network {
  fetch: Fetch;
  /** The forge's time at its latest reply; before any, this machine's. */
  clock(): number;
}

const MOST_RESENDS = 2;
export const PAGE_SIZE = 100;
const TIMEOUT_MS = 20 * SECOND;
const MOST_REDIRECTS = 3;

export function guardedFetch({ api, token, secrets, cache, limit, proxy, signal }: ForgeAccess): Network {
  const { origin, host } = new URL(api);
  // Each request under way listens to the signal, and there can be more than Node's warning allows.
  if (signal) setMaxListeners(0, signal);
  let forgeTime = Date.now();

  const exchange = async (url: string, init: Parameters<Fetch>[1]) => {
    // Not AbortSignal.any: Node 20 can collect a time-out signal that only it refers to.
    const stopper = new AbortController();
    const stop = () => stopper.abort(new Error(signal?.aborted ? 'cancelled' : `no reply in ${TIMEOUT_MS / SECOND} s`));
    const timer = setTimeout(stop, signal?.aborted ? 0 : TIMEOUT_MS);
    signal?.addEventListener('abort', stop);
    try {
      const reply = await (proxy?.fetch ?? fetch)(url, {
        method: init.method,
        body: init.body && redact(init.body, secrets),
        headers: { ...init.headers, authorization: `token ${token}` },
        redirect: 'manual',
        signal: stopper.signal,
      });
      forgeTime = Date.parse(reply.headers.get('date') ?? '') || Date.now();
      // Read here, so that a reply that is cut short is an error and not an empty list.
      return {
        status: reply.status,
        headers: new Headers([...reply.headers]),
        body: redact(await reply.text(), secrets),
      };
    } catch (error) {
      const message = `${host} cannot be reached (${redact(causeOfFailure(error), secrets)}). Check the network${proxy ? `, the proxy ${proxy.host}` : ''} and the forge's address.`;
      throw stopper.signal.aborted ? new AbandonedError(null, message) : new ForgeError(null, message);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
    }
  };

  const exchangeWithinLimit = async (url: string, init: Parameters<Fetch>[1]) => {
    for (let resends = 0; ; resends++) {
      await limit.waitOut();
      const reply = await exchange(url, init);
      if (!limit.note(reply, forgeTime)) return reply;
      // After a server's error, a write may have happened. The caller looks that up, once the wait is over.
      if (reply.status >= 500 && init.method !== 'GET') return reply;
      // A merge is never sent again from here, as the owner may say no during the wait.
      if (resends === MOST_RESENDS || url.endsWith('/merge')) throw limit.error();
    }
  };

  const request = async (url: string, init: Parameters<Fetch>[1], redirects: number): Promise<Response> => {
    const target = new URL(url);
    if (target.origin !== origin || target.username || redirects > MOST_REDIRECTS) {
      throw new ForgeError(
        421,
        `${host} pointed on to ${target.origin}, which was not followed. Check the forge's address.`,
      );
    }
    const isRead = init.method === 'GET';
    const kept = isRead ? cache.get(url) : undefined;
    const condition: Record<string, string> = kept ? { 'if-none-match': kept.etag } : {};
    const reply = await exchangeWithinLimit(url, { ...init, headers: { ...init.headers, ...condition } });
    const location = redirectOf(reply, isRead);
    if (location) return request(new URL(location, url).href, init, redirects + 1);
    if (reply.status === 304 && kept) return responseFromCache(kept);
    if (isRead) keepForNextTime(url, reply);
    return responseOf(reply, host);
  };

  const keepForNextTime = (url: string, { status, headers, body }: Reply) => {
    // Octokit would take it for an empty list, and a freeze would go unseen.
    if (status < 300 && body.trim() === '') throw new ForgeError(null, `${host} sent an empty reply.`);
    const [etag, link] = [headers.get('etag'), headers.get('link')];
    if (status === 200) cache.set(url, etag && !isFullLastPage(body, link) ? { etag, link, body } : null);
  };

  return { fetch: (url, init) => request(url, init, 0), clock: () => forgeTime };
}

/** Node's own message is only "fetch failed", and a proxy's refusal is the cause of its cause. */
const causeOfFailure = (error: unknown): string =>
  error instanceof Error && error.cause ? causeOfFailure(error.cause) : messageOf(error) || 'the connection failed';

const redirectOf = ({ status, headers }: Reply, isRead: boolean) =>
  (isRead ? [301, 302, 303, 307, 308] : [307, 308]).includes(status) ? headers.get('location') : null;

const responseFromCache = ({ body, link }: KeptReply) =>
  new Response(body, { headers: { 'content-type': 'application/json', ...(link && { link }) } });

function responseOf({ status, headers, body }: Reply, host: string): Response {
  if (status >= 300 && status < 400)
    throw new ForgeError(status, `${host} says that the repository has moved. Correct the config.`);
  return new Response(status === 204 || status === 205 ? null : body, { status, headers });
}

/** Such a page keeps its ETag when another page appears after it, which a 304 would hide. */
function isFullLastPage(body: string, link: string | null): boolean {
  try {
    return !link?.includes('rel="next"') && body.startsWith('[') && JSON.parse(body).length >= PAGE_SIZE;
  } catch {
    return true;
  }
}
