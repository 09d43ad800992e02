import { expect, test } from 'vitest';
import { LIMITS } from '../../src/model/limits.ts';
import { BOARD } from '../support/bbs-files.ts';
import { LOG as CHAT_LOG } from '../support/chat-files.ts';
import { LOG, taskPath } from '../support/mediator-files.ts';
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

test('a YAML alias bomb is only text', async () => {
  const levels = Array.from({ length: 40 }, (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`)}]\n`);
  const bomb = `---\nid: bomb\nstatus: pending\nl0: &l0 [boom]\n${levels.join('')}outputs: *l40\ntitle: *l40\n---\n`;
  const paths = [taskPath('bomb'), '.claude/agents/bomb.md', '.agent-team/candidate.md', '.team-loop.yml'];
  const scratch = aScratch({ ...everySource(), ...Object.fromEntries(paths.map((path) => [path, bomb])) });

  expect((await statusUnderCap(scratch)).tasks).toContainEqual(expect.objectContaining({ id: 'bomb', title: '*l40' }));
});
