import { expect, onTestFinished, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/model/settings.ts';
import { startAutoHeal } from '../../../src/sources/chat/repair/auto-heal.ts';
import { watchSwarm } from '../../../src/swarm/read/watch-swarm.ts';
import { chatFiles, journalOf, LOG } from '../../support/chat-files.ts';
import { anOpenClaw } from '../../support/openclaw-stand-in.ts';
import { aScratch, eventually } from '../../support/scratch.ts';

const agents = ['nova', 'atlas', 'iris'];
const AUTO = { chat: { autoHeal: true, journal: null } };
const later = (minutes) => ({ now: () => Date.now() + minutes * 60_000 });
const kindsIn = async (scratch, options) => (await scratch.open(options)).snapshot.inbox.map(({ kind }) => kind);

function aSilentChat(state = {}, members = { nova: 90, atlas: 20, iris: 10 }) {
  const scratch = aScratch(chatFiles(members));
  return { scratch, openclaw: anOpenClaw(scratch, { agents, ...state }) };
}

test('a member that is down is noted and woken; if it then writes nothing, the owner is told', async () => {
  const { scratch, openclaw } = aSilentChat();
  expect(await scratch.json('chat', 'heal')).toMatchObject({ healed: [{ agent: 'nova', state: 'woken' }] });
  expect(scratch.read(journalOf('nova'))).toMatch(/^### \d{4}-.*\n\n.*nova is down/);
  expect(openclaw.notices()).toMatchObject([{ agent: 'nova' }]);
  expect(await kindsIn(scratch)).toEqual(['silent']);
  expect(await kindsIn(scratch, later(31))).toEqual(['down']);
  await scratch.act('say', null, { text: 'Back' }, { as: 'nova' });
  expect(await kindsIn(scratch, later(31))).toEqual([]);
});

test('a member that cannot be woken is in the inbox at once, until it passes by itself', async () => {
  const { scratch } = aSilentChat({ gateway: 'down' });
  await scratch.act('heal', null, { name: 'NOVA' }, { as: 'iris' });
  const { inbox } = (await scratch.open()).snapshot;
  expect(inbox).toMatchObject([
    { tier: 2, kind: 'down', subject: 'nova', why: expect.stringContaining('not reachable') },
  ]);
  await scratch.act('pass', null, {}, { as: 'nova' });
  expect(await kindsIn(scratch)).toEqual([]);
});

test('a member with an active session is not woken, and nothing is written', async () => {
  const { scratch, openclaw } = aSilentChat({ sessions: [{ agentId: 'nova', updatedAt: Date.now() }] });
  const before = scratch.tree();
  expect((await scratch.act('heal')).data.healed).toMatchObject([{ state: 'up' }]);
  expect([openclaw.notices(), scratch.tree()]).toEqual([[], before]);
});

test('a dry run calls nothing; without OpenClaw a heal fails and a turn still works', async () => {
  const { scratch, openclaw } = aSilentChat({}, { nova: 10, iris: 90 });
  await scratch.json('chat', 'heal', '--dry-run');
  expect(openclaw.calls()).toEqual([]);
  const settings = { openclaw: { ...DEFAULT_SETTINGS.openclaw, command: scratch.path('no-openclaw') } };
  await expect(scratch.act('heal', null, {}, { settings })).rejects.toThrow('not installed');
  const said = await scratch.act('say', null, { text: 'Hi' }, { as: 'nova', settings });
  expect(said).toMatchObject({ data: { written: 'chat' }, warnings: [expect.stringContaining('iris is silent')] });
});

test('a turn heals a silent previous speaker, and calls nothing for one that is not', async () => {
  const { scratch, openclaw } = aSilentChat({}, { nova: 20, atlas: 10, iris: 90 });
  await scratch.act('say', null, { text: 'One' }, { as: 'nova' });
  await scratch.act('say', null, { text: 'Two' }, { as: 'atlas' });
  expect(openclaw.notices()).toMatchObject([{ agent: 'iris' }]);
  expect(openclaw.calls()).toHaveLength(2);
});

test('an OpenClaw that hangs does not hold up the write', async () => {
  const { scratch, openclaw } = aSilentChat({ gateway: 'hung' }, { nova: 20, iris: 90 });
  const speaker = scratch.start(['chat', 'say', 'Prompt', '--as', 'nova', '--json']);
  await eventually(openclaw.calls).toHaveLength(1);
  expect(scratch.read(LOG)).toContain('Prompt');
  speaker.child.kill('SIGTERM');
  expect(await speaker.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/"written": ?"chat"/) });
});

test('the dashboard heals by itself, and any number of healers pay for one wake', async () => {
  const { scratch, openclaw } = aSilentChat();
  onTestFinished(watchSwarm(await scratch.open({ settings: AUTO }), () => {}));
  await eventually(openclaw.notices).toHaveLength(1);
  await Promise.all([1, 2].map(() => scratch.act('heal', null, { name: 'nova', once: true }, later(600))));
  expect(openclaw.notices()).toHaveLength(1);
});

test.each([
  ['never by default', {}, false, 0],
  ['never when read-only', AUTO, true, 0],
  ['once a cycle while the heal fails', AUTO, false, 2],
])('healing by itself is tried %s', async (_, settings, readOnly, tries) => {
  const swarm = await aScratch(chatFiles({ nova: 90, iris: 10 })).open({ settings });
  const perform = vi.fn(() => Promise.reject(new Error('no openclaw')));
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const stop = startAutoHeal(
    { view: () => swarm.views[0], perform },
    { ...swarm.context, now: () => Date.now(), readOnly },
  );
  await vi.advanceTimersByTimeAsync(45 * 60_000);
  stop();
  expect(perform).toHaveBeenCalledTimes(tries);
});
