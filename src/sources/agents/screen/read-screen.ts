/** From what a pane shows to the state of the agent in it. */

import type { PaneContent, ScreenReading } from '../pane.ts';
import type { AgentProgram, PromptBox, ScreenLayout, StatePatterns } from '../programs/program.ts';
import { findBuiltInPrompt, findPatternPrompt, lastLines, matchPatterns } from './any-program.ts';
import { type Dialog, menuDialog, summaryOf } from './dialog.ts';
import { blockText } from './lines.ts';
import { Screen } from './screen.ts';
import { turnEnd } from './transcript.ts';

const LIMIT =
  /usage limit|limit reached|hit your [\w ]*limit|rate.?limit|\b429\b|quota|cooling down|credit balance|out of [\w ]*(usage|credits)/i;
/** The message in an API's error body, which some programs print whole. Wrapping may have broken its JSON. */
const JSON_MESSAGE = /"message": ?"((?:[^"\\]|\\.)*)"/;
/** A wait for a limit is long from this attempt on, which comes about a minute in, or if one pause is this long. */
const LONG_LIMIT = { attempt: 7, seconds: 60 };
/** The hints under a dialog that waits for a key. A pager, which the owner has opened, has others. */
const KEY_HINTS =
  /\b(enter|space|esc) to (select|confirm|continue|submit|accept|reject|cancel|exit)|press enter|paste code here/i;
const LINES_OF_EVIDENCE = 3;
const LINES_OF_UNREAD_DIALOG = 20;

/** A reading, with the parts of the screen that the key presser needs. */
export interface ScreenInspection {
  reading: ScreenReading;
  screen: Screen;
  dialog: Dialog | null;
  box: PromptBox | null;
}

/** `promptPatterns` replace the built-in search for a menu or `[y/N]` where the program's screens are not known. */
export function readScreen(
  program: AgentProgram | null,
  shown: PaneContent,
  promptPatterns: readonly string[] | null,
): ScreenReading {
  return inspectScreen(program, shown, promptPatterns).reading;
}

const MOST_RECAPTURES = 6;

/** Captures the pane again while what it showed may have been half drawn. */
export async function drawnWhole(
  program: AgentProgram | null,
  first: PaneContent,
  capture: () => Promise<PaneContent>,
): Promise<PaneContent> {
  const layout = program?.screens;
  if (layout?.from !== 'layout' || !layout.flickers) return first;
  let shown = first;
  for (let count = 0; count < MOST_RECAPTURES; count++) {
    const screen = new Screen(shown);
    if (layout.findDialog(screen) ?? layout.findPromptBox(screen)) break;
    shown = await capture();
  }
  return shown;
}

export function inspectScreen(
  program: AgentProgram | null,
  shown: PaneContent,
  promptPatterns: readonly string[] | null,
): ScreenInspection {
  const screen = new Screen(shown);
  const screens = program?.screens ?? { from: 'patterns' };
  if (screens.from === 'layout') return inspectLayout(screen, screens);
  const dialog =
    findPatternPrompt(screen, [...(screens.asking ?? []), ...(promptPatterns ?? [])]) ??
    (promptPatterns === null || program !== null ? findBuiltInPrompt(screen) : null);
  if (!dialog) return { reading: readByPatterns(screen, screens), screen, dialog, box: null };
  const takesKeys = dialog.input === 'line' || program?.choose !== undefined;
  return asking(screen, takesKeys ? dialog : { ...dialog, blocked: "swarmtop does not know this program's keys" });
}

function asking(screen: Screen, dialog: Dialog): ScreenInspection {
  const { rule, evidence, blocked } = dialog;
  const request = blocked ? { ...dialog.request, blocked } : dialog.request;
  return { reading: { state: 'asking', request, rule, evidence }, screen, dialog, box: null };
}

function unknown(screen: Screen): ScreenReading {
  const evidence = screen.lines.filter(Boolean).slice(-LINES_OF_EVIDENCE).join('\n');
  return { state: 'unknown', rule: 'no-match', evidence };
}

function inspectLayout(screen: Screen, layout: ScreenLayout): ScreenInspection {
  const dialog = layout.findDialog(screen);
  if (dialog) return asking(screen, dialog);
  const box = layout.findPromptBox(screen);
  const titleAsks = layout.askingTitle?.test(screen.title) ?? false;
  if (titleAsks && box?.state !== 'empty') return asking(screen, unreadDialog(screen));
  if (box) return { reading: readAroundBox(screen, layout, box), screen, dialog, box };
  // A release with a new look still has menus of the usual shape.
  const shaped = findBuiltInPrompt(screen);
  // What starts at the left edge under a menu was printed after the program ended.
  if (shaped && (shaped.input === 'line' || !/^[^\s│╰]/.test(screen.lines.at(-1) ?? '')))
    return asking(screen, {
      ...shaped,
      request: { ...shaped.request, partial: true },
      blocked: 'its screen is not one that swarmtop knows',
    });
  const isWorking = layout.workingTitle?.test(screen.title);
  const [last = ''] = screen.lines.filter((line) => !/^[\s│╰╯─]*$/.test(line)).slice(-1);
  if (!isWorking && /^[ │]/.test(last) && KEY_HINTS.test(last) && !/\(esc to cancel,|to scroll/.test(last))
    return asking(screen, { ...unreadDialog(screen), rule: 'key-hints', evidence: last });
  const reading: ScreenReading = isWorking
    ? { state: 'working', input: 'absent', rule: 'working-title', evidence: screen.title }
    : unknown(screen);
  return { reading, screen, dialog, box };
}

/** The title or the hints say that the agent waits, but the screen is not understood. */
function unreadDialog(screen: Screen): Dialog {
  const text = blockText(screen.lines.slice(-LINES_OF_UNREAD_DIALOG));
  const subject = { type: 'other', summary: 'Unknown request: jump to look', text, partial: true } as const;
  const blocked = 'its screen is not one that swarmtop knows';
  return { ...menuDialog('asking-title', subject, []), evidence: screen.title, blocked };
}

function readAroundBox(screen: Screen, layout: ScreenLayout, box: PromptBox): ScreenReading {
  const input = box.state;
  const retry = box.status.map((line) => layout.retrying?.exec(line)).find(Boolean);
  const { reason = '', wait = '', attempt } = retry?.groups ?? {};
  if (retry && LIMIT.test(reason)) {
    const isLong =
      Number(attempt) >= LONG_LIMIT.attempt || /[hm]/.test(wait) || Number.parseInt(wait, 10) >= LONG_LIMIT.seconds;
    const limit = { reason: `It keeps retrying at a rate limit: ${reason}`, isLong };
    return { state: 'working', input, limit, rule: 'retrying-line', evidence: summaryOf(retry.input) };
  }
  if (layout.workingTitle?.test(screen.title)) {
    return { state: 'working', input, rule: 'working-title', evidence: screen.title };
  }
  const busy = box.status.find((line) => layout.working.test(line));
  if (busy) return { state: 'working', input, rule: 'working-line', evidence: summaryOf(busy) };
  const end = layout.transcript ? turnEnd(box.above, layout.transcript) : box.end;
  if (end?.is === 'error') {
    const state = LIMIT.test(end.text) ? 'limited' : 'failed';
    return {
      state,
      input,
      reason: JSON_MESSAGE.exec(end.text)?.[1]?.trim() || end.text,
      rule: `${state}-message`,
      evidence: end.text,
    };
  }
  const evidence = `The input box is ${input === 'empty' ? 'empty' : 'being typed in'}, and nothing shows work.`;
  return { state: 'idle', input, lastWords: end?.is === 'reply' ? end.text : null, rule: 'input-box', evidence };
}

function readByPatterns(screen: Screen, patterns: StatePatterns): ScreenReading {
  const text = lastLines(screen);
  const idle = matchPatterns(text, patterns.idle ?? []);
  const input = idle === null ? 'absent' : 'empty';
  for (const state of ['working', 'limited', 'failed'] as const) {
    const evidence = matchPatterns(text, patterns[state] ?? []);
    if (evidence === null) continue;
    const found = { input, rule: `${state}-pattern`, evidence } as const;
    return state === 'working' ? { state, ...found } : { state, reason: evidence, ...found };
  }
  return idle === null
    ? unknown(screen)
    : { state: 'idle', input, lastWords: null, rule: 'idle-pattern', evidence: idle };
}
