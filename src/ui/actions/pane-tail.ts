import { SECOND } from '../../model/time.ts';
import type { Ui } from '../ui.ts';
import { quietChannel } from './backend.ts';

/** Keeps the tail of the selected agent's tmux pane current, for as long as a detail shows it. */
export function followPaneTail(ui: Ui): () => void {
  const { store, backend } = ui;
  let following: string | undefined;
  let timer: NodeJS.Timeout | undefined;

  const poll = async (ref: string, source: string) => {
    const outcome = await backend
      .perform({ action: 'tail', source, target: ref, inputs: {} }, quietChannel())
      .catch(() => null);
    if (following !== ref) return;
    const text = outcome?.text ?? '';
    if (store.state.tail?.agent !== ref || store.state.tail.text !== text) store.set({ tail: { agent: ref, text } });
    clearTimeout(timer);
    timer = setTimeout(poll, SECOND, ref, source).unref();
  };

  return () => {
    const { selection, row, layout } = store;
    const isAboutAgent = row === selection?.agent || selection?.item?.subjectType === 'agent';
    const agent = layout.detail && isAboutAgent && selection?.agent?.pane ? selection.agent : undefined;
    if (agent?.ref === following) return;
    following = agent?.ref;
    clearTimeout(timer);
    if (store.state.tail) store.set({ tail: null });
    if (agent) timer = setTimeout(poll, 30, agent.ref, agent.source).unref();
  };
}
