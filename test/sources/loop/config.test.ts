import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseRemote } from '../../../src/sources/loop/commands/setup.ts';
import { parseConfig } from '../../../src/sources/loop/formats/config-file.ts';
import { aScratch } from '../../support/scratch.ts';

const CLEAN = `teams:
  a: Red
  b: Blue
repository: acme/shop
default_team: b
wip_limit: 3
protected_branch: trunk
gate_command: "make check"
deploy_command: ""
certificate_dir: ".team-loop/passed"
risk_paths:
  - "db/**"
  - "src/{auth,pay}/**"
labels:
  ready: go
  backlog: later
  train: boarding
  freeze: ice
`;
const READ = {
  teams: { a: 'Red', b: 'Blue' },
  repository: 'acme/shop',
  defaultTeam: 'b',
  wipLimit: 3,
  branch: 'trunk',
  gateCommand: 'make check',
  deployCommand: '',
  certificateDir: '.team-loop/passed',
  riskPaths: ['db/**', 'src/{auth,pay}/**'],
  labels: { ready: 'go', backlog: 'later', train: 'boarding', freeze: 'ice' },
  owners: [],
  forge: { kind: 'github', url: 'https://github.com' },
};
const RISKS = /risk_paths:\n.*\n.*/;

test.each([
  ['as it is', CLEAN],
  ['CRLF and no final newline', CLEAN.trim().replaceAll('\n', '\r\n')],
  ['tabs as indent', CLEAN.replaceAll('  ', '\t')],
  ['comments, blank lines and a document mark', `# Ours\n---\n${CLEAN.replaceAll('\n', ' # note\n\n')}`],
  ['no-break spaces, in a code fence', `\`\`\`yaml\n${CLEAN.replaceAll(' ', '\u00a0')}\`\`\`\n`],
  ['keys spelt another way', CLEAN.replace('risk_paths', 'Risk-Paths')],
  ['JSON', JSON.stringify(parse(CLEAN))],
  ['a flow map', CLEAN.replace(/teams:\n.*\n.*/, 'teams: {a: Red, b: "Blue"}')],
  ['a flow list', CLEAN.replace(RISKS, 'risk_paths: [db/**,\n  "src/{auth,pay}/**"]')],
  ['a list with commas', CLEAN.replace(RISKS, 'risk_paths: db/**, src/{auth,pay}/**')],
  ['items with no indent', CLEAN.replaceAll('  - ', '- ')],
  ['a folded command', CLEAN.replace('"make check"', '>-\n  make\n  check')],
  ['a team by its name', CLEAN.replace('default_team: b', 'default_team: blue')],
  ['keys that are not ours', `${CLEAN}screen:\n  command: x\n`],
])('a config reads the same with %s', (_name, text) => {
  expect(parseConfig(text, {})).toEqual(READ);
});

test.each(['[ -f x ] && make', '{ make; } 2>&1', 'echo "a: b" | tee $1', '"./my gate.sh" --all', '! grep -r TODO src'])(
  'the unquoted command %s is read whole',
  (command) => {
    expect(parseConfig(`repository: a/b\ngate_command: ${command}\n`, {}).gateCommand).toBe(command);
  },
);

test('globs and logins need no quotes, and a block of text beside them is left as it is', () => {
  const text =
    'repository: a/b\nowners: @ada\nrisk_paths:\n- **/*.sql\n- *.env\ngate_command: |\n  echo: a: b\n  make\n';
  expect(parseConfig(text, {})).toMatchObject({
    owners: ['ada'],
    riskPaths: ['**/*.sql', '*.env'],
    gateCommand: 'echo: a: b\nmake',
  });
});

test('TEAM_LOOP_ variables override the file', () => {
  const env = {
    TEAM_LOOP_GATE_COMMAND: 'npm test',
    TEAM_LOOP_PROTECTED_BRANCH: 'main',
    TEAM_LOOP_CERTIFICATE_DIR: '/shared',
    TEAM_LOOP_TEAM_A: 'Green',
    TEAM_LOOP_OWNERS: '@olive, ada',
    TEAM_LOOP_FREEZE_LABEL: 'stop',
  };
  expect(parseConfig(CLEAN, env)).toMatchObject({
    gateCommand: 'npm test',
    branch: 'main',
    certificateDir: '/shared',
    teams: { a: 'Green' },
    owners: ['olive', 'ada'],
    labels: { freeze: 'stop' },
  });
  expect(() => parseConfig(CLEAN, { TEAM_LOOP_WIP_LIMIT: 'many' })).toThrow('TEAM_LOOP_WIP_LIMIT is "many"');
});

test.each([
  [CLEAN.replace('acme/shop', 'OWNER/REPOSITORY'), 4, 'it must name the repository'],
  [CLEAN.replace('acme/shop', '../shop'), 4, 'it must name the repository'],
  [CLEAN.replace('Blue', 'red'), 3, 'must differ'],
  [CLEAN.replace('Blue', 'Owner'), 3, 'not "owner"'],
  [CLEAN.replace('default_team: b', 'default_team: c'), 5, 'must be a, b'],
  [CLEAN.replace('3', '-1'), 6, 'whole number'],
  [CLEAN.replace('trunk', '--force'), 7, 'must name a branch'],
  [CLEAN.replace('"make check"', '"make'), 8, 'quot'],
  [`${CLEAN}wip_limit: 4\n`, 19, 'set twice'],
  [`${CLEAN}Risk-Paths: x\n`, 19, 'set twice'],
  [`${CLEAN}<<<<<<< HEAD\n`, 19, 'not "key: value"'],
  [`${CLEAN}forge:\n  kind: gitlab\n`, 20, 'github, gitea or forgejo'],
  [`${CLEAN}forge:\n  url: https://me:hunter2@git.example\n`, 20, /^forge.url must not hold a user name or password$/],
])('fault %# is named with its line', (text, line, cause) => {
  expect(() => parseConfig(text, {})).toThrow(cause);
  expect(() => parseConfig(text, {})).toThrow(expect.objectContaining({ line }));
});

const numbered = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('');

test.each([
  ['brackets', `gate: ${'['.repeat(10_000)}`, 19, 'nested more than 64 deep'],
  ['braces', `gate: ${'{a: '.repeat(10_000)}`, 19, 'nested more than 64 deep'],
  ['dashes', `gate:\n${'- '.repeat(10_000)}`, 20, 'nested more than 64 deep'],
  ['colons', 'a: '.repeat(10_000), 19, 'nested more than 64 deep'],
  ['indents', numbered(200, (n) => `${' '.repeat(n)}a:\n`), 82, 'nested more than 64 deep'],
  ['closing brackets', ']'.repeat(60_000), 19, 'not "key: value"'],
  ['aliases', `a: &a [x]\n${numbered(33, (n) => `k${n}: *a\n`)}`, 52, 'more than 32 times'],
  ['keys', numbered(9000, (n) => `k${n}: 1\n`), null, 'over 64 KB'],
])('too many %s are refused before they are parsed', (_name, rest, line, cause) => {
  expect(() => parseConfig(CLEAN + rest, {})).toThrow(cause);
  expect(() => parseConfig(CLEAN + rest, {})).toThrow(expect.objectContaining({ line }));
});

test('an anchor is followed, and any number of globs may look like aliases', () => {
  const text = `repository: a/b\ngate_command: &c make\ndeploy_command: *c\nrisk_paths:\n${numbered(99, (n) => `- *.x${n}\n`)}`;
  expect(parseConfig(text, {})).toMatchObject({ deployCommand: 'make', riskPaths: { length: 99, 98: '*.x98' } });
});

describe('in a folder', () => {
  test.each([
    ['10 KB of brackets', `gate: ${'['.repeat(10_000)}`],
    ['1 MB of quotation marks', '"'.repeat(1_000_000)],
  ])('a config that is %s is a problem, and the other sources show', async (_name, text) => {
    const board = '<message>\n- id: m-1\n  from: dev\n  to: user\n  type: question\n  summary: Ship?\n</message>\n';
    const scratch = aScratch({ '.team-loop.yml': text, 'docs/bbs/lite-team-bbs.md': board }).age('.team-loop.yml', 1);
    expect(await scratch.json('status')).toMatchObject({
      messages: [{ summary: 'Ship?' }],
      problems: [{ source: 'loop', severity: 'error' }],
    });
  });

  test('UTF-16 is read, and opening the folder runs no command from the config', async () => {
    const text = CLEAN.replace('make check', 'touch ran').replace('""', 'touch ran');
    const scratch = aScratch({ '.team-loop.yml': Buffer.from(`\ufeff${text}`, 'utf16le') });
    // With no token, no request is made.
    scratch.write(`${scratch.bin}/gh`, '#!/bin/sh\nexit 1\n', 0o755);
    expect((await scratch.json('status')).agents.map(({ name }) => name)).toEqual(['Red', 'Blue']);
    await scratch.run('doctor');
    expect(Object.keys(scratch.tree())).toEqual(['.team-loop.yml']);
  });

  test('a config that cannot be read is a problem, and nothing acts on it', async () => {
    const scratch = aScratch({ '.team-loop.yml': CLEAN.replace('3', 'three') }).age('.team-loop.yml', 1);
    expect((await scratch.open()).snapshot.problems).toMatchObject([{ line: 6, severity: 'error' }]);
    await expect(scratch.act('gate')).rejects.toThrow('.team-loop.yml:6');
  });
});

test.each([
  ['git@github.com:acme/shop.git', 'https://github.com'],
  ['https://me:secret@github.com/acme/shop/', 'https://github.com'],
  ['ssh://git@git.example:2222/acme/shop.git', 'https://git.example'],
  ['http://git.example:3000/gitea/acme/shop.git', 'http://git.example:3000/gitea'],
])('setup finds the forge and the repository in %s', (remote, url) => {
  expect(parseRemote(remote)).toMatchObject({ url, repository: 'acme/shop' });
});
