/** Where tokens are kept, and how they stay out of text and of other programs. */
import { maskKnownSecrets } from '../../../../model/secrets.ts';
import type { Environment } from '../../../../programs/run.ts';

export const GITHUB_TOKEN_VARIABLES = ['GH_TOKEN', 'GITHUB_TOKEN'];
export const ENTERPRISE_TOKEN_VARIABLES = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];
export const SELF_HOSTED_TOKEN_VARIABLES = ['GITEA_TOKEN', 'FORGEJO_TOKEN'];
const TOKEN_VARIABLES = [...GITHUB_TOKEN_VARIABLES, ...ENTERPRISE_TOKEN_VARIABLES, ...SELF_HOSTED_TOKEN_VARIABLES];

/** A shorter value is no real token, and hiding it would garble ordinary text. */
const SHORTEST_TOKEN = 8;

export const secretsIn = (env: Environment, token = ''): string[] =>
  [...new Set([token, ...TOKEN_VARIABLES.map((name) => env[name]?.trim() ?? '')])].filter(
    (secret) => secret.length >= SHORTEST_TOKEN,
  );

export { maskKnownSecrets as redact };

/** Overrides for a program's environment that unset each variable with a token, except those in `kept`. */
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
      const text = maskKnownSecrets(held + chunk, secrets);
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
