/** Giving an agent its next prompt. Prose goes into an empty input box, and never into a menu. */

import type { AgentRequest, DeliveryReceipt } from '../../../model/agent-request.ts';
import { escapeControls, oneLine } from '../../../model/text.ts';
import { PaneClosed } from '../../../programs/tmux-pane.ts';
import { nothingSent } from '../nothing-sent.ts';
import type { PaneAccess } from '../pane.ts';
import type { AgentProgram } from '../programs/index.ts';
import type { ScreenLayout } from '../programs/program.ts';
import { findBuiltInPrompt, findMenuDialog } from '../screen/any-program.ts';
import type { ScreenInspection } from '../screen/read-screen.ts';
import { describeState, KEYS, PaneKeyboard, showsPasted, stoppedReceipt, UnexpectedScreenError } from './keyboard.ts';

/** Text that an agent program would run as a shell command or as one of its own, even after a space. */
const READS_AS_COMMAND = /^[!/#&?]|^(exit|quit|:w?q!?)$/i;
const YES_OR_NO_ANYWHERE = /[[(]y(es)?\/no?\b/i;
const ECHO_PATIENCE_MS = 1500;

/** Text that an input box can only take as words. */
const plainText = (text: string): string => escapeControls(text).replaceAll('\t', '  ').trim();

/** The text as a known program gets it. What it would run as a command has `Message: ` in front. */
export const asPrompt = (text: string): string => (READS_AS_COMMAND.test(text) ? `Message: ${text}` : text);

export async function sendPrompt(
  pane: PaneAccess,
  program: AgentProgram | null,
  text: string,
  promptPatterns: readonly string[] | null,
): Promise<DeliveryReceipt> {
  const keyboard = new PaneKeyboard(pane, program, promptPatterns);
  try {
    return await typePrompt(keyboard, text);
  } catch (error) {
    if (!keyboard.hasSent) throw error;
    return stoppedReceipt(error);
  }
}

/** It throws a refusal before it has typed anything, and `UnexpectedScreenError` afterwards. */
export async function typePrompt(keyboard: PaneKeyboard, text: string): Promise<DeliveryReceipt> {
  if (plainText(text) === '') throw nothingSent('The text is empty.');
  const { program } = keyboard;
  const first = await keyboard.settle(await keyboard.look());
  // A program that is starting clears its screen and draws it again.
  const isBlank = program?.screens.from === 'layout' && first.reading.state === 'unknown';
  const view =
    (isBlank && (await keyboard.waitFor(({ reading }) => reading.state !== 'unknown', ECHO_PATIENCE_MS))) || first;
  // The config's patterns decide what is listed as a request, but they never open a menu to prose.
  const menu = program?.screens.from === 'layout' ? view.dialog : findBuiltInPrompt(view.screen);
  if (menu) throw nothingSent(menuReason(menu.request));
  if (program?.screens.from === 'layout')
    return pasteIntoBox(keyboard, view, program.screens, asPrompt(plainText(text)));
  const isEmpty = view.dialog !== null || ('input' in view.reading && view.reading.input === 'empty');
  if (program?.screens.idle && !isEmpty)
    throw nothingSent('The agent shows no empty input box. Jump to its pane to look.');
  return typeLine(keyboard, view, program && !view.dialog ? asPrompt(oneLine(text)) : oneLine(text));
}

function menuReason({ summary, choices }: AgentRequest): string {
  const listed = choices.map(({ label }, index) => `${index + 1}. ${label}`).join('; ');
  return `The agent is waiting for an answer (${summary}). ${listed ? `Its choices are: ${listed}.` : 'Jump to its pane to look.'}`;
}

async function pasteIntoBox(
  keyboard: PaneKeyboard,
  before: ScreenInspection,
  layout: ScreenLayout,
  text: string,
): Promise<DeliveryReceipt> {
  if (!before.box) throw nothingSent('The agent shows no input box. Jump to its pane to look.');
  if (before.box.isShell) throw nothingSent("The agent's input box is in shell mode, and would run the text.");
  if (before.box.state === 'typed') throw nothingSent("Something is being typed in the agent's input box.");
  await keyboard.paste(text);
  const holdsText = ({ box }: ScreenInspection) => box !== null && !box.isShell && showsPasted(box.text, text);
  const ready = await keyboard.expectSteady(
    (view) => view.dialog !== null || holdsText(view),
    'the input box does not show the text alone, so Enter was not pressed',
  );
  if (ready.dialog)
    throw new UnexpectedScreenError('a request opened while the text was typed, so Enter was not pressed');
  const isWorking = ready.reading.state === 'working';
  await keyboard.press((isWorking && layout.queueKey) || KEYS.enter);
  const after = await keyboard.expect(
    (view) => (view.box ? !holdsText(view) : view.dialog !== null),
    'the text is still in the input box',
  );
  if (isWorking && after.dialog)
    throw new UnexpectedScreenError('a request opened as the text was submitted, so it may still be in the input box');
  return {
    taken: true,
    note: isWorking
      ? 'the agent is working, and has the prompt in its queue'
      : `the prompt was taken and ${describeState(after)}`,
  };
}

/** One line and Enter, for a program whose input box is not known. */
export async function typeLine(
  keyboard: PaneKeyboard,
  before: ScreenInspection,
  line: string,
): Promise<DeliveryReceipt> {
  try {
    return await typeAndEnter(keyboard, before, line);
  } catch (error) {
    // A program may end as soon as it has its line, and its pane with it.
    if (error instanceof PaneClosed) return { taken: true, note: 'the line was typed and the pane has closed' };
    throw error;
  }
}

const hasYesOrNo = ({ lines }: ScreenInspection['screen']) => YES_OR_NO_ANYWHERE.test(lines.at(-1) ?? '');

async function typeAndEnter(keyboard: PaneKeyboard, before: ScreenInspection, line: string): Promise<DeliveryReceipt> {
  await keyboard.press(line);
  await keyboard.pauseBeforeEnter();
  const typed = await keyboard.look();
  if (
    findMenuDialog(typed.screen) ||
    (hasYesOrNo(typed.screen) && !hasYesOrNo(before.screen) && !YES_OR_NO_ANYWHERE.test(line))
  )
    throw new UnexpectedScreenError('a request opened while the line was typed, so Enter was not pressed');
  await keyboard.press(KEYS.enter);
  const shown = before.screen.lines.join('\n');
  const after = await keyboard.waitFor((view) => view.screen.lines.join('\n') !== shown, ECHO_PATIENCE_MS);
  return after
    ? { taken: true, note: 'the line was typed and the pane changed' }
    : { taken: false, note: 'the line was typed, but the pane has not changed' };
}
