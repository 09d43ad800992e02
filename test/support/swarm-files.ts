import { aMessage, aQuestion, boardFiles } from './bbs-files.ts';
import { chatFiles } from './chat-files.ts';
import { shopFiles } from './mediator-files.ts';
import { pondFiles } from './pond-files.ts';

const POND_ROOT = '../home/.openclaw/';
export const POND = `${POND_ROOT}team/default_tasks.json`;

/** One project with all four file systems. Its inbox: the failed payment API, a failed Pond task, a question. */
export const swarmFiles = () => ({
  ...shopFiles(),
  ...pondFiles({ under: POND_ROOT }),
  ...boardFiles([aMessage(1), aQuestion(2)]),
  ...chatFiles(),
});

/** For each file that differs between two trees, the lines that went (`-`) and those that came (`+`). */
export function changesBetween(before, after) {
  const linesOf = (bytes = '') => Buffer.from(bytes, 'latin1').toString().split('\n');
  const only = (lines, others, sign) => {
    const left = [...others];
    return lines.flatMap((line) => (left.includes(line) ? left.splice(left.indexOf(line), 1) && [] : sign + line));
  };
  const paths = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  return Object.fromEntries(
    paths
      .filter((path) => before[path] !== after[path])
      .map((path) => {
        const [old, now] = [linesOf(before[path]), linesOf(after[path])];
        return [path, [...only(old, now, '-'), ...only(now, old, '+')]];
      }),
  );
}
