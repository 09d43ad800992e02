/** Picking a choice in a program whose keys are not known. Enter follows only when the screen shows that it is needed. */
import type { Dialog, DialogRow } from '../screen/dialog.ts';
import { withoutSpaces } from '../screen/lines.ts';
import type { ScreenInspection } from '../screen/read-screen.ts';
import { KEYS, type PaneKeyboard } from './keyboard.ts';
import { isSamePage, MenuKeys } from './menu-keys.ts';

const textOf = ({ screen }: ScreenInspection) => withoutSpaces(screen.lines.join(''));

export async function pickInUnknownDialog(
  keyboard: PaneKeyboard,
  before: ScreenInspection,
  dialog: Dialog,
  row: DialogRow,
): Promise<ScreenInspection> {
  const menu = new MenuKeys(keyboard, dialog);
  const keys = row.keys ?? String(row.number);
  await menu.pick(row);
  // A program that reads lines echoes the key at the end of the screen, which may scroll by a line.
  const isEcho = (view: ScreenInspection) => {
    const text = textOf(view);
    return text.length > keys.length && `${textOf(before)}${keys}`.endsWith(text);
  };
  const hasMovedCursor = ({ dialog: now }: ScreenInspection) =>
    !row.marked && isSamePage(dialog, now) && now.rows.some((each) => each.marked && each.number === row.number);
  if (row.keys === undefined && (row.number === null || row.number > 9)) return menu.closed();
  const view = await keyboard.expect(
    (now) => !isSamePage(dialog, now.dialog) || hasMovedCursor(now) || isEcho(now),
    'the same request still shows: the program has not reacted, or it asks the same again',
  );
  if (!isEcho(view) && !hasMovedCursor(view)) return view;
  // A program that acts on one key may echo it too. It then prints more, and an Enter would answer its next question.
  await keyboard.pauseBeforeEnter();
  const settled = await keyboard.look();
  if (!isEcho(settled) && !hasMovedCursor(settled)) return settled;
  await keyboard.press(KEYS.enter);
  return menu.closed();
}
