/** The keys that work one dialog. Each key is pressed only after the screen has shown what the last one did. */
import type { Dialog, DialogRow } from '../screen/dialog.ts';
import type { ScreenInspection } from '../screen/read-screen.ts';
import { KEYS, type PaneKeyboard, showsPasted, UnexpectedScreenError } from './keyboard.ts';

const REDRAW_MS = 1500;
const MOST_MOVES = 30;
const LAST_DIGIT = 9;

const cursorOf = (dialog: Dialog) => dialog.rows.find((row) => row.marked);
const placeOf = (dialog: Dialog, row: DialogRow | undefined) => row && (row.number ?? dialog.rows.indexOf(row) + 1);

/** Whether two dialogs are one page, whatever its cursor, its ticks and its text field show. */
export function isSamePage(a: Dialog, b: Dialog | null): b is Dialog {
  if (!b || a.request.type !== b.request.type) return false;
  if (a.form && !a.form.isReview) return a.form.id === b.form?.id && a.request.summary === b.request.summary;
  // A field that grows pushes the top of a tall dialog off the screen.
  if (b.field && b.request.partial) return a.request.text.endsWith(b.request.text.split('\n').slice(-4).join('\n'));
  return a.request.text === b.request.text;
}

export class MenuKeys {
  constructor(
    private readonly keyboard: PaneKeyboard,
    /** The dialog as it was last seen. */
    public dialog: Dialog,
  ) {}

  /** Presses a key that must leave the page open, and waits until the page passes the test. */
  async step(keys: string, test: (dialog: Dialog) => boolean, otherwise: string): Promise<void> {
    const page = this.dialog;
    await this.keyboard.press(keys);
    const passes = ({ dialog }: ScreenInspection) => isSamePage(page, dialog) && !dialog.blocked && test(dialog);
    const view = await this.keyboard.expect(passes, otherwise);
    this.dialog = view.dialog ?? page;
    if ((this.dialog.field === null) !== (page.field === null)) await this.keyboard.settle(view);
  }

  /** Waits until the page passes the test and stays so, which makes it safe to press Enter. */
  async expectSteady(test: (dialog: Dialog) => boolean, otherwise: string): Promise<void> {
    const page = this.dialog;
    const view = await this.keyboard.expectSteady(
      ({ dialog }) => isSamePage(page, dialog) && !dialog.blocked && test(dialog),
      otherwise,
    );
    this.dialog = view.dialog ?? page;
  }

  /** Moves the cursor to the first row that passes the test. A row that is out of view is looked for below. */
  async moveTo(test: (row: DialogRow, place: number | undefined) => boolean): Promise<void> {
    for (let moves = 0; moves < MOST_MOVES; moves++) {
      const from = placeOf(this.dialog, cursorOf(this.dialog)) ?? 0;
      const target = this.dialog.rows.find((row) => test(row, placeOf(this.dialog, row)));
      if (target?.marked) return;
      const [back, on] = this.dialog.isHorizontal ? [KEYS.left, KEYS.right] : [KEYS.up, KEYS.down];
      const key = (placeOf(this.dialog, target) ?? from) < from ? back : on;
      const hasMoved = (dialog: Dialog) => placeOf(dialog, cursorOf(dialog)) !== from;
      await this.step(key, hasMoved, "the menu's cursor did not move, so nothing was picked");
    }
    throw new UnexpectedScreenError('the choice was not found in the menu, so nothing was picked');
  }

  /** Takes the keyboard back from an empty text field, where a digit would be typed as text. */
  async leaveField(): Promise<void> {
    if (this.dialog.field === null) return;
    const { opensField, number } = cursorOf(this.dialog) ?? {};
    const away = opensField === 'tab' || number === 1 ? KEYS.tab : KEYS.up;
    const key = opensField === 'enter' ? KEYS.escape : away;
    await this.step(key, (dialog) => dialog.field === null, 'a text field has the keyboard, so nothing was picked');
  }

  /** Picks a row: by its own key, by its digit alone, or else by the arrow keys and one Enter. */
  async pick(row: DialogRow): Promise<void> {
    const place = placeOf(this.dialog, row);
    if (row.keys) return this.keyboard.press(row.keys);
    await this.leaveField();
    const takesDigits = this.keyboard.program?.choose !== 'arrows' && !this.dialog.needsEnter;
    if (takesDigits && row.number !== null && row.number <= LAST_DIGIT) {
      return this.keyboard.press(String(row.number));
    }
    await this.moveTo((_, at) => at === place);
    await this.expectSteady(
      (dialog) => placeOf(dialog, cursorOf(dialog)) === place,
      "the menu's cursor moved away, so nothing was picked",
    );
    await this.keyboard.press(KEYS.enter);
  }

  /** Ticks or clears the check box of a row. */
  async toggle(row: DialogRow): Promise<void> {
    const isRow = (each: DialogRow) => each.number === row.number && each.label === row.label;
    const key = this.dialog.checkBoxes?.toggle;
    await this.leaveField();
    if (key) await this.moveTo(isRow);
    const hasChanged = (dialog: Dialog) => dialog.rows.some((each) => isRow(each) && each.ticked !== row.ticked);
    await this.step(
      key ?? String(row.number),
      hasChanged,
      `the box of "${row.label}" did not change, so nothing was submitted`,
    );
  }

  /** Opens the text field of the first row that passes the test, and pastes the text into it. */
  async fill(test: (row: DialogRow) => boolean, text: string): Promise<void> {
    if (this.dialog.rows.length > 0) {
      if (!this.dialog.rows.some((row) => row.marked && test(row))) await this.leaveField();
      await this.moveTo(test);
    }
    const opener = cursorOf(this.dialog)?.opensField;
    if (this.dialog.field === null && (opener === 'tab' || opener === 'enter')) {
      await this.step(KEYS[opener], (dialog) => dialog.field !== null, 'no text field opened, so nothing was typed');
    }
    if (this.dialog.field !== '') throw new UnexpectedScreenError('the text field is not empty, so nothing was typed');
    await this.keyboard.paste(text);
    const holdsText = (dialog: Dialog) =>
      cursorOf(dialog) === dialog.rows.find(test) && showsPasted(dialog.field ?? '', text);
    await this.expectSteady(holdsText, 'the text field does not show the text, so Enter was not pressed');
  }

  /** After an answer that was not taken: deletes `text` from the field that holds it. */
  async clearField(text: string): Promise<void> {
    const { dialog } = await this.keyboard.look();
    if (!isSamePage(this.dialog, dialog) || !dialog.field || !showsPasted(dialog.field, text)) return;
    await this.keyboard.erase(text.length);
    await this.keyboard.waitFor((view) => !view.dialog?.field);
  }

  /** Waits until the page has gone, and the screen shows what came next. */
  async closed(): Promise<ScreenInspection> {
    const page = this.dialog;
    const gone = await this.keyboard.expect(
      ({ dialog }) => !isSamePage(page, dialog),
      'the same request still shows: the agent has not reacted, or it asks the same again',
    );
    // A screen that is half drawn, or a title that lags behind it, reads for a moment as something unknown.
    const isUnderstood = ({ reading, dialog }: ScreenInspection) => reading.state !== 'unknown' && !dialog?.blocked;
    if (isUnderstood(gone) || this.keyboard.program?.screens.from !== 'layout') return gone;
    return (await this.keyboard.waitFor(isUnderstood, REDRAW_MS)) ?? gone;
  }
}
