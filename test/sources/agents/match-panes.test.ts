/** The rules that match a team's agents to panes. test/terminal has the same against real tmux. */
import { expect, test } from 'vitest';
import { newAgent } from '../../../src/model/records.ts';
import { matchPanes } from '../../../src/sources/agents/finding/match-panes.ts';

const aPane = (id, fields) => ({
  id,
  title: '',
  folder: '/',
  command: 'node',
  tag: '',
  serverStartedAt: 0,
  processes: [],
  ...fields,
});

/** `/shop` and `/blog` each have a source of the same kind. */
const PROJECTS = {
  rootOf: () => '/shop',
  sourcesAround: (folder) =>
    ['/shop', '/blog'].filter((path) => folder.startsWith(path)).map((path) => ({ kind: 's', path })),
};

function matched(agents, panes) {
  const view = { source: { id: 's', kind: 's', path: '/shop' }, agents: agents.map((agent) => newAgent('s', agent)) };
  return Object.fromEntries([...matchPanes([view], panes, PROJECTS)].map(([ref, { pane }]) => [ref, pane.id]));
}

test.each([
  ['the option beats a title', [{ id: 'a' }], [{ title: 'a' }, { tag: 'a' }], { 's:a': '%1' }],
  ["another source's option is not ours", [{ id: 'a' }], [{ tag: 'other:a', title: 'a' }], {}],
  [
    'of two titles, the one in the project',
    [{ id: 'a' }],
    [{ title: 'a' }, { title: 'a', folder: '/shop/src' }],
    { 's:a': '%1' },
  ],
  ['two titles and no way to tell', [{ id: 'a' }], [{ title: 'a' }, { title: 'a' }], {}],
  ['a recorded id in the right folder', [{ id: 'a', pane: '%0', folder: '/w' }], [{ folder: '/w' }], { 's:a': '%0' }],
  ['a recorded id elsewhere', [{ id: 'a', pane: '%0', folder: '/w' }], [{ folder: '/x' }], {}],
  [
    'an id recorded before this server started',
    [{ id: 'a', pane: '%0', folder: '/w', lastSeen: '2026-01-01T00:00:00Z' }],
    [{ folder: '/w', serverStartedAt: Date.parse('2026-01-02') }],
    {},
  ],
  [
    'a program in its folder, not the shell',
    [{ id: 'a', folder: '/w' }],
    [{ folder: '/w', command: 'zsh' }, { folder: '/w' }],
    { 's:a': '%1' },
  ],
  [
    'two agents in one folder',
    [
      { id: 'a', folder: '/w' },
      { id: 'b', folder: '/w' },
    ],
    [{ folder: '/w' }],
    {},
  ],
  [
    'a process id beats a title',
    [{ id: 'a', pid: 7 }],
    [{ title: 'a' }, { processes: [{ pid: 7, isForeground: true }] }],
    { 's:a': '%1' },
  ],
  [
    'a process that was sent to the background',
    [{ id: 'a', pid: 7 }],
    [{ processes: [{ pid: 7, isForeground: false }] }],
    {},
  ],
  [
    'one recorded id on two servers',
    [{ id: 'a', pane: '%0', folder: '/w' }],
    [{ folder: '/w' }, { id: '%0', folder: '/w' }],
    {},
  ],
  [
    "the same name in another team's project",
    [{ id: 'a' }],
    [
      { tag: 'a', folder: '/blog' },
      { tag: 's:a', folder: '/blog' },
      { title: 'a', folder: '/blog' },
    ],
    {},
  ],
  ['another swarmtop', [{ id: 'a', folder: '/w' }], [{ folder: '/w', command: 'swarmtop' }], {}],
])('matching: %s', (_, agents, panes, expected) => {
  expect(
    matched(
      agents,
      panes.map((fields, index) => aPane(`%${index}`, fields)),
    ),
  ).toEqual(expected);
});
