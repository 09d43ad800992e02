import { listSome } from '../../model/text.ts';
import { complain } from './notices.ts';
import type { Ui } from './ui.ts';

/** Offers the last change, with the rest of its batch if rows were marked; or the one before, if it cannot be undone. */
export async function beginUndo(ui: Ui): Promise<void> {
  const { store, swarm, actor } = ui;
  const { auditTrail, changeBefore, lastChange, nameOfChange } = await import('../../swarm/act/undo.ts');
  const { undoable, refusedUndo } = store.state;
  const last = lastChange(swarm, actor);
  if (!last) return complain(ui, 'You have made no change here that could be undone.');

  const trail = auditTrail(swarm);
  const stuck = trail.find(({ id }) => id === refusedUndo) ?? (last.final ? last : undefined);
  const entry = stuck ? changeBefore(swarm, stuck) : last;
  const passed = stuck ? `Cannot undo ${nameOfChange(stuck)}${stuck.final ? `: ${stuck.final}` : ''}. ` : '';
  if (!entry) {
    store.set({ refusedUndo: null });
    return complain(ui, `${passed}There is nothing before it.`);
  }
  const entries = undoable.includes(entry.id) ? trail.filter(({ id }) => undoable.includes(id)).reverse() : [entry];
  const names = listSome(entries.map(nameOfChange), 5);
  store.set({
    overlay: {
      type: 'prompt',
      title: stuck ? 'Undo an earlier change' : 'Undo',
      effect: `${passed}Take back ${names}. An agent that has heard of it is not told again.`,
      fields: [],
      field: 0,
      stage: 'fields',
      error: null,
      deed: { type: 'undo', entries: entries.map(({ id }) => id) },
    },
  });
}
