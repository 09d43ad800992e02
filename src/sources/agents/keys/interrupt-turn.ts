/** Ending a turn. The same key denies a request, so it is pressed only at a screen that shows work and nothing else. */
import type { DeliveryReceipt } from '../../../model/agent-request.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import type { ScreenInspection } from '../screen/read-screen.ts';
import { nothingSent } from '../sending/nothing-sent.ts';
import { describeState, KEYS, type PaneKeyboard, stoppedReceipt } from './keyboard.ts';
import { erase } from './send-prompt.ts';

export async function interruptTurn(keyboard: PaneKeyboard): Promise<DeliveryReceipt & { warnings?: string[] }> {
  const { program } = keyboard;
  if (program?.screens.from !== 'layout')
    throw nothingSent("The program's key for that is not known. Jump to its pane.");
  const layout = program.screens;
  // A program that tries again after a usage limit is still in its turn.
  const isInTurn = ({ reading, box }: ScreenInspection) =>
    reading.state === 'working' ||
    (reading.state === 'limited' && !!box?.status.some((line) => layout.working.test(line)));
  const before = await keyboard.firstLook();
  if (!isInTurn(before) || before.dialog) throw nothingSent(`There is no turn to end: ${describeState(before)}.`);
  if (before.box?.elsewhere)
    throw nothingSent(`Its input box ${before.box.elsewhere}, so the key would not end its turn. Jump to its pane.`);
  const key = program.interruptKey ?? KEYS.escape;
  if (key === KEYS.controlC && before.box?.state !== 'empty')
    throw nothingSent('Something is being typed in its input box, which the key would delete. Jump to its pane.');
  await keyboard.press(key);
  try {
    const isOver = (view: ScreenInspection) => view.box !== null && !isInTurn(view);
    const asksAgain = ({ box }: ScreenInspection) => !!box?.status.some((line) => layout.interruptAgain?.test(line));
    if (layout.interruptAgain) {
      const view = await keyboard.expect((each) => isOver(each) || asksAgain(each), 'it did not react to the key');
      if (asksAgain(view)) await keyboard.press(key);
    }
    const after = await keyboard.expectSteady(isOver, 'it still works, perhaps on a prompt that was queued');
    const note = describeState(after);
    // A prompt that had no answer yet comes back to the input box, where it would block the next one.
    const returned = before.box?.state === 'empty' && after.box?.state === 'typed' ? after.box : null;
    if (returned === null) return { taken: true, note };
    const isCleared = await erase(keyboard, returned, Number.POSITIVE_INFINITY);
    const what = isCleared ? 'was taken back' : 'is back in its input box, and must be sent or cleared there';
    return { taken: true, note, warnings: [`The prompt "${shorten(oneLine(returned.text), 200)}" ${what}.`] };
  } catch (error) {
    return stoppedReceipt(error);
  }
}
