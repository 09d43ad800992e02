import fc from 'fast-check';
import { expect, test } from 'vitest';
import { apiOf, tokenFor } from '../../../src/sources/loop/forge/connect.ts';
import { redactStream } from '../../../src/sources/loop/forge/http/secrets.ts';
import { parseConfig } from '../../../src/sources/loop/formats/config-file.ts';

const forgeAt = (kind, url) => parseConfig(`repository: a/b\nforge: {kind: ${kind}, url: "${url}"}`, {}).forge;

/** Nothing here opens a connection. `gh` knows the hosts in `logins`. */
function token(kind, url, env, { forgeHosts = [], logins = {} } = {}) {
  const run = async (_command, args) => ({ code: logins[args.at(-1)] ? 0 : 1, stdout: `${logins[args.at(-1)]}\n` });
  return tokenFor(forgeAt(kind, url), { env, settings: { forgeHosts }, run });
}

const ALL = { GH_TOKEN: 'gh', GITHUB_TOKEN: 'github', GH_ENTERPRISE_TOKEN: 'enterprise', GITEA_TOKEN: 'gitea' };

test('github.com gets GH_TOKEN, else GITHUB_TOKEN, else what gh has', async () => {
  const logins = { 'github.com': 'stored' };
  const from = (env) => token('github', 'https://github.com', env, { logins });
  expect([await from(ALL), await from({ ...ALL, GH_TOKEN: '' }), await from({ GITEA_TOKEN: 'gitea' })]).toEqual([
    'gh',
    'github',
    'stored',
  ]);
});

test("github.com does not get the token of another server's workflow", async () => {
  const env = { GITHUB_TOKEN: 'theirs', GITHUB_SERVER_URL: 'https://ghe.example' };
  await expect(token('github', 'https://github.com', env)).rejects.toThrow('no token');
});

test.each([
  ['gitea', 'https://git.example', { GITEA_HOST: 'git.example' }, [], 'gitea'],
  ['forgejo', 'https://git.example/sub', {}, ['git.example'], 'gitea'],
  ['gitea', 'http://git.example', {}, ['http://git.example'], 'gitea'],
  ['github', 'https://git.example', { GH_HOST: 'git.example' }, [], 'enterprise'],
  ['github', 'https://git.example', { GH_HOST: 'git.example', GH_ENTERPRISE_TOKEN: '' }, [], 'gh'],
  ['github', 'https://git.example', { GITHUB_SERVER_URL: 'https://git.example', GH_ENTERPRISE_TOKEN: '' }, [], 'gh'],
])('%s at %s, named by %j %j, gets its own token', async (kind, url, env, forgeHosts, expected) => {
  expect(await token(kind, url, { ...ALL, ...env }, { forgeHosts })).toBe(expected);
});

test.each([
  ['nobody names it', 'https://git.example', []],
  ['it only starts like github.com', 'https://github.com.example', []],
  ['it only starts like a named host', 'https://git.example.test', ['git.example']],
  ['the port differs', 'https://git.example:8443', ['git.example']],
  ['it is plain HTTP', 'http://git.example', ['git.example']],
])('a forge gets no token when %s', async (_name, url, forgeHosts) => {
  for (const kind of ['github', 'gitea']) {
    await expect(token(kind, url, ALL, { forgeHosts })).rejects.toThrow("named only by the repository's config");
  }
});

test("a repository's config cannot draw one trusted host's token to another by calling it a different kind", async () => {
  const forgeHosts = ['gitea.example', 'ghe.example'];
  await expect(token('github', 'https://gitea.example', { GH_TOKEN: 'gh' }, { forgeHosts })).rejects.toThrow(
    'no token',
  );
  const bound = { ...ALL, GH_HOST: 'ghe.example', GITEA_HOST: 'gitea.example' };
  await expect(token('github', 'https://gitea.example', bound, { forgeHosts })).rejects.toThrow('no token');
  await expect(token('gitea', 'https://ghe.example', bound, { forgeHosts })).rejects.toThrow('no token');
});

test('a token that is no header value is not repeated in the error', async () => {
  await expect(token('github', 'https://github.com', { GH_TOKEN: 'two\nlines' })).rejects.toThrow(/^(?!.*lines)/s);
});

test.each([
  ['github', 'https://www.github.com/', 'https://api.github.com'],
  ['github', 'https://acme.ghe.com', 'https://api.acme.ghe.com'],
  ['github', 'https://git.example/api/v3/', 'https://git.example/api/v3'],
  ['forgejo', 'https://git.example/sub/', 'https://git.example/sub/api/v1'],
])('the API of %s at %s is %s', (kind, url, api) => {
  expect(apiOf(forgeAt(kind, url))).toBe(api);
});

test('a token is hidden in a stream wherever the chunks end', () => {
  const text = 'a secret-123 b secret-1 secret-123secret-123 secret';
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(text.length)), (cuts) => {
      const shown = [];
      const stream = redactStream(['secret-123'], (chunk) => shown.push(chunk));
      const ends = [...cuts.sort((a, b) => a - b), text.length];
      for (const [index, end] of ends.entries()) stream.write(text.slice(ends[index - 1] ?? 0, end));
      stream.end();
      expect(shown.join('')).toBe('a *** b secret-1 ****** secret');
    }),
    { seed: 4 },
  );
});
