/** Which token, if any, a forge may be sent. A repository's own config can name any address, so it is not enough. */
import { SwarmError } from '../../../model/errors.ts';
import { SECOND } from '../../../model/time.ts';
import type { Environment } from '../../../programs/run.ts';
import type { Context } from '../../system.ts';
import { type Config, GITHUB } from '../config/config.ts';

const PUBLIC = ['GH_TOKEN', 'GITHUB_TOKEN'];
const ENTERPRISE = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];
const SELF_HOSTED = ['GITEA_TOKEN', 'FORGEJO_TOKEN'];
const TOKEN_VARIABLES = [...PUBLIC, ...ENTERPRISE, ...SELF_HOSTED];

const HOST_VARIABLES = {
  github: ['TEAM_LOOP_FORGE_URL', 'GH_HOST', 'GITHUB_SERVER_URL'],
  gitea: ['TEAM_LOOP_FORGE_URL', 'GITEA_HOST', 'FORGEJO_HOST'],
};

const isLoopback = ({ hostname }: URL) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** The port counts. Plain HTTP shows the token to the network, so off this machine it must be asked for by name. */
function names(entry: string, url: URL): boolean {
  const full = entry.includes('://') ? entry : `${isLoopback(url) ? url.protocol : 'https:'}//${entry.trim()}`;
  return URL.canParse(full) && new URL(full).origin === url.origin;
}

export async function tokenFor({ kind, url: address }: Config['forge'], context: Context): Promise<string> {
  const { env, settings } = context;
  const url = new URL(address);
  const named = [...settings.forgeHosts, ...HOST_VARIABLES[kind].flatMap((name) => env[name] || [])];
  if (address !== GITHUB && !named.some((entry) => names(entry, url))) {
    const entry = url.protocol === 'http:' && !isLoopback(url) ? url.origin : url.host;
    throw new SwarmError(
      'failed',
      `${url.host} is named only by the repository's config, so it is sent no token. If you trust it, add "${entry}" to forgeHosts in your swarmtop config, or set ${HOST_VARIABLES[kind][1]}=${entry}.`,
    );
  }
  const from = (variables: string[]) => variables.map((name) => env[name]?.trim()).find(Boolean);
  const fromGh = async () => {
    const options = { cwd: context.home, timeoutMs: 10 * SECOND };
    const { code, stdout } = await context.run('gh', ['auth', 'token', '--hostname', url.host], options);
    return (code === 0 && stdout.trim()) || undefined;
  };
  const token =
    kind === 'gitea'
      ? from(SELF_HOSTED)
      : address === GITHUB
        ? (from(PUBLIC) ?? (await fromGh()))
        : (from(ENTERPRISE) ?? (await fromGh()) ?? from(PUBLIC));
  if (token === undefined) {
    const remedy = kind === 'gitea' ? 'Set GITEA_TOKEN' : 'Set GH_TOKEN, or run "gh auth login"';
    throw new SwarmError('failed', `There is no token for ${url.host}. ${remedy}.`);
  }
  // Node would put a header that it cannot send in its error.
  if (!/^[!-~]+$/.test(token))
    throw new SwarmError('failed', `The token for ${url.host} has a space or a character that no token has.`);
  return token;
}

/** A shorter value is no real token, and hiding it would garble ordinary text. */
const SHORTEST_TOKEN = 8;

export const secretsIn = (env: Environment, token = ''): string[] =>
  [...new Set([token, ...TOKEN_VARIABLES.map((name) => env[name]?.trim() ?? '')])].filter(
    (secret) => secret.length >= SHORTEST_TOKEN,
  );

export const redact = (text: string, secrets: readonly string[]): string =>
  secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text);

/** What to lay over the environment so that a program sees no token, but for the variables in `kept`. */
export function withoutTokens(env: Environment, secrets: readonly string[], kept: readonly string[] = []): Environment {
  const holdsOne = (name: string) =>
    TOKEN_VARIABLES.includes(name) || secrets.some((secret) => env[name]?.includes(secret));
  return Object.fromEntries(
    Object.keys(env).flatMap((name) => (holdsOne(name) && !kept.includes(name) ? [[name, undefined]] : [])),
  );
}

/** Redacts a stream, holding back an end that could be the start of a token. */
export function redactStream(secrets: readonly string[], output: (chunk: string) => void) {
  let held = '';
  return {
    write(chunk: string): void {
      const text = redact(held + chunk, secrets);
      let cut = Math.max(0, text.length - Math.max(0, ...secrets.map(({ length }) => length)));
      while (cut < text.length && !secrets.some((secret) => secret.startsWith(text.slice(cut)))) cut++;
      held = text.slice(cut);
      if (cut > 0) output(text.slice(0, cut));
    },
    end(): void {
      if (held) output(held);
    },
  };
}
