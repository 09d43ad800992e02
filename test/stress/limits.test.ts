import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/model/limits.ts';
import { BOARD } from '../support/bbs-files.ts';
import { aSwarmWith, filled, READ_WHOLE, statusUnderCap } from '../support/oversize.ts';
import { aPond, pondTask } from '../support/pond-files.ts';

/** What is around the filling, so that it reaches the parser's inner loops. */
function framed(path, filling) {
  if (path === BOARD) return `<message>\n- id: m-1\n  files: ${filling}\n</message>\n`;
  if (path.endsWith('.json')) return `[${filling}]`;
  return `## team-config\n---\nid: big\nmode: x\nconflicts: [${filling}\ndepends_on: [${filling}]\n---\n`;
}

const PIECES = ['a', ' ', '{},', '"a",', '1 ', '\\', "'", ' #', `${'- id: a'.padEnd(40)}\n`];

test.each(PIECES)('files of the greatest size, full of %j, crash and hang nothing', async (piece) => {
  const start = Date.now();
  for (const bytes of [LIMITS.smallFileBytes, LIMITS.fileBytes]) {
    const write = (path) => {
      const isTwice = !path.endsWith('.json') && !path.endsWith(BOARD);
      writeFileSync(path, framed(path.endsWith(BOARD) ? BOARD : path, filled(piece, isTwice ? bytes / 2 : bytes)));
    };
    const { tasks, problems } = await statusUnderCap(aSwarmWith(READ_WHOLE, write));
    expect(tasks.map(({ id }) => id)).toContain('02-payment-api');
    expect(problems.filter(({ message }) => /could not read this source|call stack/.test(message))).toEqual([]);
  }
  console.log(`${JSON.stringify(piece)}: ${Date.now() - start} ms`);
});

test('a file with as many tasks as are allowed is read under the memory cap', async () => {
  const tasks = Array.from({ length: LIMITS.entries }, (_, number) => pondTask(`t${number}`));

  expect((await statusUnderCap(aPond({ tasks }))).tasks).toHaveLength(LIMITS.entries);
});
