import type { Action, Input } from '../../model/action.ts';

type Details = Pick<Action, 'help' | 'example'> & Partial<Action>;

const action = (name: string, target: Action['target'], inputs: Input[], details: Details): Action => ({
  name,
  command: `loop ${name}`,
  label: name,
  kinds: ['loop'],
  target,
  inputs,
  ...details,
  example: `loop ${details.example}`,
});
const text = (name: string, help: string, more: Partial<Input> = {}): Input => ({ name, help, type: 'text', ...more });
const flag = (name: string, help: string): Input => ({ name, help, type: 'flag' });
const numbers = (name: string, help: string, more: Partial<Input>) => text(name, help, { type: 'list', ...more });

const ARGUMENT = { positional: true, required: true } as const;
const team = text('team', 'the acting team: a, b or its name (default: the one named by --as)');
const shown = text('shown', 'the evidence that was shown', { hidden: true });
const reason = text('reason', 'why, for the teams to read', { ask: true });

const TEAM_ACTIONS = [
  action('next', 'source', [team], {
    help: 'Say what a team should do next',
    example: 'next --team a',
    reads: true,
    who: 'agent',
  }),
  action('loop-claim', 'task', [team, text('plan', 'one or two concrete steps', { required: true })], {
    command: 'loop claim',
    label: 'claim',
    help: 'Claim a ready issue for a team; the earliest claim wins',
    example: 'claim 12 --team a --plan "Fix the rounding, add a test"',
    who: 'agent',
  }),
  action(
    'comment',
    'task',
    [
      text('text', 'what happened; for needs-owner, what was observed', ARGUMENT),
      text('status', 'the status in the header', {
        type: 'choice',
        required: true,
        choices: [
          'claimed',
          'review-approved',
          'tested-green',
          'blocked',
          'needs-owner',
          'mandate-recorded',
          'deployed',
        ],
      }),
      team,
      text('options', 'for needs-owner: the choices'),
      text('recommendation', 'for needs-owner: the choice that the team favours, and why'),
      text('deadline', 'for needs-owner: when the answer is needed'),
    ],
    {
      help: "Post a team's status comment, and set the label that goes with it",
      example: 'comment 12 --team a --status blocked "The sandbox key is missing"',
      who: 'agent',
    },
  ),
  action('unblock', 'task', [team], {
    help: 'Take the blocked label off, so that the team goes on where it stopped',
    example: 'unblock 12 --team a',
  }),
  action(
    'review',
    'task',
    [
      team,
      text('findings', 'what the reviewer found', { ask: true }),
      flag('changes', 'ask for changes in place of approving'),
      text('head', 'the commit that was reviewed; refused if the pull request has moved on'),
    ],
    { help: "Record a review of a pull request's current head", example: 'review 41 --team b --findings "None"' },
  ),
];

const RELEASE_ACTIONS = [
  action('gate', 'source', [flag('force', 'run it even if the tree has a certificate')], {
    help: 'Run the gate on the checked-out tree, once, and certify it',
    example: 'gate',
  }),
  action(
    'train',
    'source',
    [numbers('prs', 'the pull requests, in order', ARGUMENT), text('name', 'default: train-YYYYMMDD-N'), team],
    {
      key: 'B',
      label: 'build train',
      help: 'Merge reviewed pull requests in a temporary worktree and gate the result once',
      example: 'train 41 42 --team a',
      together: true,
    },
  ),
  action('merge', 'source', [text('train', "the train's name", { type: 'choice', ...ARGUMENT }), team, shown], {
    key: 'M',
    help: 'Merge a train that passed, under a decision or a live grant',
    example: 'merge train-20260501-1 --team a --yes',
    confirm: true,
  }),
  action(
    'deploy',
    'source',
    [
      team,
      text('exception', 'the owner only: why it may go out with no certificate'),
      flag('again', 'deploy a commit that already has a report'),
      text('commit', 'the commit that was shown', { hidden: true }),
      shown,
    ],
    {
      key: 'E',
      help: 'Deploy the protected branch and post one report',
      example: 'deploy --team a --yes',
      confirm: true,
    },
  ),
  action('incident', 'source', [text('text', 'what went wrong', ARGUMENT), team], {
    label: 'mark deploy failed',
    help: 'Mark the latest deploy as failed, for the scorecard',
    example: 'incident "Rolled back: checkout returned 500" --team a',
  }),
  action(
    'scorecard',
    'source',
    [
      text('days', 'the length of the window (default: 7)', { type: 'number' }),
      text('since', 'its first day, in UTC'),
      text('until', 'its last day, in UTC (default: now)'),
    ],
    {
      key: 'C',
      help: "Show the loop's figures beside the previous window's",
      example: 'scorecard --days 7',
      reads: true,
    },
  ),
];

const OWNER_ACTIONS = [
  action('promote', 'task', [text('team', 'route it to a, b or any', { type: 'choice', ask: true })], {
    key: 'P',
    help: 'Make a backlog issue ready',
    example: 'promote 12 --team any',
  }),
  action(
    'decide',
    'task',
    [
      text('text', 'your decision', { type: 'long', ...ARGUMENT }),
      text('asked', 'the question shown', { hidden: true }),
    ],
    {
      key: 'R',
      help: 'Post an Owner: decision and clear needs-owner',
      example: 'decide 12 "Round half up" --as owner',
    },
  ),
  action(
    'grant',
    'source',
    [
      text('team', 'the team that may act', { type: 'choice', required: true }),
      numbers('prs', 'the pull requests that it covers', { required: true }),
      text('actions', 'what it may do (default: merge)', { type: 'choice', ask: true }),
      text('until', 'the end: a time with its zone, or a span such as 4h', { required: true }),
      text('heads', 'the heads that were shown', { hidden: true }),
    ],
    {
      key: 'O',
      help: 'Let a team merge or deploy named pull requests until a set time',
      example: 'grant --team a --prs 41 42 --actions merge,deploy --until 4h --as owner',
      together: true,
    },
  ),
  action(
    'confirm',
    'source',
    [
      text('item', 'a pull request, or the inbox item (default: the only one)', { positional: true }),
      text('id', 'the inbox item that was shown', { hidden: true }),
      shown,
    ],
    {
      key: 'K',
      help: 'Confirm a suspended decision, or post an unclear approval in exact words',
      example: 'confirm 41 --yes --as owner',
      confirm: true,
    },
  ),
  action('revoke', 'source', [numbers('prs', 'the pull requests (default: all)', { positional: true, ask: true })], {
    help: 'Take back earlier grants and decisions to merge or deploy',
    example: 'revoke 41 --as owner',
  }),
  action('freeze', 'source', [reason], { key: 'F', help: 'Stop merges and deploys', example: 'freeze --as owner' }),
  action('unfreeze', 'source', [], { key: 'U', help: 'End the freeze', example: 'unfreeze --as owner' }),
  action('pause', 'source', [reason], {
    key: 'Z',
    help: 'Stop claims, trains, merges and deploys until you post a restart list',
    example: 'pause --as owner',
  }),
  action(
    'restart',
    'source',
    [
      numbers('items', 'the issues and pull requests that resume, or "all"', { positional: true, ask: true }),
      flag('all', 'end the pause for everything'),
    ],
    { help: 'Post the restart list of a pause', example: 'restart 12 41 --as owner', together: true },
  ),
  action('release', 'source', [], {
    label: 'release hold',
    help: 'Remove the hold of a train that died on another machine',
    example: 'release --yes',
    confirm: true,
  }),
].map((declared): Action => ({ ...declared, who: 'owner' }));

const SETUP = action(
  'setup',
  'folder',
  [
    text('repository', 'owner/name (default: from the git remote)'),
    text('forge', 'the kind of forge', { type: 'choice', choices: ['github', 'gitea', 'forgejo'] }),
    text('url', "the forge's address, unless it is github.com"),
    text('team-a', "the first team's name"),
    text('team-b', "the second team's name"),
    text('gate', 'the command that tests a tree'),
    text('deploy', 'the command that deploys'),
  ],
  {
    help: 'Create the config, the labels and the pinned coordination issue; safe to repeat',
    example: 'setup --repository acme/shop --gate "npm test"',
  },
);

export const LOOP_ACTIONS: readonly Action[] = [SETUP, ...TEAM_ACTIONS, ...OWNER_ACTIONS, ...RELEASE_ACTIONS];
