import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { newTask } from '../../src/model/records.ts';
import { AgentsPane } from '../../src/ui/panes/AgentsPane.tsx';
import { BoardPane } from '../../src/ui/panes/BoardPane.tsx';
import { ChatPane } from '../../src/ui/panes/ChatPane.tsx';
import { Header } from '../../src/ui/panes/Header.tsx';
import { InboxPane } from '../../src/ui/panes/InboxPane.tsx';
import { MessagesPane } from '../../src/ui/panes/MessagesPane.tsx';
import { boardShape } from '../../src/ui/state/layout.ts';
import { listsOf } from '../../src/ui/state/lists.ts';
import { COLUMNS } from '../../src/ui/state/state.ts';
import { lockOf } from '../support/chat-files.ts';
import { shopFiles } from '../support/mediator-files.ts';
import { pondFiles } from '../support/pond-files.ts';
import { aScratch } from '../support/scratch.ts';
import { swarmFiles } from '../support/swarm-files.ts';

function linesOf(element) {
  const { lastFrame, unmount } = render(element);
  const lines = stripVTControlCharacters(lastFrame()).split('\n');
  unmount();
  return lines;
}

async function aSnapshot(files = { ...swarmFiles(), ...pondFiles({ under: 'search/' }), [lockOf('nova')]: '' }) {
  const scratch = aScratch(files);
  if (scratch.has(lockOf('nova'))) scratch.age(lockOf('nova'), 125);
  return (await scratch.open()).snapshot;
}

const view = (items, rows = 6, index = 0, top = 0) => ({ items, index, top, rows });
const frame = (width) => ({
  width,
  height: 8,
  focused: true,
  marks: new Set(),
  stale: new Set(),
  empty: 'Empty.',
  now: Date.now(),
});

function board(lists, width, views = {}) {
  const shape = boardShape({ width, height: 8 }, lists, 'Open');
  const columns = Object.fromEntries(COLUMNS.map((id) => [id, views[id] ?? view(lists[id], shape.rows)]));
  return <BoardPane {...frame(width)} {...columns} shape={shape} column="Open" />;
}

const PANES = {
  inbox: (lists, width) => <InboxPane {...frame(width)} list={view(lists.inbox)} explain={false} />,
  tasks: board,
  agents: (lists, width) => <AgentsPane {...frame(width)} list={view(lists.agents)} />,
  messages: (lists, width) => <MessagesPane {...frame(width)} list={view(lists.messages)} capacity={7} />,
  chat: (lists, width) => <ChatPane {...frame(width)} list={view(lists.chat)} />,
};

const drawn = async (pane, width = 90) => linesOf(PANES[pane](listsOf(await aSnapshot(), ''), width));

describe.each(Object.keys(PANES))('the %s pane', (pane) => {
  test('fills its frame exactly, at any width', async () => {
    const lists = listsOf(await aSnapshot(), '');
    for (const width of [20, 27, 41, 66, 99]) {
      expect(linesOf(PANES[pane](lists, width)).map((line) => stringWidth(line))).toEqual(new Array(8).fill(width));
    }
  });

  test('says so when it is empty', async () =>
    expect(linesOf(PANES[pane](listsOf(await aSnapshot({}), ''), 40))[1]).toMatch(/^│ Empty\. +│$/));
});

test('the inbox ranks decisions above suspicions, and says what each holds up', async () => {
  const lines = await drawn('inbox');
  expect(lines[0]).toContain('[1 Inbox 4]');
  expect(lines[1]).toMatch(/>! failed +Build the payment API +holds 2 +backend/);
  expect(lines[4]).toMatch(/~ lock .*nova +2h/);
});

test('the board has a column for each state, with a glyph for each task', async () => {
  const lines = await drawn('tasks');
  expect(lines[1]).toMatch(/Open 2 +Active 2 +Stuck 4 +Done 2/);
  expect(lines[2]).toMatch(/>○ .*● .*购物车页面.*✗ .*✓ /);
});

test('an agent shows its state and its task', async () =>
  expect((await drawn('agents')).join('\n')).toMatch(/✗ backend +failed +Build the payment API/));

test('the BBS counts its messages against the limit', async () => {
  const lines = await drawn('messages');
  expect(lines[0]).toContain('BBS 2/7');
  expect(lines[2]).toContain('product → user question Do refunds need approval?');
});

test('the chat shows the turn, the age of a lock, and the latest entry first', async () => {
  const lines = await drawn('chat');
  expect(lines[1]).toContain('turn nova → atlas → iris');
  expect(lines[2]).toContain('lock nova 2h stale');
  expect(lines[3]).toMatch(/iris \d\d:\d\d Report from iris\./);
});

test('of 1,000 tasks, only those that show are looked at', async () => {
  const read = new Set();
  const tasks = Array.from({ length: 1000 }, (_, at) => {
    const task = newTask('pond', { id: `t${at}`, title: '', status: 'open' });
    return Object.defineProperty(task, 'title', { get: () => read.add(at) && `Job ${at}` });
  });

  const lines = linesOf(
    board({ Open: tasks, Active: [], Stuck: [], Done: [] }, 90, { Open: view(tasks, 5, 502, 500) }),
  );

  expect(lines[4]).toContain('>○ Job 502');
  expect([...read]).toEqual([500, 501, 502, 503, 504]);
});

test('the header keeps what needs the owner when little else fits, and is never calm beside an unreadable file', async () => {
  const header = (snapshot, width) =>
    linesOf(<Header {...{ snapshot, width }} now={Date.now()} filter="" running={null} unseen={0} manner="" />)[0];
  expect(header(await aSnapshot(shopFiles()), 100)).toMatch(
    /swarmtop +shop +observer +! 1 needs you +1 active +1\/6 done/,
  );
  expect(header(await aSnapshot(shopFiles()), 20).trim()).toBe('! 1 needs you');
  expect(header(await aSnapshot({ ...pondFiles(), 'team/default_tasks.json': '{' }), 100)).toMatch(
    /inbox empty +1 problem/,
  );
});

test('the header counts the grants that do not fit, and says how each link is', async () => {
  const snapshot = await aSnapshot(shopFiles());
  const [local] = snapshot.sources;
  const grants = ['A', 'B'].map((team) => ({ text: `Team ${team} may merge #23 until 15:35Z`, tone: 'good' }));
  const header = (sources, width) =>
    linesOf(<Header snapshot={{ ...snapshot, sources }} width={width} now={0} filter="" manner="" moreKey="!" />)[0];
  const remote = (host, stale) => ({ ...local, id: `mediator@${host}`, host, stale });

  expect(header([{ ...local, badges: grants }], 80)).toMatch(/Team A may merge #23 until 15:35Z +! 1 more/);
  expect(header([local, remote('gpu', null), remote('box', { since: null })], 99)).toMatch(
    /shop +observer +gpu ✓ +box ✗ +!/,
  );
});

test('rows of a stale source say so, and agents of one name say whose they are', async () => {
  const { agents } = listsOf(await aSnapshot(), '');
  const text = linesOf(
    <AgentsPane {...frame(70)} height={20} stale={new Set(['pond'])} list={view(agents, 18)} />,
  ).join('\n');

  expect(text).toMatch(/stale . Coder/i);
  expect(text).toMatch(/│.. tester +\w+ +mediator/);
});
