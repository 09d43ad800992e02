import { listSome } from '../../model/text.ts';
import { loadJournal } from '../../swarm/index.ts';
import { newPrompt, onePart } from '../state/mode.ts';
import type { Ui } from '../ui.ts';
import { waitFor, warn } from './notices.ts';

type Journal = Awaited<ReturnType<typeof loadJournal>>;

export function startUndo(ui: Ui): Promise<void> {
  return waitFor(ui, 'Reading the log', loadJournal, (journal) => offerUndo(ui, journal));
}

/** Offers the last change, with the rest of its batch if rows were marked. If it cannot be undone, the one before. */
function offerUndo(ui: Ui, { auditTrail, changeBefore, lastChange, nameOfChange }: Journal): void {
  const { store, swarm, actor } = ui;
  const { undoable, refusedUndo } = store.state;
  const last = lastChange(swarm, actor);
  if (!last) return warn(ui, 'You have made no change here that could be undone.');

  const trail = auditTrail(swarm);
  const passedOver = trail.find(({ id }) => id === refusedUndo) ?? (last.final ? last : undefined);
  const entry = passedOver ? changeBefore(swarm, passedOver) : last;
  const cause = passedOver?.final ? `: ${passedOver.final}` : '';
  const preface = passedOver ? `Cannot undo ${nameOfChange(passedOver)}${cause}. ` : '';
  if (!entry) {
    store.set({ refusedUndo: null });
    return warn(ui, `${preface}There is nothing before it.`);
  }
  const entries = undoable.includes(entry.id) ? trail.filter(({ id }) => undoable.includes(id)).reverse() : [entry];
  const names = listSome(entries.map(nameOfChange), 5);
  const prompt = newPrompt({
    title: passedOver ? 'Undo an earlier change' : 'Undo',
    verb: 'undo',
    parts: onePart(`${preface}Take back ${names}. An agent that has heard of it is not told again.`),
    operation: { type: 'undo', entries: entries.map(({ id }) => id) },
  });
  store.set({ mode: prompt });
}
