import type { ActionChannel, Outcome } from '../../model/action.ts';
import { messageOf } from '../../model/errors.ts';
import { renewTypeAhead } from '../input/type-ahead.ts';
import { BROWSE, type Mode, type Pager } from '../state/mode.ts';
import { bold, type Line, plainLines, wrap } from '../text/line.ts';
import type { Ui } from '../ui.ts';
import { notify } from './notices.ts';

const KEPT_CHARS = 64 * 1024;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a test runner's colours would otherwise show as `^[[32m`
const COLOURS = /\x1b\[[\d;?]*[A-Za-z]/g;

/** Collects a running action's output, and shows it in a pager in the prompt's place as soon as there is any. */
export class OutputView implements ActionChannel {
  readonly signal: AbortSignal;
  private text = '';
  private ending: Line[] | null = null;
  private content: Pager['content'] | undefined;

  constructor(
    private readonly ui: Ui,
    private readonly title: string,
    private readonly controller: AbortController,
    /** The mode in which the owner waits for the action. */
    private readonly busyMode: Mode,
  ) {
    this.signal = controller.signal;
  }

  get isShown(): boolean {
    const { mode } = this.ui.store.state;
    return mode.type === 'pager' && mode.content === this.content;
  }

  output = (chunk: string): void => {
    this.text = (this.text + chunk).slice(-KEPT_CHARS);
    this.ui.work.showOutput = () => this.show();
    if (this.isShown || this.ui.store.state.mode === this.busyMode) this.show();
  };

  /** The owner gets the keys back at the first event, and reads the rest when they like. */
  event = (line: string): void => {
    const { store, keymap } = this.ui;
    if (store.state.mode === this.busyMode) {
      store.set({ mode: BROWSE });
      renewTypeAhead(this.ui);
      notify(this.ui, `It goes on in the background. ${keymap.keyOf('output')} shows its events, and can stop it.`);
    }
    this.output(`${line}\n`);
  };

  progress = (step: string): void => {
    this.ui.store.set({ running: step });
    this.output(`${this.text === '' || this.text.endsWith('\n') ? '' : '\n'}→ ${step}\n`);
  };

  /** The pager covers the footer's notice, so it says how each row ended. */
  end(outcomes: readonly Outcome[], failures: readonly unknown[]): void {
    if (this.text === '') return;
    const results = [
      ...outcomes.flatMap(({ summary, warnings = [] }) => [
        bold(summary, 'good'),
        ...warnings.map((warning) => bold(warning, 'warn')),
      ]),
      ...failures.map((failure) => bold(messageOf(failure), 'bad')),
    ];
    this.ending = results.length > 0 ? results.map((result) => [result]) : [[bold('Cancelled', 'good')]];
    this.ui.store.set({ running: null });
    if (this.isShown) this.show();
  }

  private show(): void {
    const { title, text, ending } = this;
    const { mode } = this.ui.store.state;
    const top = mode.type === 'pager' && this.isShown ? mode.top : 'end';
    const cancel = ending ? undefined : () => this.controller.abort();
    this.content = (width) => [
      ...plainLines(asPrinted(text), width),
      ...(ending ? [[], ...ending.flatMap((line) => wrap(line, width))] : []),
    ];
    this.ui.store.set({ mode: { type: 'pager', title, content: this.content, top, cancel } });
  }
}

/** The text as a terminal would leave it: without colour codes, and with only the last version of a progress bar. */
function asPrinted(text: string): string {
  const lines = text
    .replace(COLOURS, '')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
  return lines.map((line) => line.slice(line.lastIndexOf('\r') + 1)).join('\n');
}
