import type { Channel, Outcome, Request } from '../../model/action.ts';
import { messageOf } from '../../model/errors.ts';
import { remember } from '../state/remember.ts';
import type { Overlay, Pager } from '../state/state.ts';
import { bold, type Line, plainLines, wrap } from '../text/line.ts';
import { markdownLines } from '../text/markdown.ts';
import { performNow } from './carry-out.ts';
import { complain } from './notices.ts';
import type { Ui } from './ui.ts';

export function showPage({ store }: Ui, title: string, content: Pager['content']): void {
  store.set({ overlay: { type: 'pager', title, content, top: 0 } });
}

export const QUIET: Channel = { signal: new AbortController().signal, output() {}, progress() {} };

const pageOf = ({ text = '', markdown }: Outcome) =>
  remember((width: number) => (markdown ? markdownLines(text, width) : plainLines(text.replace(/\n$/, ''), width)));

/** A log opens at its end, and fetches the page before whenever the top is reached. */
export function showText(ui: Ui, title: string, outcome: Outcome, request?: Request): void {
  const { store } = ui;
  const pagerOf = (pages: Pager['content'][], log: Outcome['log'], top: Pager['top']): Pager => {
    const content = (width: number) => pages.flatMap((page) => page(width));
    let isLoading = false;
    const earlier = async () => {
      if (isLoading || !request) return;
      isLoading = true;
      try {
        const before = await performNow(ui, { ...request, inputs: { ...request.inputs, ...log?.earlier } }, QUIET);
        const { overlay } = store.state;
        if (overlay?.type !== 'pager' || overlay.content !== content) return;
        const page = pageOf(before);
        const added = page(store.layout.body.width - 4).length;
        store.set({
          overlay: pagerOf([page, ...pages], before.log, overlay.top === 'end' ? 'end' : overlay.top + added),
        });
      } catch (error) {
        isLoading = false;
        complain(ui, messageOf(error));
      }
    };
    return { type: 'pager', title, content, top, earlier: log?.earlier ? earlier : undefined };
  };
  store.set({ overlay: pagerOf([pageOf(outcome)], outcome.log, outcome.log ? 'end' : 0) });
}

const KEPT_CHARS = 64 * 1024;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a test runner's colours would otherwise show as `^[[32m`
const COLOURS = /\x1b\[[\d;?]*[A-Za-z]/g;

/** A running action's output. It takes the prompt's place as soon as there is any. */
export class OutputView implements Channel {
  readonly signal: AbortSignal;
  private text = '';
  private ending: Line | null = null;
  private shown: Pager['content'] | undefined;

  constructor(
    private readonly ui: Ui,
    private readonly title: string,
    private readonly controller: AbortController,
    private readonly prompt: Overlay,
  ) {
    this.signal = controller.signal;
  }

  output = (chunk: string): void => {
    this.text = (this.text + chunk).slice(-KEPT_CHARS);
    this.refresh(this.ui.store.state.overlay === this.prompt);
  };

  progress = (step: string): void => {
    this.ui.store.set({ running: step });
    this.output(`${this.text === '' || this.text.endsWith('\n') ? '' : '\n'}→ ${step}\n`);
  };

  end(result: string, isGood: boolean): void {
    if (this.text === '') return;
    this.ending = [bold(result, isGood ? 'good' : 'bad')];
    this.ui.store.set({ running: null });
    this.refresh(false);
  }

  private refresh(open: boolean): void {
    const { store, work } = this.ui;
    const { overlay } = store.state;
    const isShown = overlay?.type === 'pager' && overlay.content === this.shown;
    work.showOutput = () => this.refresh(true);
    if (!open && !isShown) return;
    const { ending } = this;
    const text = this.text;
    this.shown = (width) => {
      // A progress bar rewrites its line; only the last version counts.
      const lines = text
        .replace(COLOURS, '')
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
        .map((line) => line.slice(line.lastIndexOf('\r') + 1));
      return [...plainLines(lines.join('\n'), width), ...(ending ? [[], ...wrap(ending, width)] : [])];
    };
    const cancel = ending ? undefined : () => this.controller.abort();
    store.set({
      overlay: { type: 'pager', title: this.title, content: this.shown, top: isShown ? overlay.top : 'end', cancel },
    });
  }
}
