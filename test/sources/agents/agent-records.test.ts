/** The records of an agent that one swarmtop stops and forgets, while another is in the middle of a look. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { AgentRecords } from '../../../src/sources/agents/records/agent-records.ts';
import { aScratch } from '../../support/scratch.ts';

const WITNESSES = { placesOf: () => [], mayHoldTask: () => false, conversationOf: () => null };

function aRecordedAgent() {
  const { home, dir: folder } = aScratch();
  const child = spawn('sleep', ['600']);
  onTestFinished(() => void child.kill());
  const names = { key: 'abc', identity: 'it', id: 'api', program: 'codex', pid: child.pid, folder };
  const agent = { ...names, pane: null, links: [], reports: [], unread: [], status: { state: 'working' } };
  const [runner, other] = [new AgentRecords(home, false), new AgentRecords(home, false)];
  runner.update([agent], WITNESSES);
  const end = () => child.kill() && once(child, 'exit');
  return { agent, runner, other, end };
}

test('an agent that ends by itself in mid-turn is listed as ended', async () => {
  const { agent, other, end } = aRecordedAgent();
  await end();
  other.update([agent], WITNESSES);
  expect(other.update([], WITNESSES)).toMatchObject([{ id: 'api', ending: { how: 'vanished', inMidTurn: true } }]);
});

test('a look that saw it running does not bring it back', async () => {
  const { agent, runner, other, end } = aRecordedAgent();
  runner.markStopped(agent.key);
  await end();
  runner.forget(agent.key);

  other.update([agent], WITNESSES);

  expect([runner.update([], WITNESSES), other.update([], WITNESSES)]).toEqual([[], []]);
});

test('a look that has read its record does not take it for a crash', async () => {
  const { agent, runner, other, end } = aRecordedAgent();
  runner.markStopped(agent.key);
  await end();
  // A look asks for the places of the running agents after it has read the records.
  const placesOf = () => {
    runner.forget(agent.key);
    return [];
  };

  expect(other.update([{ ...agent, key: 'shell', pid: null }], { ...WITNESSES, placesOf })).toEqual([]);
});
