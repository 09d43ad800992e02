/**
 * Every action that writes, with a scene in which it would succeed. A new action adds its row here, under a scene that suits
 * it; `test/swarm/decisions.test.ts` fails until it has.
 *
 * A row's key is the action's name. `who` is what its declaration must say, if not anyone may run it. `target` is a name, or
 * a function of the snapshot. `meanwhile` changes what its prompt shows. `as` is an agent that runs it in the owner's place.
 */
import { secondsAgo } from '../sources/loop/github-repository.ts';
import { TOKENS } from '../sources/loop/github-server.ts';
import { aGithubTrain } from '../sources/loop/github-train.ts';
import { aMessage, aQuestion, boardFiles } from './bbs-files.ts';
import { chatFiles, lockOf, QUEUE, queueText } from './chat-files.ts';
import { aRepository } from './git-repository.ts';
import { mediatorFiles, shopFiles, taskPath } from './mediator-files.ts';
import { anOpenClaw } from './openclaw-stand-in.ts';
import { aPond, POND_TASKS, pondTask, pondText } from './pond-files.ts';
import { aScratch, eventually } from './scratch.ts';
import { aStandIn } from './stand-in-agent.ts';
import { withStartableAgent } from './startable-agent.ts';
import { installStandInWorker } from './team-run.ts';
import { aTmux } from './tmux.ts';

const replaceIn = (path, old, text) => (scratch) => scratch.write(path, scratch.read(path).replace(old, text));
const writing = (files) => (scratch) => {
  for (const [path, text] of Object.entries(files)) scratch.write(path, text);
};

const CANDIDATE = '.agent-team/candidate.md';
const teamTask = (id, row = {}) => ({
  target: id,
  meanwhile: replaceIn(taskPath(id), 'title: ', 'title: Not '),
  ...row,
});
const verdict = { who: 'person', meanwhile: writing({ [CANDIDATE]: 'quality: failed\n' }) };
const pondRow = (id, row = {}) => ({ target: id, meanwhile: replaceIn(POND_TASKS, `Task ${id}`, 'Drop it'), ...row });
const boardMessage = {
  target: 'm-20261201-02',
  meanwhile: writing(boardFiles([aQuestion(2, { summary: 'Delete it?' })])),
};
const firstItem = ({ inbox }) => inbox[0].ref;
const firstAgent = ({ agents }) => agents[0].ref;

/** The member's clone has every branch, and the owner's token lets it run the owner's actions too. */
function loopScene({ repository }, member) {
  member.env.GH_ENTERPRISE_TOKEN = TOKENS.olive;
  const sent = () => JSON.stringify([repository.items, repository.events, repository.git('for-each-ref')]);
  return { scratch: member, sent };
}

async function aWaiter(scratch, ...command) {
  const waiter = scratch.start([...command, '--wait']);
  await eventually(() => waiter.seen.stderr).toContain('Waiting for');
  return waiter;
}

async function agentScene(screen) {
  const scratch = aScratch();
  const tmux = aTmux(scratch, { columns: 120, rows: 50 });
  const { keys } = await aStandIn(tmux, screen);
  return { scratch, sent: () => [keys(), tmux.run('list-panes', '-a', '-F', '#{pane_id} #{@swarmtop-agent}')] };
}

/** Each scene's `set` gives its `scratch`, and as `sent` whatever else would show a write, such as the keys that a pane got. */
export const SCENES = [
  {
    name: 'an agent team',
    kind: 'mediator',
    set: () => ({ scratch: aScratch({ ...shopFiles(), [CANDIDATE]: 'quality: passed\n' }) }),
    rows: {
      claim: teamTask('06-docs'),
      complete: teamTask('03-cart-page'),
      fail: teamTask('03-cart-page', { inputs: { reason: 'No design' } }),
      retry: teamTask('02-payment-api', { who: 'leader' }),
      swap: teamTask('02-payment-api', { who: 'leader', inputs: { agent: 'fullstack' } }),
      skip: teamTask('02-payment-api', { who: 'owner' }),
      takeover: teamTask('02-payment-api', { who: 'owner' }),
      reopen: teamTask('01-schema'),
      'edit-task': teamTask('06-docs', { inputs: { title: 'Guide' } }),
      escalate: teamTask('03-cart-page', { who: 'agent', as: 'frontend', inputs: { reason: 'timeout' } }),
      abort: { who: 'owner', meanwhile: replaceIn(taskPath('06-docs'), 'status: pending', 'status: in_progress') },
      add: { inputs: { title: 'Changelog' } },
      'agent-add': { inputs: { name: 'reviewer' } },
      commander: { who: 'owner' },
      observer: { who: 'owner' },
      accept: verdict,
      reject: verdict,
      snooze: { who: 'owner', target: '02-payment-api' },
      dismiss: { who: 'owner', target: '02-payment-api' },
    },
  },
  {
    name: 'an agent team that could be run',
    kind: 'mediator',
    set() {
      const scratch = aRepository(mediatorFiles({ '01-api': {} }));
      installStandInWorker(scratch);
      return { scratch, sent: () => scratch.git('for-each-ref') };
    },
    rows: {
      run: { who: 'person', meanwhile: replaceIn(taskPath('01-api'), 'title: ', 'title: Not ') },
      plan: { who: 'person', inputs: { goal: 'Take payments' } },
    },
  },
  {
    name: 'an agent that waits on a task which was set to pending by hand',
    kind: 'mediator',
    async set() {
      const scratch = aScratch(shopFiles());
      await aWaiter(scratch, 'escalate', '02-payment-api', '--reason', 'timeout', '--as', 'backend');
      return { scratch: replaceIn(taskPath('02-payment-api'), 'status: failed', 'status: pending')(scratch) };
    },
    rows: {
      'pass-on': {
        who: 'owner',
        target: firstItem,
        meanwhile: replaceIn(taskPath('02-payment-api'), 'status: pending', 'status: skipped'),
      },
    },
  },
  {
    name: 'a role that waits on a question which was deleted by hand',
    kind: 'bbs',
    async set() {
      const scratch = aScratch(boardFiles());
      const { seen } = await aWaiter(
        scratch,
        ...'bbs add --from dev --to user --type question --summary May?'.split(' '),
      );
      writing(boardFiles())(scratch);
      await eventually(() => seen.stderr).toContain('That is no answer');
      return { scratch };
    },
    rows: {
      'pass-on': {
        who: 'owner',
        target: firstItem,
        meanwhile: writing(boardFiles([aQuestion(1, { from: 'dev', summary: 'May?' })])),
      },
    },
  },
  {
    name: 'a Pond',
    kind: 'pond',
    set: () => ({ scratch: aPond() }),
    rows: {
      claim: pondRow('open', { inputs: { agent: 'coder' } }),
      complete: pondRow('claimed'),
      fail: pondRow('claimed', { inputs: { reason: 'No cluster' } }),
      retry: pondRow('failed', { who: 'leader' }),
      swap: pondRow('failed', { who: 'leader', inputs: { agent: 'coder' } }),
      skip: pondRow('failed', { who: 'owner' }),
      reopen: pondRow('done'),
      'edit-task': pondRow('open', { inputs: { title: 'Another' } }),
      abort: { who: 'owner', meanwhile: writing({ [POND_TASKS]: pondText([pondTask('a'), pondTask('b')]) }) },
      add: { inputs: { title: 'Changelog' } },
    },
  },
  {
    name: 'a board with messages',
    kind: 'bbs',
    set: () => ({ scratch: aScratch(boardFiles([aMessage(1), aQuestion(2)])) }),
    rows: {
      reply: { ...boardMessage, inputs: { summary: 'Yes' } },
      handled: boardMessage,
      post: { inputs: { from: 'user', to: 'dev', type: 'decision', summary: 'Ship it' } },
      clear: { meanwhile: boardMessage.meanwhile },
      'bbs-init': {},
    },
  },
  {
    name: 'an empty board',
    kind: 'bbs',
    set: () => ({ scratch: aScratch(boardFiles()) }),
    rows: { archive: { inputs: { summary: 'Shipped' }, meanwhile: writing({ 'docs/bbs/later.md': 'Notes' }) } },
  },
  {
    name: 'a chat',
    kind: 'chat',
    set() {
      const scratch = aScratch({ ...chatFiles({ nova: 6000, atlas: 20 }), [lockOf('atlas')]: '' });
      return { scratch: scratch.age(lockOf('atlas'), 600), sent: anOpenClaw(scratch).notices };
    },
    rows: {
      say: { inputs: { text: 'Hello' } },
      pass: { meanwhile: writing({ [QUEUE]: queueText({ atlas: 20, nova: 6000 }) }) },
      unlock: { inputs: { name: 'atlas' }, meanwhile: (scratch) => scratch.age(lockOf('atlas'), 300) },
      heal: { inputs: { name: 'nova' }, meanwhile: writing({ [QUEUE]: queueText({ nova: 0, atlas: 20 }) }) },
      'chat-init': { inputs: { names: ['nova', 'atlas'] } },
    },
  },
  {
    name: 'a chat with a corrupt queue',
    kind: 'chat',
    set: () => ({ scratch: aScratch({ ...chatFiles(), [QUEUE]: '{"queue": [' }).age(QUEUE, 60) }),
    rows: { restore: { inputs: { names: ['nova', 'atlas'] } } },
  },
  {
    name: 'a question from a script',
    kind: 'ask',
    async set() {
      const scratch = aScratch();
      const { seen } = scratch.start(['ask', 'Which database?']);
      await eventually(async () => (await scratch.open()).snapshot.inbox).toHaveLength(1);
      return { scratch, sent: () => seen.stdout };
    },
    rows: {
      answer: { who: 'person', target: firstItem, inputs: { answer: ['SQLite'] } },
      deny: { who: 'person', target: firstItem },
    },
  },
  {
    name: 'a team loop with a train that passed',
    kind: 'loop',
    async set() {
      const { github, repository, a } = await aGithubTrain();
      repository.add('Ready', ['ready', 'team:b']);
      repository.add('Blocked', ['ready', 'blocked', 'team:a']);
      repository.add('An idea', ['backlog']);
      repository.say('olive', repository.add('Answered', ['needs-owner']).number, 'Owner: half up');
      repository.add('Closed by hand', ['in-progress'], { closedAt: secondsAgo(0) });
      await a.git('add', '.team-loop.yml');
      await a.git('commit', '-q', '-m', 'Add the config');
      return loopScene(github, a);
    },
    rows: {
      setup: {},
      claim: { target: '6', inputs: { agent: 'b' } },
      'loop-claim': { who: 'agent', as: 'b', target: '6', inputs: { plan: 'Do it' } },
      comment: { who: 'agent', as: 'a', target: '2', inputs: { status: 'blocked', text: 'No design' } },
      complete: { target: '2' },
      fail: { target: '2', inputs: { reason: 'No design' } },
      retry: { who: 'leader', target: '7' },
      unblock: { as: 'a', target: '7' },
      swap: { who: 'leader', target: '2', inputs: { agent: 'b' } },
      skip: { who: 'owner', target: '6' },
      promote: { who: 'owner', target: '8' },
      decide: { who: 'owner', target: '2', inputs: { text: 'Round half up' } },
      answered: { who: 'owner', target: '9' },
      tidy: {},
      review: { target: '4' },
      grant: { who: 'person', inputs: { team: 'a', prs: ['4'], until: '1h' } },
      revoke: { who: 'owner' },
      freeze: { who: 'owner' },
      pause: { who: 'owner' },
      abort: { who: 'owner' },
      gate: { inputs: { force: true } },
      train: { as: 'a', inputs: { prs: ['4'] } },
      merge: { as: 'a', inputs: { train: 't' } },
    },
  },
  {
    name: 'a team loop that is stopped',
    kind: 'loop',
    async set() {
      const { github, repository, owner } = await aGithubTrain({ decision: 'Owner: deploy 4 sometime, maybe' });
      repository.label(5, ['train-running']);
      await owner.act('freeze');
      await owner.act('pause');
      await owner.act('restart', null, { items: ['4'] });
      return loopScene(github, owner);
    },
    rows: {
      unfreeze: { who: 'owner' },
      restart: { who: 'owner', inputs: { all: true } },
      release: { who: 'owner' },
      confirm: { who: 'person', inputs: { team: 'a', prs: ['4'], actions: 'deploy', until: '1h' } },
    },
  },
  {
    name: 'a team loop after a deploy',
    kind: 'loop',
    async set() {
      const { github, a } = await aGithubTrain({ decision: 'Owner: merge and deploy PRs 4 and 5' });
      await a.loop('merge', 't', '--yes');
      await a.loop('deploy', '--yes');
      return loopScene(github, a);
    },
    rows: {
      deploy: { inputs: { again: true } },
      incident: { as: 'a', inputs: { text: 'Rolled back' } },
    },
  },
  {
    name: 'an agent at a request',
    kind: 'agents',
    needsTmux: true,
    set: () => agentScene('claude-command'),
    rows: {
      allow: { who: 'person', target: firstItem },
      deny: { who: 'person', target: firstItem },
      answer: { who: 'person', target: firstItem, inputs: { answer: ['1'] } },
    },
  },
  {
    name: 'an idle agent',
    kind: 'agents',
    needsTmux: true,
    set: () => agentScene('claude-reply'),
    rows: {
      send: { who: 'person', target: firstAgent, inputs: { text: 'Go on' } },
      'send-review': { who: 'person', target: firstAgent, inputs: { comment: ['a.js:1: Rename this'] } },
      'send-command': { who: 'person', target: firstAgent, inputs: { command: '/compact' } },
      'agent-link': { inputs: { name: 'backend', pane: '%1' } },
    },
  },
  {
    name: 'agents that swarmtop has started',
    kind: 'agents',
    needsTmux: true,
    async set() {
      const shop = withStartableAgent(aRepository({ 'cart.js': 'one\n' }));
      await shop.startIn('idle', { 'new.js': 'new\n' });
      const folders = [await shop.startIn('busy'), await shop.startIn('crashed')];
      for (const folder of folders) shop.show(folder, 'claude-working');
      for (const name of ['busy', 'crashed']) await shop.becomes(name, 'working');
      process.kill(shop.starts().at(-1).pid, 'SIGKILL');
      await shop.becomes('crashed', 'gone');
      const sent = () => [
        shop.tmux('list-panes', '-a', '-F', '#{pane_id}'),
        shop.git('branch', '-v'),
        shop.keysIn(folders[0]),
      ];
      return { scratch: shop, sent };
    },
    rows: {
      start: { who: 'person', inputs: { worktree: true } },
      interrupt: { who: 'person', target: 'busy' },
      stop: { who: 'person', target: 'busy' },
      resume: { who: 'person', target: 'crashed' },
      'resume-all': { who: 'person' },
      land: { who: 'person', target: 'idle', inputs: { tree: 'seen' } },
      resolve: { who: 'person', target: 'idle' },
    },
  },
];
