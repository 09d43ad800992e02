import { expect, test } from 'vitest';
import { LIMITS } from '../../src/model/limits.ts';
import { BOARD, boardFiles } from '../support/bbs-files.ts';
import { LOG as CHAT_LOG, QUEUE } from '../support/chat-files.ts';
import { LOG, shopFiles, taskPath } from '../support/mediator-files.ts';
import { aSwarmWith, everySource, filled, INBOX, NON_FILES, READ_WHOLE, statusUnderCap } from '../support/oversize.ts';
import { POND_TASKS } from '../support/pond-files.ts';
import { aScratch } from '../support/scratch.ts';

const causeAt = (scratch, { problems }, path) =>
  problems.find((problem) => problem.path === scratch.path(path))?.message;

test.each(Object.entries(NON_FILES))(
  '%s in place of each file is a problem, and hangs nothing',
  async (name, [make, cause]) => {
    const paths = name.includes('8 GB') ? READ_WHOLE : [...READ_WHOLE, LOG, CHAT_LOG];
    const scratch = aSwarmWith(paths, make);

    const snapshot = await statusUnderCap(scratch);

    for (const path of paths) expect(causeAt(scratch, snapshot, path), path).toContain(cause);
    expect(snapshot.tasks.map(({ id }) => id)).toContain('02-payment-api');
    await expect(scratch.act('add', null, { title: 'Ship' }, { source: 'pond' })).rejects.toThrow(cause);
    await expect(scratch.act('commander', null, {}, { source: 'mediator' })).rejects.toThrow(cause);
  },
);

test.each([
  [POND_TASKS, () => `{"tasks": [${filled('{},')}{}]}`, 'more than 1000000 values'],
  [POND_TASKS, () => filled('['), 'nested more than 64 deep'],
  [POND_TASKS, () => `[${filled(' ')}]`, 'more than 1000000 spaces'],
  [POND_TASKS, () => `["${filled('\\n')}"]`, 'more than 1000000 escapes'],
  [INBOX, () => `[${'1,'.repeat(LIMITS.entries)}1]`, 'more than 100000 messages'],
  [BOARD, () => `<message>${filled('\n')}</message>`, 'more than 1000000 lines'],
])('%s past a limit (%#) is refused under a memory cap, and the rest shows', async (path, text, cause) => {
  const scratch = aScratch({ ...everySource(), [path]: text() });

  const snapshot = await statusUnderCap(scratch);

  expect(causeAt(scratch, snapshot, path)).toContain(cause);
  expect(snapshot.tasks.map(({ id }) => id)).toContain('02-payment-api');
});

const FAILED = taskPath('02-payment-api');
const nearlyFull = (text, room) => text + ' '.repeat(LIMITS.smallFileBytes - room - Buffer.byteLength(text));
const LONG = { from: 'user', to: 'dev', type: 'risk', summary: 'word '.repeat(220_000), overflow: true };
const CROWD = Array.from({ length: 1000 }, (_, number) => [`m${number}`, null]);

test.each([
  [
    'a task',
    () => ({ ...shopFiles(), [FAILED]: nearlyFull(shopFiles()[FAILED], 300) }),
    ['retry', '02-payment-api', { note: 'n'.repeat(900) }],
    /\d{3} bytes over the limit of 1 MB/,
  ],
  [
    'a queue',
    () => ({ [QUEUE]: nearlyFull(`{"queue": ["nova"], "note": "${'n'.repeat(99_000)}"}`, 0) }),
    ['say', null, { text: 'Hi' }, { as: 'nova' }],
    /bytes over the limit of 1 MB/,
  ],
  [
    "a queue's members",
    () => ({ [QUEUE]: JSON.stringify({ queue: ['nova'], last_write: Object.fromEntries(CROWD) }) }),
    ['say', null, { text: 'Hi' }, { as: 'nova' }],
    /more than 1000 members/,
  ],
  ['a detail file', boardFiles, ['post', null, LONG], /bytes over the limit of 1 MB/],
])('no change takes %s past its limit', async (_, files, action, cause) => {
  const scratch = aScratch(files());
  const before = scratch.tree();

  // What an agent says goes to its journal instead, with the cause as a warning.
  const said = await scratch.act(...action).then(
    ({ warnings }) => warnings.join(),
    ({ message }) => message,
  );

  expect(said).toMatch(cause);
  for (const [path, text] of Object.entries(before)) expect(scratch.tree()[path] === text, path).toBe(true);
});

test('a YAML alias bomb is only text', async () => {
  const levels = Array.from({ length: 40 }, (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`)}]\n`);
  const bomb = `---\nid: bomb\nstatus: pending\nl0: &l0 [boom]\n${levels.join('')}outputs: *l40\ntitle: *l40\n---\n`;
  const paths = [taskPath('bomb'), '.claude/agents/bomb.md', '.agent-team/candidate.md', '.team-loop.yml'];
  const scratch = aScratch({ ...everySource(), ...Object.fromEntries(paths.map((path) => [path, bomb])) });

  expect((await statusUnderCap(scratch)).tasks).toContainEqual(expect.objectContaining({ id: 'bomb', title: '*l40' }));
});
