import type { Outcome } from '../../model/action.ts';
import { messageOf } from '../../model/errors.ts';
import { listSome, plural } from '../../model/text.ts';
import type { Ui } from '../ui.ts';
import { notify } from './notices.ts';
import { showText } from './show-text.ts';

/** The footer has room for this many warnings. */
const MOST_TROUBLES = 2;

/** Puts all the warnings on a page, and gives the sentence that leads to it. */
function offerTroubles(ui: Ui, troubles: readonly string[]): string {
  const count = plural(troubles.length, 'warning');
  ui.work.showOutput = () => showText(ui, count, { summary: count, text: troubles.join('\n') });
  return `${ui.keymap.keyOf('output')} shows all ${count}. ${troubles[0]}`;
}

/** Says what was done and, once it is known, whether the agent heard of it. */
export async function reportOutcomes(ui: Ui, outcomes: Outcome[], failures: unknown[]): Promise<void> {
  const summaries = outcomes.map(({ summary }) => summary);
  const troubles = [...failures.map(messageOf), ...outcomes.flatMap(({ warnings = [] }) => warnings)];
  const shownTroubles = troubles.length > MOST_TROUBLES ? [offerTroubles(ui, troubles)] : troubles;
  const report = (delivery: string, isGood: boolean) => {
    const sentences = [`${listSome(summaries, 3)}.`, delivery, ...shownTroubles];
    notify(ui, sentences.filter(Boolean).join(' '), isGood && troubles.length === 0 ? 'good' : 'warn');
  };
  const pending = outcomes.flatMap(({ delivery }) => delivery ?? []);
  report(pending.length > 0 ? 'Delivering…' : '', true);
  if (pending.length === 0) return;

  const deliveries = await Promise.all(pending);
  const missed = deliveries.find(({ told }) => !told);
  if (!missed) return report(`Delivered: ${deliveries[0]?.note}.`, true);
  // With a line, the decision waits in a file. Without one, keys were sent and the agent was not seen to take them.
  if (outcomes.some(({ line }) => line))
    report(`Not delivered: ${missed.note}. The inbox has the message to give.`, false);
  else report(`Not confirmed: ${missed.note}.`, false);
}
