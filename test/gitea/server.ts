import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll } from 'vitest';

const PASSWORD = 'only-for-this-test';
export const LOGINS = { owner: 'olive', a: 'alpha', b: 'beta', stranger: 'sam' };

const settings = (folder, port) => `
RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
`;

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await new Promise((done) => probe.close(done));
  return port;
}

/** A Gitea for this test file, with an account and a token for each of `LOGINS`. None of them is the site's admin. */
export function aGitea() {
  const gitea = {
    url: '',
    tokens: {},
    async api(who, method, path, body = undefined) {
      const reply = await fetch(`${gitea.url}/api/v1${path}`, {
        method,
        headers: { authorization: gitea.tokens[who] ? `token ${gitea.tokens[who]}` : basic(who), ...JSON_BODY },
        body: body && JSON.stringify(body),
      });
      const text = await reply.text();
      if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${text}`);
      return text ? JSON.parse(text) : null;
    },
  };
  let folder = '';
  let server = null;

  beforeAll(async () => {
    if (!process.env.SWARMTOP_TEST_GITEA) throw new Error('Run these tests with "npm run test:gitea".');
    const command = resolve(process.env.SWARMTOP_TEST_GITEA);
    folder = realpathSync(mkdtempSync(join(tmpdir(), 'swarmtop-gitea-')));
    const port = await freePort();
    gitea.url = `http://127.0.0.1:${port}`;
    writeFileSync(join(folder, 'app.ini'), settings(folder, port));
    const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder } };
    const common = ['--config', join(folder, 'app.ini'), '--work-path', folder];
    const run = (...args) => promisify(execFile)(command, [...common, ...args], options);
    await run('migrate');
    const account = ['--username', 'site', '--password', PASSWORD, '--email', 'site@example.invalid'];
    await run('admin', 'user', 'create', '--admin', '--must-change-password=false', ...account);

    server = spawn(command, [...common, 'web'], options);
    let log = '';
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (chunk) => {
        log = (log + chunk).slice(-4000);
      });
    }
    while (!(await fetch(`${gitea.url}/api/healthz`).catch(() => null))?.ok) {
      if (server.exitCode !== null) throw new Error(`Gitea did not start:\n${log}`);
      await new Promise((done) => setTimeout(done, 100));
    }
    for (const [who, username] of Object.entries(LOGINS)) {
      const user = { username, password: PASSWORD, email: `${username}@example.invalid`, must_change_password: false };
      await gitea.api('site', 'POST', '/admin/users', user);
      // Making a repository takes write:user. The loop itself needs only read:user.
      const scopes = ['write:repository', 'write:issue', who === 'owner' ? 'write:user' : 'read:user'];
      gitea.tokens[who] = (await gitea.api(username, 'POST', `/users/${username}/tokens`, { name: 't', scopes })).sha1;
    }
  });

  afterAll(async () => {
    if (server?.exitCode === null) await Promise.all([once(server, 'exit'), server.kill('SIGKILL')]);
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  });
  return gitea;
}

const JSON_BODY = { 'content-type': 'application/json' };
const basic = (login) => `Basic ${btoa(`${login}:${PASSWORD}`)}`;
