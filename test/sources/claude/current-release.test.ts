/** Teams and tasks as Claude Code 2.1 writes them: with a lead's process, and inboxes that are emptied. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { claudeFiles, claudeLetter, claudeProcess, claudeTask } from '../../support/claude-files.ts';
import { aScratch } from '../../support/scratch.ts';

const TEAM = 'session-0a1b2c3d';
const SESSION = '7c9e6679-7425-40de-944b-e07fc1f90ae7';
const LEAD_INBOX = `teams/${TEAM}/inboxes/team-lead.json`;
const members = {
  'team-lead': { tmuxPaneId: 'leader' },
  writer: { tmuxPaneId: '%4', isActive: true },
  tester: { tmuxPaneId: '%5', isActive: false },
};
const teamFiles = (options) => claudeFiles({ team: TEAM, members, leadProcess: claudeProcess(), ...options });
const sessionFile = (record) => ({ [`sessions/${record.pid}.json`]: JSON.stringify(record) });
const states = ({ agents }) => Object.fromEntries(agents.map(({ name, state }) => [name, state]));

/** Gives a function that reads the same source again, as an open dashboard does. */
async function watch(scratch, options) {
  const source = (await scratch.open(options)).sources.find(({ view }) => view.source.kind === 'claude');
  return () => source?.freshView();
}

function aProcess() {
  const child = spawn('sleep', ['600']);
  onTestFinished(() => child.kill());
  return { record: claudeProcess(child.pid), end: () => child.kill('SIGKILL') && once(child, 'exit') };
}

test("members are working or idle as the config says, and the lead as its session's record says", async () => {
  const record = { ...claudeProcess(), sessionId: SESSION, status: 'busy', tmux: 'work:@1.%2' };
  const read = await watch(aScratch({ ...teamFiles(), ...sessionFile(record) }));
  expect(read().agents).toMatchObject([
    { name: 'team-lead', state: 'active', pid: process.pid, pane: '%2', program: 'claude' },
    { name: 'writer', state: 'active', pid: null, pane: '%4' },
    { name: 'tester', state: 'idle', pane: '%5' },
  ]);
});

test("a teammate inside its lead's process has an unknown state until it is seen to report idle", async () => {
  const scratch = aScratch(teamFiles({ members: { writer: {} } }));
  const read = await watch(scratch);
  expect(read().agents[1]).toMatchObject({ nativeState: 'unknown', activity: "unknown, see its lead's pane" });
  scratch.write(LEAD_INBOX, JSON.stringify([claudeLetter('writer', { type: 'idle_notification' })]));
  expect(read().agents[1]).toMatchObject({ state: 'idle', nativeState: null, activity: null });
});

test('a team whose lead was killed is gone, and asks for nothing but its unfinished work', async () => {
  const lead = aProcess();
  const asked = claudeLetter('writer', { type: 'permission_request', tool_name: 'Bash' }, { read: false });
  const tasks = [claudeTask('1', { status: 'in_progress', owner: 'writer' })];
  const scratch = aScratch(teamFiles({ leadProcess: lead.record, inboxes: { 'team-lead': [asked] }, tasks }));
  const read = await watch(scratch);
  expect(read().inbox).toMatchObject([{ kind: 'permission' }]);

  await lead.end();

  expect(read().agents).toMatchObject(Array(3).fill({ state: 'gone', pane: null, pid: null }));
  expect(read().inbox).toMatchObject([{ tier: 2, why: `The lead of team ${TEAM} ended without finishing it.` }]);
  expect(await scratch.json('teams')).toMatchObject([{ name: TEAM, live: false }]);
});

test.runIf(process.platform === 'linux')("a later process with the lead's id is not the lead", async () => {
  const read = await watch(aScratch(teamFiles({ leadProcess: { pid: process.pid, procStart: '1' } })));
  expect(states(read())).toEqual({ 'team-lead': 'gone', writer: 'gone', tester: 'gone' });
});

test('a lead on another machine cannot be checked, so its team is read from its files', async () => {
  const leadProcess = { pid: process.pid, procStart: '1', pidSpace: 'elsewhere.test#pid:[1]' };
  const { agents } = (await watch(aScratch(teamFiles({ leadProcess }))))();
  expect(agents).toMatchObject([{ state: 'idle', pid: null }, { state: 'active' }, { state: 'idle' }]);
});

test('a team whose lead runs is shown however old its files are', async () => {
  const read = await watch(aScratch(teamFiles()).age(`teams/${TEAM}/config.json`, 72 * 60));
  expect(read().agents).toHaveLength(3);
});

test('a failure stays in view after its message is delivered, until the teammate works again', async () => {
  const failed = { type: 'idle_notification', idleReason: 'failed', failureReason: 'API Error: 400' };
  const scratch = aScratch(teamFiles());
  const read = await watch(scratch);
  scratch.write(LEAD_INBOX, JSON.stringify([claudeLetter('tester', failed, { read: false, msg_id: 'm1' })]));
  const { inbox } = read();
  expect(inbox).toMatchObject([{ kind: 'failed', agent: `tester@${TEAM}` }]);

  scratch.write(LEAD_INBOX, '[]');
  expect(read().inbox).toEqual(inbox);

  for (const isActive of [true, false]) {
    const [[path, config]] = Object.entries(teamFiles({ members: { ...members, tester: { isActive } } }));
    scratch.write(path, config);
    expect(read().inbox).toEqual([]);
  }
});

test('a request that the lead is about to take is left to its prompt, and one that it leaves is an item', async () => {
  let now = Date.now() - 1000;
  const scratch = aScratch(teamFiles());
  const read = await watch(scratch, { now: () => now });
  const request = { type: 'permission_request', tool_name: 'Bash', input: { command: 'ls' } };
  const mail = claudeLetter('writer', request, { read: false, minutes: 0, msg_id: 'm1' });
  scratch.write(LEAD_INBOX, JSON.stringify([mail]));
  now = Date.parse(mail.timestamp) + 500;
  expect(read().inbox).toEqual([]);
  now += 5000;
  expect(read().inbox).toMatchObject([{ title: 'writer: Run ls' }]);
  scratch.write(LEAD_INBOX, '[]');
  expect(read().inbox).toEqual([]);
});

test("a lone agent's tasks show, with no team, for as long as it runs", async () => {
  const agent = aProcess();
  const scratch = aScratch({
    ...sessionFile({ ...agent.record, sessionId: SESSION, name: 'shop-1', status: 'busy', cwd: '/srv/shop' }),
    [`tasks/${SESSION}/1.json`]: JSON.stringify(claudeTask('1', { status: 'in_progress' })),
    [`tasks/${SESSION}/2.json`]: JSON.stringify(claudeTask('2', { blockedBy: ['1'] })),
    'tasks/11111111-0000-4000-8000-000000000000/1.json': JSON.stringify(claudeTask('1')),
  });
  const read = await watch(scratch);
  const id = 'shop-1@7c9e6679';
  expect(read()).toMatchObject({
    agents: [{ id, state: 'active', task: '7c9e6679/1', pid: agent.record.pid, folder: '/srv/shop' }],
    tasks: [
      { id: '7c9e6679/1', status: 'active', agent: id },
      { id: '7c9e6679/2', status: 'blocked', agent: id },
    ],
  });

  await agent.end();

  expect(read()).toMatchObject({ agents: [], tasks: [], problems: [] });
  expect((await watch(scratch))()).toBeUndefined();
});
