import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { newTask } from '../../src/model/records.ts';
import { AgentsPane } from '../../src/ui/components/AgentsPane.tsx';
import { ChatPane } from '../../src/ui/components/ChatPane.tsx';
import { TerminalSizeContext } from '../../src/ui/components/contexts.ts';
import { Header } from '../../src/ui/components/Header.tsx';
import { InboxPane } from '../../src/ui/components/InboxPane.tsx';
import { MessagesPane } from '../../src/ui/components/MessagesPane.tsx';
import { TaskBoard } from '../../src/ui/components/TaskBoard.tsx';
import { TaskTable } from '../../src/ui/components/TaskTable.tsx';
import { listsOf } from '../../src/ui/state/lists.ts';
import { COLUMNS } from '../../src/ui/state/state.ts';
import { lockOf } from '../support/chat-files.ts';
import { mediatorFiles, shopFiles } from '../support/mediator-files.ts';
import { pondFiles } from '../support/pond-files.ts';
import { aScratch } from '../support/scratch.ts';
import { swarmFiles } from '../support/swarm-files.ts';
import { inkLines } from './in-process.tsx';

async function aSnapshot(files = { ...swarmFiles(), ...pondFiles({ under: 'search/' }), [lockOf('nova')]: '' }) {
  const scratch = aScratch(files);
  if (scratch.has(lockOf('nova'))) scratch.age(lockOf('nova'), 125);
  return (await scratch.open()).snapshot;
}

const view = (items, rows = 6, index = 0, top = 0) => ({ items, index, top, rows });
const common = ({ origins }, width) => ({
  width,
  height: 8,
  focused: true,
  marks: new Set(),
  origins,
  empty: 'Empty.',
  now: Date.now(),
});

const PANES = {
  inbox: (lists, width) => (
    <InboxPane
      {...common(lists, width)}
      list={view(lists.inbox)}
      groups={lists.groups}
      newItems={new Set()}
      agentsByRef={lists.agentsByRef}
    />
  ),
  table: (lists, width) => <TaskTable {...common(lists, width)} list={view(lists.tasks)} />,
  board: (lists, width) => (
    <TaskBoard
      {...common(lists, width)}
      list={view(lists.tasks)}
      columns={Object.fromEntries(COLUMNS.map((id) => [id, view(lists[id], 5)]))}
      current="Open"
    />
  ),
  agents: (lists, width) => <AgentsPane {...common(lists, width)} crashed={lists.crashed} list={view(lists.agents)} />,
  messages: (lists, width) => <MessagesPane {...common(lists, width)} list={view(lists.messages)} capacity={7} />,
  chat: (lists, width) => <ChatPane {...common(lists, width)} list={view(lists.chat)} />,
};

const drawn = async (pane, width = 90, files = undefined) =>
  inkLines(PANES[pane](listsOf(await aSnapshot(files), ''), width));

describe.each(Object.keys(PANES))('the %s pane', (pane) => {
  test('fills its frame exactly, at any width', async () => {
    const lists = listsOf(await aSnapshot(), '');
    for (const width of [30, 41, 66, 99]) {
      const lines = inkLines(PANES[pane](lists, width));
      expect(lines.map((line) => stringWidth(line))).toEqual(new Array(8).fill(width));
      expect(lines.map((line) => line.at(-1)).join('')).toBe('╮││││││╯');
    }
  });

  test('says so when it is empty', async () => expect((await drawn(pane, 40, {}))[1]).toMatch(/^│ Empty\. +│$/));
});

test('the inbox ranks decisions above suspicions, and says what each blocks', async () => {
  const lines = await drawn('inbox');
  expect(lines[0]).toContain('[1 Inbox 4]');
  expect(lines[1]).toMatch(/>! failed +shop +Build the payment API +blocks 2 +backend/);
  expect(lines[4]).toMatch(/~ lock .*nova +2h/);
});

test('at 80 columns the table has the whole of a long title, with its state and agent', async () => {
  const title = 'Move the checkout totals into the pricing service';
  const lines = await drawn('table', 80, mediatorFiles({ '07-totals': { title, status: 'failed' } }));
  expect(lines[1]).toMatch(new RegExp(`>✗ failed +07 ${title} +backend`));
});

test('the board has a column for each state, with a glyph for each task', async () => {
  const lines = await drawn('board', 99, shopFiles());
  expect(lines[1]).toMatch(/Open 1 +Active 1 +Blocked 3 +Done 1/);
  expect(lines[2]).toMatch(/>○ .*● .*购物车页面.*✗ .*✓ /);
});

test('an agent shows its state, its project and its task', async () =>
  expect((await drawn('agents')).join('\n')).toMatch(/✗ failed +shop +backend +Build the payment API/));

test('the BBS counts its messages against the limit', async () => {
  const lines = await drawn('messages');
  expect(lines[0]).toContain('BBS 2 of 7 messages');
  expect(lines[2]).toContain('product → user question Do refunds need approval?');
});

test('the chat shows the turn, the age of a lock, and the latest entry first', async () => {
  const lines = await drawn('chat');
  expect(lines[1]).toContain('turn nova → atlas → iris');
  expect(lines[2]).toContain('lock nova 2h stale');
  expect(lines[3]).toMatch(/iris \d\d:\d\d Report from iris\./);
});

test('of 1,000 tasks, only the titles that show are read', async () => {
  const read = new Set();
  const tasks = Array.from({ length: 1000 }, (_, at) => {
    const task = newTask('pond', { id: `t${at}`, title: '', status: 'open' });
    return Object.defineProperty(task, 'title', { get: () => read.add(at) && `Job ${at}` });
  });

  const lines = inkLines(
    <TaskTable {...common(listsOf(await aSnapshot({}), ''), 90)} list={view(tasks, 6, 502, 500)} />,
  );

  expect(lines[3]).toMatch(/>○ open +Job 502/);
  expect([...read]).toEqual([500, 501, 502, 503, 504, 505]);
});

test('rows of a stale source say so', async () => {
  const snapshot = await aSnapshot();
  const sources = snapshot.sources.map((source) =>
    source.kind === 'pond' ? { ...source, stale: { since: null } } : source,
  );
  const text = inkLines(PANES.agents(listsOf({ ...snapshot, sources }, ''), 70)).join('\n');
  expect(text).toMatch(/stale . working +\w+ +coder/i);
  expect(text).not.toMatch(/stale.*backend/);
});

describe('the header', () => {
  const header = (snapshot, width, project = null) =>
    inkLines(
      <TerminalSizeContext value={{ width, height: 24 }}>
        <Header
          {...{ snapshot, now: Date.now(), filter: '', running: null, unseen: 0, banner: '', problemsKey: '!' }}
          projects={listsOf(snapshot, '').origins.projects}
          project={project}
        />
      </TerminalSizeContext>,
    )[0];

  test('keeps what needs the owner when little else fits, and is never calm beside an unreadable file', async () => {
    expect(header(await aSnapshot(shopFiles()), 100)).toMatch(
      /swarmtop +shop +observer +! 1 needs you +1 working +3 idle +1\/6 done/,
    );
    expect(header(await aSnapshot(shopFiles()), 20).trim()).toBe('! 1 needs you');
    expect(header(await aSnapshot({ ...pondFiles(), 'team/default_tasks.json': '{' }), 100)).toMatch(
      /inbox empty .*1 problem/,
    );
  });

  test('counts only the project that the panes are narrowed to, and says what waits in the others', async () => {
    const under = (folder, tasks) => Object.entries(mediatorFiles(tasks)).map(([path, text]) => [folder + path, text]);
    const files = [
      ...under('blog/', { a: { status: 'failed' }, b: { status: 'done' } }),
      ...under('docs/', { a: { status: 'in_progress' } }),
      ...under('site/', { a: { status: 'failed' }, b: { status: 'failed' }, c: { status: 'skipped' } }),
    ];
    const snapshot = await aSnapshot(Object.fromEntries(files));

    expect(header(snapshot, 140)).toMatch(/! 3 need you {2}1 working .*1\/6 done {2}1 skipped/);
    expect(header(snapshot, 140, 'blog')).toMatch(/! 1 needs you, 2 elsewhere {2}\d idle {2}1\/2 done {2}█/);
    expect(header(snapshot, 140, 'docs')).toMatch(/ {2}! 3 elsewhere {2}1 working .*0\/1 done/);
  });

  test('does not count a skipped task as done', async () => {
    const files = mediatorFiles({ a: { status: 'done' }, b: { status: 'skipped' }, c: { status: 'skipped' }, d: {} });
    expect(header(await aSnapshot(files), 100)).toContain('1/4 done  2 skipped');
  });

  test('counts the grants that do not fit, and says how each link is', async () => {
    const snapshot = await aSnapshot(shopFiles());
    const [local] = snapshot.sources;
    const grants = ['A', 'B'].map((team) => ({ text: `Team ${team} may merge #23 until 15:35Z`, tone: 'good' }));
    const remote = (host, stale) => ({ ...local, id: `mediator@${host}`, host, stale });

    expect(header({ ...snapshot, sources: [{ ...local, badges: grants }] }, 80)).toMatch(
      /Team A may merge #23 until 15:35Z +! 1 more/,
    );
    const sources = [local, remote('gpu', null), remote('box', { since: null })];
    expect(header({ ...snapshot, sources }, 99)).toMatch(/shop +observer +gpu ✓ +box ✗ +!/);
  });
});
