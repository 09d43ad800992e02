import type { ActionRequest, Outcome } from '../../model/action.ts';
import { memoizeLast } from '../../model/memoize.ts';
import type { Pager } from '../state/mode.ts';
import { plainLines } from '../text/line.ts';
import { markdownLines } from '../text/markdown.ts';
import type { Ui } from '../ui.ts';
import { quietChannel } from './backend.ts';
import { notifyOfError } from './notices.ts';

export function showPage({ store }: Ui, title: string, content: Pager['content']): void {
  store.set({ mode: { type: 'pager', title, content, top: 0 } });
}

const contentOf = ({ text = '', markdown }: Outcome) =>
  memoizeLast((width: number) => (markdown ? markdownLines(text, width) : plainLines(text.replace(/\n$/, ''), width)));

/** Shows an action's text. A log opens at its end, and repeats `request` for the page before when its top is reached. */
export function showText(ui: Ui, title: string, outcome: Outcome, request?: Omit<ActionRequest, 'actor'>): void {
  const { store, backend } = ui;
  const pagerOf = (pages: Pager['content'][], log: Outcome['log'], top: Pager['top']): Pager => {
    const content = (width: number) => pages.flatMap((page) => page(width));
    const prepend = (earlier: Outcome) => {
      const { mode } = store.state;
      if (mode.type !== 'pager' || mode.content !== content) return;
      const page = contentOf(earlier);
      const added = page(store.layout.body.width - 4).length;
      store.set({ mode: pagerOf([page, ...pages], earlier.log, mode.top === 'end' ? 'end' : mode.top + added) });
    };
    let isLoading = false;
    const loadEarlier = () => {
      if (isLoading || !request) return;
      isLoading = true;
      const inputs = { ...request.inputs, ...log?.earlier };
      backend.perform({ ...request, inputs }, quietChannel()).then(prepend, (error) => {
        isLoading = false;
        notifyOfError(ui, error);
      });
    };
    return { type: 'pager', title, content, top, loadEarlier: log?.earlier ? loadEarlier : undefined };
  };
  store.set({ mode: pagerOf([contentOf(outcome)], outcome.log, outcome.log ? 'end' : 0) });
}
