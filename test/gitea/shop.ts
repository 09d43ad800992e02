import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { aMember } from '../sources/loop/member.ts';
import { eventually } from '../support/scratch.ts';
import { aRelay } from './relay.ts';
import { LOGINS } from './server.ts';

/** Both note each run in `$DESK`, and wait while the test keeps a file there. */
const script = (name, check) => `echo $$ >> "$DESK/${name}-runs"
echo "${name}: checking $(ls | wc -l | tr -d ' ') files"
while [ -e "$DESK/${name}-waits" ]; do sleep 0.05; done
${check}
`;

/**
 * Gitea stamps whole seconds. An edit, a new issue or a deleted label has no order among the comments of its second, and
 * so counts as later than a decision among them. A test that means the decision to come after it has to wait.
 */
export const nextSecond = () => sleep(1050);

let count = 0;

/**
 * A private repository that is set up for the loop, with a clone each for the owner and both teams. Its gate fails on
 * a tree that has the file `broken`. With `relayed`, swarmtop reaches Gitea through `shop.relay`.
 */
export async function aShop(gitea, { relayed = false, setUp = true } = {}) {
  const name = `shop-${++count}`;
  const repository = `${LOGINS.owner}/${name}`;
  const api = (who, method, path, body = undefined) => gitea.api(who, method, `/repos/${repository}${path}`, body);
  await gitea.api('owner', 'POST', '/user/repos', { name, private: true, default_branch: 'main' });
  for (const team of 'ab') await api('owner', 'PUT', `/collaborators/${LOGINS[team]}`, { permission: 'write' });
  const relay = relayed ? await aRelay(gitea.url) : null;
  const url = relay?.url ?? gitea.url;

  const [owner, a, b] = ['owner', 'a', 'b'].map((who) => {
    const env = { GITEA_TOKEN: gitea.tokens[who], GITEA_HOST: new URL(url).host, SWARMTOP_AS: who };
    const member = aMember(env, Object.values(gitea.tokens));
    member.gitSettings = [`http.extraHeader=Authorization: token ${gitea.tokens[who]}`];
    return member;
  });
  const members = { owner, a, b };
  const desk = (file) => join(owner.base, file);
  for (const member of [owner, a, b]) {
    member.env.DESK = owner.base;
    await member.git('init', '-q', '-b', 'main');
    await member.git('remote', 'add', 'origin', `${url}/${repository}.git`);
  }
  owner.write('gate.sh', script('gate', 'test ! -e broken'));
  owner.write('deploy.sh', script('deploy', 'test ! -e "$DESK/deploy-fails" && git rev-parse HEAD > "$DESK/live"'));
  owner.write('prices.txt', 'apple 1\n');
  if (setUp) await owner.loop('setup', '--forge', 'gitea', '--gate', 'sh gate.sh', '--deploy', 'sh deploy.sh');
  if (setUp) owner.write('.team-loop.yml', owner.read('.team-loop.yml').replace('risk_paths:', '$&\n  - payments/**'));
  await owner.git('add', '.');
  await owner.git('commit', '-q', '-m', 'Open the shop');
  await owner.git('push', '-q', 'origin', 'main');
  // Gitea takes in a push after it has answered it.
  await eventually(async () => (await api('owner', 'GET', '')).empty).toBe(false);
  for (const team of [a, b]) await team.git('pull', '-q', owner.dir, 'main');

  const shop = {
    ...members,
    relay,
    api,
    repository,
    coordination: 1,
    desk,
    /** The process id of each run of `gate` or `deploy`. */
    runs: (what) =>
      existsSync(desk(`${what}-runs`))
        ? readFileSync(desk(`${what}-runs`), 'utf8')
            .trim()
            .split('\n')
            .map(Number)
        : [],
    /** Makes `gate` or `deploy` wait, and gives what lets it go on. */
    stall(what) {
      owner.write(desk(`${what}-waits`), '');
      return () => rmSync(desk(`${what}-waits`));
    },
    tip: async () => (await api('owner', 'GET', '/branches/main')).commit.id,
    item: (number) => api('owner', 'GET', `/issues/${number}`),
    labels: async (number) => (await shop.item(number)).labels.map((label) => label.name).sort(),
    comments: async (number) =>
      (await api('owner', 'GET', `/issues/${number}/comments`)).map(({ user, body }) => `${user.login}: ${body}`),
    isMerged: async (number) => (await api('owner', 'GET', `/pulls/${number}`)).merged,
    say: (who, number, body) => api(who, 'POST', `/issues/${number}/comments`, { body }),
    label: (number, ...labels) => api('owner', 'POST', `/issues/${number}/labels`, { labels }),

    async issue(title, ...labels) {
      const { number } = await api('owner', 'POST', '/issues', { title });
      if (labels.length > 0) await shop.label(number, ...labels);
      return number;
    },

    /** One pull request for each set of files. */
    async pulls(who, changes, body = '') {
      const branches = changes.map(() => `work-${++count}`);
      for (const [index, files] of changes.entries()) await members[who].commit(branches[index], files);
      await members[who].git('push', '-q', 'origin', ...branches);
      const numbers = [];
      for (const [index, head] of branches.entries()) {
        const title = `Change ${Object.keys(changes[index])[0]}`;
        await eventually(() => api(who, 'GET', `/branches/${head}`).catch(() => null)).not.toBeNull();
        numbers.push((await api(who, 'POST', '/pulls', { head, base: 'main', title, body })).number);
      }
      return numbers;
    },

    /** Team A's, approved by team B. */
    async reviewed(...changes) {
      const numbers = await shop.pulls('a', changes);
      for (const number of numbers) await b.loop('review', number);
      return numbers;
    },

    /** Team A adds a commit to its pull request. */
    async amend(number, files) {
      const pull = () => api('a', 'GET', `/pulls/${number}`);
      const { ref } = (await pull()).head;
      const commit = await a.commit(ref, files, ref);
      await a.git('push', '-q', 'origin', ref);
      await eventually(async () => (await pull()).head.sha).toBe(commit);
      await eventually(async () => JSON.stringify(await api('a', 'GET', `/issues/${number}/timeline`))).toContain(
        commit,
      );
    },

    /** The owner pushes straight to main. */
    async pushToMain(files) {
      await owner.git('pull', '-q', '--ff-only', 'origin', 'main');
      const commit = await owner.commit('main', files);
      await owner.git('push', '-q', 'origin', 'main');
      await eventually(shop.tip).toBe(commit);
    },

    /** Sets a commit status on a pull request's head, as a CI service would. */
    async check(number, state, context = 'ci') {
      const { sha } = (await api('b', 'GET', `/pulls/${number}`)).head;
      await api('b', 'POST', `/statuses/${sha}`, { state, context });
    },

    inbox: () => owner.json('inbox', 'list'),

    grant: (pulls, actions = 'merge') =>
      owner.loop('grant', '--team', 'a', '--prs', ...pulls, '--actions', actions, '--until', '2h'),

    confirm: (pulls, ...item) =>
      owner.loop('confirm', ...item, '--team', 'a', '--prs', ...pulls, '--actions', 'merge', '--until', '2h', '--yes'),
  };
  return shop;
}
