/** The line with which a worker of `swarmtop run` ends its last message. */

export type WorkerResult = { is: 'done'; report: string } | { is: 'failed'; why: string };

/** Models put the line in bold, in backticks or in a list. */
const RESULT_LINE = /^[ \t*_`-]*RESULT[*_`]*[:：][ \t*_`]*(done|failed)(?![\p{L}\p{N}])/gimu;

/**
 * `null` for a message that gives no result, which is then a question to the owner. Nothing may follow `done`, since
 * "RESULT: done, but shall I also…" is such a question.
 */
export function resultIn(answer: string): WorkerResult | null {
  const line = [...answer.matchAll(RESULT_LINE)].at(-1);
  if (!line) return null;
  const before = answer.slice(0, line.index).trim();
  const after = answer.slice(line.index + line[0].length);
  if (line[1]?.toLowerCase() === 'done') return /^[\s*_`.!。]*$/.test(after) ? { is: 'done', report: before } : null;
  return { is: 'failed', why: after.replace(/^[\s*_`:,.–—-]+|[\s*_`]+$/g, '') || before || 'It gave no reason.' };
}
