import type { Context } from '../../system.ts';
import { type Config, GITHUB } from '../config.ts';
import { cacheFolder, cacheKey } from '../paths.ts';
import { tokenFor } from './access.ts';
import type { Forge } from './forge.ts';
import { guardedFetch } from './guarded-fetch.ts';
import { proxyFor } from './proxy.ts';
import { RateLimit, type RateLimitWait } from './rate-limit.ts';
import { ReplyCache } from './reply-cache.ts';
import { secretsIn } from './secrets.ts';

export interface Connection {
  forge: Forge;
  token: string;
  /** Keeps the replies' ETags for the next run. */
  close(): void;
}

export function apiOf({ kind, url }: Config['forge']): string {
  if (kind === 'gitea') return `${url}/api/v1`;
  // GitHub's own hosting, with or without data residency, has the API on a host of its own.
  return url === GITHUB || url.endsWith('.ghe.com') ? url.replace('://', '://api.') : `${url}/api/v3`;
}

export async function connect(
  context: Context,
  config: Config,
  waiting: RateLimitWait,
  signal?: AbortSignal,
): Promise<Connection> {
  const token = await tokenFor(config.forge, context);
  const api = apiOf(config.forge);
  const cache = new ReplyCache(cacheFolder(context), `${cacheKey(config)}.replies`);
  const limit = new RateLimit(context, api, token, waiting);
  const proxy = await proxyFor(api, context.env);
  const network = guardedFetch({ api, token, proxy, secrets: secretsIn(context.env, token), cache, limit, signal });
  const forge =
    config.forge.kind === 'github'
      ? (await import('./github.ts')).githubForge(api, config.repository, network)
      : (await import('./gitea.ts')).giteaForge(api, config.repository, network);
  return { forge, token, close: () => void (context.readOnly || cache.save()) };
}
