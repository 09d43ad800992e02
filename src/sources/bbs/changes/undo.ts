/** Entries share most of their lines, so a line merge could splice two of them. This works on whole entries. */
import { decode } from '../../../files/encoding.ts';
import type { FreshFiles } from '../../../files/fresh.ts';
import { type Edit, type Plan, refuse } from '../../../model/plan.ts';
import type { PastChange } from '../../system.ts';
import { type Board, type BoardMessage, parseBoard } from '../formats/board.ts';
import { editBlock } from '../formats/edit-board.ts';
import { BOARD_LIMITS, boardPathAmong } from '../rules.ts';

const textOf = ({ text }: Board, { start, end }: BoardMessage) => text.slice(start, end);
const keyOf = ({ id, from, to, type, summary, fields }: BoardMessage) =>
  JSON.stringify([id, from, to, type, summary, fields]);

function missingFrom(board: Board, postings: readonly BoardMessage[]): BoardMessage[] {
  const present = new Set(board.postings.map(keyOf));
  return postings.filter((posting) => !present.has(keyOf(posting)));
}

export function undoOnBoard({ steps, action }: PastChange, files: FreshFiles, folder: string): Plan | null {
  const path = boardPathAmong(folder, files.list(folder));
  const step = steps.find((candidate) => candidate.path === path);
  if (action === 'archive' || step?.op !== 'replace' || !step.before || !step.after) return null;
  const [before, after] = [parseBoard(decode(step.before).text), parseBoard(decode(step.after).text)];
  const now = files.parse(path, parseBoard);
  if (!now || now.text === after.text) return null;

  const added = missingFrom(before, after.postings);
  const [lost] = missingFrom(now, added);
  if (lost) return refuse(`${lost.id} has been changed or handled since.`);
  const gone = now.postings.filter((posting) => added.some((ours) => keyOf(ours) === keyOf(posting)));
  const back = missingFrom(after, before.postings);
  const reused = back.find(({ id }) => now.postings.some((posting) => posting.id === id && !gone.includes(posting)));
  if (reused) return refuse(`another message has the id ${reused.id} now.`);
  if (back.length > gone.length && now.postings.length - gone.length + back.length > BOARD_LIMITS.messages) {
    return refuse(`the board would hold more than ${BOARD_LIMITS.messages} messages.`);
  }
  const text = editBlock(now.text, now.messageBlock, gone, back.map((posting) => textOf(before, posting)).join(''));
  const edits: Edit[] = [{ op: 'write', path, text }];
  for (const other of steps) {
    if (other === step || other.op !== 'replace' || !other.after) continue;
    const detail = files.text(other.path);
    if (detail !== null && detail !== decode(other.after).text) return refuse(`${other.path} has been edited since.`);
    edits.push({ op: 'remove', path: other.path });
  }
  return { summary: '', edits };
}
