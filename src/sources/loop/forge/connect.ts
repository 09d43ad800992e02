/** Connects to a forge, with the token that it may be sent. */

import { SwarmError } from '../../../model/errors.ts';
import { SECOND } from '../../../model/time.ts';
import type { Context } from '../../system.ts';
import { type Config, GITHUB } from '../config.ts';
import { cacheFolder, cacheKey } from '../paths.ts';
import { FORGE_HOSTS } from '../settings.ts';
import type { Forge } from './forge.ts';
import { guardedFetch } from './http/guarded-fetch.ts';
import { proxyFor } from './http/proxy.ts';
import { RateLimit, type RateLimitWait } from './http/rate-limit.ts';
import { ReplyCache } from './http/reply-cache.ts';
import {
  ENTERPRISE_TOKEN_VARIABLES,
  GITHUB_TOKEN_VARIABLES,
  SELF_HOSTED_TOKEN_VARIABLES,
  secretsIn,
  withoutTokens,
} from './http/secrets.ts';

// Which token, if any, a forge may be sent. A repository's own config can name any address, so it is not enough.

/** Each says which host the tokens of its kind are for. */
const HOST_VARIABLES = { github: ['GH_HOST', 'GITHUB_SERVER_URL'], gitea: ['GITEA_HOST', 'FORGEJO_HOST'] };

const isLoopback = ({ hostname }: URL) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** The port counts. Plain HTTP shows the token to the network, so off this machine it must be asked for by name. */
function names(entry: string, url: URL): boolean {
  const full = entry.includes('://') ? entry : `${isLoopback(url) ? url.protocol : 'https:'}//${entry.trim()}`;
  return URL.canParse(full) && new URL(full).origin === url.origin;
}

/** The variables whose token can be meant for this forge, in order. `gh` stands for `gh auth token`. */
function sourcesFor({ kind, url: address }: Config['forge'], { env, settings }: Context): string[] {
  if (address === GITHUB) {
    // In a workflow on another server, GITHUB_TOKEN is that server's.
    const isElsewhere = (env.GITHUB_SERVER_URL || GITHUB) !== GITHUB;
    return [...GITHUB_TOKEN_VARIABLES.filter((name) => !isElsewhere || name !== 'GITHUB_TOKEN'), 'gh'];
  }
  const url = new URL(address);
  const bound = HOST_VARIABLES[kind].flatMap((name) => env[name] || []);
  const isIn = (entries: readonly string[]) => entries.some((entry) => names(entry, url));
  const isNamedHere = isIn([...bound, env.TEAM_LOOP_FORGE_URL ?? '']);
  if (!isNamedHere && !isIn(FORGE_HOSTS.of(settings))) {
    const entry = url.protocol === 'http:' && !isLoopback(url) ? url.origin : url.host;
    throw new SwarmError(
      'failed',
      `${url.host} is named only by the repository's config, so it is sent no token. If you trust it, add "${entry}" to forgeHosts in your swarmtop config, or set ${HOST_VARIABLES[kind][0]}=${entry}.`,
    );
  }
  // `forgeHosts` does not say what a host is, and the repository's config could call it anything.
  const isForAnother = !isNamedHere && bound.some((entry) => !names(entry, new URL(GITHUB)));
  const ofItsKind = kind === 'gitea' ? SELF_HOSTED_TOKEN_VARIABLES : ENTERPRISE_TOKEN_VARIABLES;
  const own = isForAnother ? [] : ofItsKind;
  return kind === 'gitea' ? own : [...own, 'gh', ...(isNamedHere ? GITHUB_TOKEN_VARIABLES : [])];
}

export async function tokenFor(forge: Config['forge'], context: Context): Promise<string> {
  const url = new URL(forge.url);
  const fromGh = async () => {
    // With a token in its environment, `gh` gives that one for any host.
    const options = { cwd: context.home, env: withoutTokens(context.env, []), timeoutMs: 10 * SECOND };
    const { code, stdout } = await context.run('gh', ['auth', 'token', '--hostname', url.host], options);
    return code === 0 ? stdout : '';
  };
  const sources = sourcesFor(forge, context);
  let token = '';
  for (const source of sources) token ||= (source === 'gh' ? await fromGh() : (context.env[source] ?? '')).trim();
  if (token === '') {
    const variable =
      sources.find((source) => source !== 'gh') ?? `${HOST_VARIABLES[forge.kind][0]}=${url.host} and its token`;
    const login = forge.kind === 'github' ? ', or run "gh auth login"' : '';
    throw new SwarmError('failed', `There is no token for ${url.host}. Set ${variable}${login}.`);
  }
  // Node would put a header that it cannot send in its error.
  if (!/^[!-~]+$/.test(token))
    throw new SwarmError('failed', `The token for ${url.host} has a space or a character that no token has.`);
  return token;
}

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
