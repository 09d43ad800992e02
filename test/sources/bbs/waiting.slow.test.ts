import { expect, test } from 'vitest';
import { aQuestion, BOARD, boardFiles, boardText } from '../../support/bbs-files.ts';
import { aScratch, eventually } from '../../support/scratch.ts';

const ID = 'm-20261201-01';
const ASK = ['bbs', 'add', '--from', 'product', '--to', 'user', '--type', 'question', '--date', '2026-12-01'];
const COMMAND = [...ASK, '--summary', aQuestion(1).summary, '--wait', '--json'];

async function asking(scratch) {
  const waiter = scratch.start(COMMAND);
  await eventually(() => waiter.seen.stderr).toContain(`Waiting for the reply to ${ID}`);
  return waiter;
}

const answerOf = async ({ ended }) => {
  const { code, stdout, stderr } = await ended;
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
};

test('a question travels to the owner, and the answer travels back', async () => {
  const scratch = aScratch(boardFiles());
  const waiter = await asking(scratch);
  const [item] = await scratch.json('inbox', 'list');
  expect(item).toMatchObject({ subject: ID, kind: 'question', awaited: true });

  expect(await scratch.json('bbs', 'reply', item.ref, '--summary', '超过 $100 的需要')).toMatchObject({ told: true });

  expect(await answerOf(waiter)).toMatchObject({ from: 'user', summary: '超过 $100 的需要', fields: { reply_to: ID } });
  expect((await scratch.open()).snapshot.inbox).toEqual([]);
  expect(Object.keys(scratch.tree())).toEqual([BOARD]);
});

test('a question deleted with no reply ends the wait with null', async () => {
  const scratch = aScratch(boardFiles());
  const waiter = await asking(scratch);
  expect(await (await scratch.act('handled', ID)).delivery).toMatchObject({ told: true });
  expect(await answerOf(waiter)).toBeNull();
});

test('another message that takes the id is not the question, and its reply is not the answer', async () => {
  const scratch = aScratch(boardFiles());
  const waiter = await asking(scratch);
  scratch.write(
    BOARD,
    boardText([aQuestion(1, { summary: 'Something else?' }), aQuestion(2, { to: 'product', reply_to: ID })]),
  );
  await eventually(() => waiter.seen.stderr).toContain('That is no answer');
});

test('a question deleted by hand goes on waiting, until the owner passes that on', async () => {
  const scratch = aScratch(boardFiles());
  const waiter = await asking(scratch);
  scratch.write(BOARD, boardText([]));
  const first = async () => (await scratch.json('inbox', 'list'))[0];
  await eventually(first).toMatchObject({ kind: 'edited', awaited: true });
  const { ref, why } = await first();
  expect(why).toContain(aQuestion(1).summary);

  expect(await scratch.json('inbox', 'pass-on', ref)).toMatchObject({ told: true });

  expect(await answerOf(waiter)).toBeNull();
  expect(Object.keys(scratch.tree())).toEqual([BOARD]);
});

test('a cleared board ends the wait with null', async () => {
  const scratch = aScratch(boardFiles());
  const waiter = await asking(scratch);
  expect(await scratch.json('bbs', 'clear', '--yes')).toMatchObject({ told: true });
  expect(await answerOf(waiter)).toBeNull();
});

test('a reply that leaves the original in place, as bbs.py does, ends the wait', async () => {
  const scratch = aScratch(boardFiles());
  const waiter = await asking(scratch);
  scratch.write(
    BOARD,
    boardText([aQuestion(1), aQuestion(2, { from: 'user', to: 'product', summary: 'No', reply_to: ID })]),
  );
  expect(await answerOf(waiter)).toMatchObject({ summary: 'No' });
});

test('a killed waiter is not told, and gets the answer when it runs again', async () => {
  const scratch = aScratch(boardFiles());
  const waiter = await asking(scratch);
  waiter.child.kill('SIGKILL');
  await waiter.ended;
  expect(await (await scratch.act('reply', ID, { summary: 'Yes' })).delivery).toMatchObject({ told: false });
  expect(Object.keys(scratch.tree())).toEqual([BOARD]);
  expect(await answerOf(scratch.start(COMMAND))).toMatchObject({ summary: 'Yes' });
});

test('a wait that times out exits 4, and running it again asks nothing twice', async () => {
  const scratch = aScratch(boardFiles());
  for (let run = 0; run < 2; run++) {
    expect(await scratch.run(...COMMAND, '--timeout', '0')).toMatchObject({ code: 4 });
    expect(scratch.tree()).toEqual(boardFiles([aQuestion(1)]));
  }
});
