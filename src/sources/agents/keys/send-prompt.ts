/** Giving an agent its next prompt. Prose goes into an empty input box, and never into a menu. */

import type { DeliveryReceipt } from '../../../model/agent-request.ts';
import { escapeControls, oneLine } from '../../../model/text.ts';
import { PaneClosed } from '../../../programs/tmux/tmux-pane.ts';
import type { PromptBox, ScreenLayout } from '../programs/program.ts';
import { findBuiltInPrompt } from '../screen/any-program.ts';
import { withoutSpaces } from '../screen/lines.ts';
import type { ScreenInspection } from '../screen/read-screen.ts';
import { nothingSent } from '../sending/nothing-sent.ts';
import {
  describeState,
  KEYS,
  type PaneKeyboard,
  showsPasted,
  stoppedReceipt,
  UnexpectedScreenError,
} from './keyboard.ts';

export interface Prompt {
  text: string;
  /** It is one of the program's own commands, such as `/compact`, and is meant to run. */
  isCommand?: boolean;
}

export interface PromptReceipt extends DeliveryReceipt {
  /** The text as the agent was given it. */
  sent: string;
}

/** Text that an agent program would run as a shell command or as one of its own, even after a space. */
const READS_AS_COMMAND = /^[!/#&?]|^(exit|quit|:w?q!?)$/i;
const YES_OR_NO_ANYWHERE = /[[(]y(es)?\/no?\b/i;
/** What a box shows in place of a paste that it has folded, or has taken for a file. */
const FOLDED = /^\[[^\]]*\]$/;
const ECHO_PATIENCE_MS = 1500;
const NO_QUEUE = 'its program has no safe key that queues a prompt';

/** A terminal in line mode drops the rest of a longer line: after 1,023 bytes on macOS, and 4,095 on Linux. */
const mostBytesInLine = () => (process.platform === 'darwin' ? 1000 : 4000);

/** What a known program would run as a command gets `Message: ` in front. */
export const asPrompt = (text: string): string => (READS_AS_COMMAND.test(text) ? `Message: ${text}` : text);

export function asPasted({ text, isCommand }: Prompt): string {
  const words = escapeControls(text).trim();
  return isCommand ? words : asPrompt(words);
}

/** It throws a refusal if it has typed none of the text. After that, the receipt says what came of it. */
export async function sendPrompt(keyboard: PaneKeyboard, prompt: Prompt): Promise<PromptReceipt> {
  const { program } = keyboard;
  const pasted = asPasted(prompt);
  if (pasted === '') throw nothingSent('The text is empty.');
  const view = await keyboard.firstLook();
  if (program?.screens.from === 'layout') {
    if (keyboard.traits.submitKey === null)
      throw nothingSent("Enter is rebound in the agent's settings. Bind Ctrl and a letter to submit a prompt, too.");
    if (program.screens.queueKey === null && view.reading.state === 'working')
      throw nothingSent(`The agent is working, and ${NO_QUEUE}. Wait, or interrupt it first.`);
    await requireEmptyBox(keyboard, view);
    return { ...(await pasteAndSubmit(keyboard, program.screens, pasted, prompt.isCommand)), sent: pasted };
  }
  // The config's patterns decide what is listed as a request, but they never open a menu to prose.
  if (view.dialog ?? findBuiltInPrompt(view.screen)) throw nothingSent('The agent shows a request. Jump to its pane.');
  const sent = oneLine(program ? pasted : prompt.text);
  if (!program?.screens.idle) return { ...(await typeLine(keyboard, view, sent)), sent };
  if (!('input' in view.reading) || view.reading.input !== 'empty')
    throw nothingSent('The agent shows no empty input box. Jump to its pane to look.');
  return { ...(await typeIntoIdleProgram(keyboard, view, sent)), sent };
}

async function requireEmptyBox(keyboard: PaneKeyboard, first: ScreenInspection): Promise<void> {
  const { drafts } = keyboard.traits;
  // A program clears its screen and draws it again. Half drawn, it has no box, or its last prompt looks like one.
  const isDrawn = ({ reading, box }: ScreenInspection) =>
    reading.state !== 'unknown' && (box?.state !== 'typed' || drafts.lengthOf(box.text) !== null);
  const { dialog, box } = isDrawn(first) ? first : ((await keyboard.waitFor(isDrawn, ECHO_PATIENCE_MS)) ?? first);
  if (dialog) throw nothingSent(`The agent is asking: ${dialog.request.summary}. Use "inbox answer".`);
  if (!box) throw nothingSent('The agent shows no input box. Jump to its pane to look.');
  if (box.elsewhere) throw nothingSent(`The agent's input box ${box.elsewhere}. Jump to its pane to go back.`);
  if (box.isShell) throw nothingSent("The agent's input box is in shell mode, and would run the text.");
  if (box.state === 'empty') return;
  const ownLength = drafts.lengthOf(box.text);
  if (ownLength !== null && (await erase(keyboard, box, ownLength))) return;
  throw nothingSent("Something is being typed in the agent's input box.");
}

async function pasteAndSubmit(
  keyboard: PaneKeyboard,
  layout: ScreenLayout,
  text: string,
  isCommand = false,
): Promise<DeliveryReceipt> {
  const { drafts } = keyboard.traits;
  const holdsText = ({ box }: ScreenInspection) => box !== null && !box.isShell && !box.elsewhere && shows(box, text);
  let isSubmitted = false;
  drafts.keep(text, lengthInBox(text));
  await keyboard.paste(text);
  try {
    const isDrawn = (view: ScreenInspection) => view.dialog !== null || holdsText(view);
    const notShown = 'the input box did not show the text alone, so it was not submitted';
    const { box } = await keyboard.expect(isDrawn, notShown);
    if (box) drafts.keep(text, lengthInBox(text), box.text);
    await keyboard.pauseBeforeEnter();
    const ready = await keyboard.expect(isDrawn, notShown);
    if (ready.dialog)
      throw new UnexpectedScreenError('a request opened while the text was typed, so it was not submitted');
    if (ready.box?.completion) await dropCompletion(keyboard, text);
    const isWorking = ready.reading.state === 'working';
    if (isWorking && layout.queueKey === null) throw new UnexpectedScreenError(`it began to work, and ${NO_QUEUE}`);
    await keyboard.press((isWorking && layout.queueKey) || (keyboard.traits.submitKey ?? KEYS.enter));
    isSubmitted = true;
    const after = await keyboard.expect(
      // A command may open a screen of its own.
      (view) => (view.box ? !holdsText(view) && !view.box.text.startsWith(text) : isCommand || view.dialog !== null),
      'the agent did not react to the key that submits a prompt',
    );
    if (isWorking && after.dialog) throw new UnexpectedScreenError('a request opened as the text was submitted');
    drafts.forget();
    return { taken: true, note: isWorking ? 'the agent is working, and has it in its queue' : describeTaking(after) };
  } catch (error) {
    if (error instanceof PaneClosed && isCommand && isSubmitted) return { taken: true, note: 'the pane has closed' };
    return withdraw(keyboard, text, stoppedReceipt(error).note, isSubmitted);
  }
}

/** A program may not yet have drawn that it works. */
const describeTaking = (view: ScreenInspection) =>
  view.reading.state === 'idle' ? 'the agent took it' : `the agent took it, and ${describeState(view)}`;

/** After a command and a space, Gemini CLI lists its subcommands, and Enter would run the first. */
async function dropCompletion(keyboard: PaneKeyboard, command: string): Promise<void> {
  await keyboard.press(KEYS.backspace);
  const lastWord = command.split(/[/ ]/).at(-1);
  await keyboard.expectSteady(
    ({ box }) => box?.text === command && (box.completion ?? lastWord) === lastWord,
    'the agent would have completed the command to another, so it was not submitted',
  );
}

/** Takes a text that the agent has not taken out of its box again, so that it blocks no later prompt. */
async function withdraw(keyboard: PaneKeyboard, text: string, why: string, isSubmitted: boolean) {
  const isCleared = await clearBox(keyboard, text).catch((error) => stoppedReceipt(error).taken);
  const left = isSubmitted ? 'it may yet be taken, or stay in the input box' : 'it may still be in the input box';
  return { taken: false, note: `${why}; ${isCleared ? 'the input box is empty again' : left}` };
}

/** Some programs turn a pasted tab into four spaces. */
const lengthInBox = (text: string): number => text.replaceAll('\t', '    ').length;

/** After a command, Claude Code shows a hint at its arguments. */
const shows = (box: PromptBox, text: string) =>
  showsPasted(box.text, text) || (text.startsWith('/') && box.text.replace(/ [<[].*[\]>]$/, '') === text);

/** Claude Code goes on showing its box, with a draft in it, under a request. */
const boxIn = ({ program }: PaneKeyboard, { screen }: ScreenInspection) =>
  program?.screens.from === 'layout' ? program.screens.findPromptBox(screen) : null;

/** Deletes `text`, or the start of it, from the input box. It leaves anything else, and says whether it deleted it. */
export async function clearBox(keyboard: PaneKeyboard, text: string): Promise<boolean> {
  const box = boxIn(keyboard, await keyboard.look());
  if (box?.state !== 'typed') return false;
  const isOwn = shows(box, text) || FOLDED.test(box.text) || withoutSpaces(text).startsWith(withoutSpaces(box.text));
  return isOwn && erase(keyboard, box, lengthInBox(text));
}

export async function erase(keyboard: PaneKeyboard, { text }: PromptBox, length: number): Promise<boolean> {
  await keyboard.erase(FOLDED.test(text) ? Math.min(text.length, length) : length);
  const isEmpty = (view: ScreenInspection) => {
    const box = boxIn(keyboard, view);
    return box ? box.state === 'empty' : view.dialog !== null;
  };
  const isCleared = (await keyboard.waitFor(isEmpty)) !== null;
  if (isCleared) keyboard.traits.drafts.forget();
  return isCleared;
}

/** A line and its Enter at once, for a program whose screens are not known. Only line mode keeps its letters from acting. */
export async function typeLine(
  keyboard: PaneKeyboard,
  before: ScreenInspection,
  text: string,
): Promise<DeliveryReceipt> {
  const line = oneLine(text);
  if (Buffer.byteLength(line) > mostBytesInLine())
    throw nothingSent(`This program reads a line, which holds at most ${mostBytesInLine()} bytes.`, 'usage');
  const input = await keyboard.traits.terminalInput();
  if (input === 'keys')
    throw nothingSent('swarmtop does not know this program, in which any letter may act as a key. Jump to its pane.');
  if (input === 'nothing')
    throw nothingSent('The program is not reading its input, so the next reader, such as a shell, would get the line.');
  await keyboard.press(`${line}${KEYS.enter}`);
  return afterEnter(keyboard, before);
}

/** For a program from the config, whose `idle` pattern has just shown its empty input box. */
async function typeIntoIdleProgram(
  keyboard: PaneKeyboard,
  before: ScreenInspection,
  line: string,
): Promise<DeliveryReceipt> {
  if ((await keyboard.traits.terminalInput()) !== 'keys') return typeLine(keyboard, before, line);
  await keyboard.press(line);
  try {
    await keyboard.pauseBeforeEnter();
    const typed = await keyboard.look();
    const hasYesOrNo = YES_OR_NO_ANYWHERE.test(typed.screen.lines.at(-1) ?? '') && !YES_OR_NO_ANYWHERE.test(line);
    if (typed.dialog || hasYesOrNo)
      throw new UnexpectedScreenError('a request opened while the line was typed, so it was not submitted');
    await keyboard.press(KEYS.enter);
    return await afterEnter(keyboard, typed);
  } catch (error) {
    return stoppedReceipt(error);
  }
}

async function afterEnter(keyboard: PaneKeyboard, before: ScreenInspection): Promise<DeliveryReceipt> {
  const shown = before.screen.lines.join('\n');
  try {
    if (await keyboard.waitFor((view) => view.screen.lines.join('\n') !== shown))
      return { taken: true, note: 'the line was typed and the pane changed' };
    return { taken: false, note: 'the line was typed, but the pane has not changed' };
  } catch (error) {
    // A program may end as soon as it has its line, and its pane with it.
    return error instanceof PaneClosed
      ? { taken: true, note: 'the line was typed and the pane has closed' }
      : stoppedReceipt(error);
  }
}
