import { historyHandler, historyIds } from '../../shared/history-action.ts';
import { containsWholeName } from '../abort/run-records.ts';
import { linesOf } from '../evidence/record-lines.ts';
import type { MediatorSource } from '../source.ts';

const MOST_LINES = 500;
const ABOUT_A_RESULT = /merger|candidate|accept|reject/i;

/** The log's lines that name the subject. Each keeps the time that the scheduler wrote, whose zone is not known. */
export const history = historyHandler(({ selection }, { layout }: MediatorSource) => {
  const ids = historyIds(selection);
  const isAbout = (line: string) =>
    selection.item?.kind === 'review' ? ABOUT_A_RESULT.test(line) : ids.some((id) => containsWholeName(line, id));
  const lines = linesOf(layout.log).filter(isAbout);
  const leftOut = lines.length > MOST_LINES ? [`(${lines.length - MOST_LINES} earlier lines are left out.)`] : [];
  return [...leftOut, ...lines.slice(-MOST_LINES)].map((line) => ({ at: null, text: line.replace(/^\s*[-*] /, '') }));
});
