/** Node's `fetch` ignores `HTTPS_PROXY`. A forge on plain HTTP is never proxied, as the proxy would see the token. */

import type { RequestInit, Response } from 'undici';
import { SwarmError } from '../../../../model/errors.ts';
import type { Environment } from '../../../../programs/run.ts';

export interface ForgeProxy {
  /** Without the user and the password, for messages. */
  host: string;
  /** It goes straight to the hosts that `NO_PROXY` names. */
  fetch(url: string, init: Pick<RequestInit, 'method' | 'body' | 'headers' | 'redirect' | 'signal'>): Promise<Response>;
}

export async function proxyFor(api: string, env: Environment): Promise<ForgeProxy | undefined> {
  const setting = (env.https_proxy || env.HTTPS_PROXY)?.trim();
  if (!setting || !api.startsWith('https:')) return undefined;
  const httpsProxy = setting.includes('://') ? setting : `http://${setting}`;
  // The value is not repeated in the message, as it may hold a password.
  if (!/^https?:/i.test(httpsProxy) || !URL.canParse(httpsProxy))
    throw new SwarmError('failed', 'HTTPS_PROXY must be an HTTP proxy, such as http://proxy.example.com:3128.');
  const undici = await import('undici');
  const noProxy = env.no_proxy || env.NO_PROXY || '';
  const dispatcher = new undici.EnvHttpProxyAgent({ httpsProxy, httpProxy: '', noProxy });
  // The library's own `fetch` is used, since Node's may be of a version that does not take its dispatchers.
  return { host: new URL(httpsProxy).host, fetch: (url, init) => undici.fetch(url, { ...init, dispatcher }) };
}
