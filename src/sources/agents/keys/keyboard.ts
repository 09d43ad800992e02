/** Pressing keys in one pane, and watching what they do. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { DeliveryReceipt } from '../../../model/agent-request.ts';
import { SwarmError } from '../../../model/errors.ts';
import type { TerminalInput } from '../../../programs/terminal-input.ts';
import { IN_USE, PaneInUse } from '../../../programs/tmux/tmux-pane.ts';
import type { PaneAccess } from '../pane.ts';
import type { AgentProgram } from '../programs/index.ts';
import { withoutSpaces } from '../screen/lines.ts';
import { drawnWhole, inspectScreen, type ScreenInspection } from '../screen/read-screen.ts';

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  controlC: '\x03',
} as const;

/** The programs fold a longer paste into a placeholder, which one Backspace deletes. */
const LONGEST_UNFOLDED = 1000;
/** A paste ends in a space, and an Enter that did not submit it may have added a line. */
const SPARE_BACKSPACES = 4;
const END_OF_LINE = '\x05';
const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
/** A field shows at least this much of a text before it scrolls. */
const SHORTEST_SCROLLED = 80;
const POLL_MS = 40;
/** How long a program on a busy machine may take to show what a key did. */
const PATIENCE_MS = 5000;
/** Long enough for one key of the owner's to be no longer recent. */
const QUIET_PATIENCE_MS = 3500;
const QUIET_POLL_MS = 250;
/** Input boxes take an Enter that closely follows a paste as part of it, and a redrawn menu may reset its cursor. */
const BEFORE_ENTER_MS = 200;
/** What the programs show in place of a long paste. */
const PASTE_PLACEHOLDER = /^\[Paste(d (text|content|~)| #\d)[^\]]*\]$/i;

/** Thrown when the screen does not show what the last key should have done. No more keys are pressed. */
export class UnexpectedScreenError extends Error {}

/** What swarmtop has pasted into an agent's input box and not seen leave it, as when it was killed before the Enter. */
export interface OwnDrafts {
  /** The length of the draft, if the box shows one of swarmtop's. */
  lengthOf(shown: string): number | null;
  /** `shown` is how the box shows the text, once that is known. */
  keep(text: string, length: number, shown?: string): void;
  forget(): void;
}

interface PaneTraits {
  promptPatterns: readonly string[] | null;
  terminalInput(): Promise<TerminalInput>;
  /** What submits a prompt, if it may not be Enter. */
  submitKey?: string | null;
  drafts: OwnDrafts;
}

export class PaneKeyboard {
  /** Whether anything has been sent to the pane. Until then, giving up is a refusal. */
  hasSent = false;
  /** Wraps the first key, for what must be on disk before it and in the log after it. */
  aroundFirstKey = (press: () => Promise<void>): Promise<void> => press();

  constructor(
    readonly pane: PaneAccess,
    readonly program: AgentProgram | null,
    readonly traits: PaneTraits,
  ) {}

  async look(): Promise<ScreenInspection> {
    const shown = await drawnWhole(this.program, await this.pane.read(), () => this.pane.read());
    return inspectScreen(this.program, shown, this.traits.promptPatterns);
  }

  /** The look on which the first key rests. It comes once the screen has had time to show any key of the owner's. */
  async firstLook(): Promise<ScreenInspection> {
    const deadline = performance.now() + QUIET_PATIENCE_MS;
    const settled = sleep(this.program?.settleMs ?? 0);
    while (await this.pane.isInUse()) {
      if (performance.now() > deadline) throw new PaneInUse();
      await sleep(QUIET_POLL_MS);
    }
    await settled;
    return this.look();
  }

  /** Looks again once a dialog or an input box that has only just opened would take keys. */
  async settle(view: ScreenInspection): Promise<ScreenInspection> {
    if (!this.program?.settleMs) return view;
    await sleep(this.program.settleMs);
    return this.look();
  }

  async press(keys: string): Promise<void> {
    const press = async () => {
      await this.pane.type(keys);
      this.hasSent = true;
    };
    await (this.hasSent ? press() : this.aroundFirstKey(press));
  }

  /** Deletes a pasted text of this length. These keys pick nothing if a menu opens just then. */
  async erase(length: number): Promise<void> {
    // Codex puts a command that it does not know back with the cursor at its start.
    await this.press(END_OF_LINE);
    await this.press(KEYS.backspace.repeat(Math.min(length, LONGEST_UNFOLDED) + SPARE_BACKSPACES));
  }

  /**
   * The paste brackets are written out, because tmux omits them in copy mode and until a program that is starting has
   * asked for them. Without them a `!` in the text is a key that opens a shell mode.
   *
   * The space at the end closes the list of files that `@` opens, keeps a last backslash from escaping the Enter, and
   * keeps a lone digit from being read as a key if a menu opens just then.
   */
  paste(text: string): Promise<void> {
    return this.press(`${PASTE_START}${text} ${PASTE_END}`);
  }

  pauseBeforeEnter(): Promise<void> {
    return sleep(BEFORE_ENTER_MS);
  }

  /** The first view that passes the test, or `null` if none does in time. */
  async waitFor(
    test: (view: ScreenInspection) => boolean,
    patienceMs = this.program?.patienceMs ?? PATIENCE_MS,
  ): Promise<ScreenInspection | null> {
    const deadline = performance.now() + patienceMs;
    for (;;) {
      const view = await this.look();
      if (test(view)) return view;
      if (performance.now() > deadline) return null;
      await sleep(POLL_MS);
    }
  }

  /** Like `expect`, for a view that Enter will follow: it must still pass the test after a pause. */
  async expectSteady(test: (view: ScreenInspection) => boolean, otherwise: string): Promise<ScreenInspection> {
    await this.expect(test, otherwise);
    await this.pauseBeforeEnter();
    return this.expect(test, otherwise);
  }

  /** Like `waitFor`, but it throws `UnexpectedScreenError` with the clause `otherwise`. */
  async expect(test: (view: ScreenInspection) => boolean, otherwise: string): Promise<ScreenInspection> {
    const view = await this.waitFor(test);
    if (!view) throw new UnexpectedScreenError(otherwise);
    return view;
  }
}

/** The receipt for an error that came after keys were sent. An error that is a bug is thrown on. */
export function stoppedReceipt(error: unknown): DeliveryReceipt {
  if (error instanceof UnexpectedScreenError) return { taken: false, note: error.message };
  if (error instanceof PaneInUse) return { taken: false, note: `${IN_USE}, so no more keys were pressed` };
  if (error instanceof SwarmError)
    return { taken: false, note: 'the pane closed or stopped answering part of the way through' };
  throw error;
}

/** Whether a text field shows the pasted text and nothing else. A tall text scrolls, so its end is enough. */
export function showsPasted(shown: string, pasted: string): boolean {
  const [seen, whole] = [withoutSpaces(shown), withoutSpaces(pasted)];
  return seen === whole || PASTE_PLACEHOLDER.test(shown) || (seen.length >= SHORTEST_SCROLLED && whole.endsWith(seen));
}

/** What the agent is doing, as a clause for a receipt. */
export function describeState({ reading }: ScreenInspection): string {
  switch (reading.state) {
    case 'asking':
      return `the agent now asks: ${reading.request.summary}`;
    case 'working':
      return 'the agent is working';
    case 'idle':
      return 'the agent is ready for a prompt';
    case 'failed':
    case 'limited':
      return `the agent has stopped: ${reading.reason}`;
    case 'unknown':
      return 'the pane has moved on';
  }
}
