import { SECOND } from '../../model/time.ts';
import { performNow } from './carry-out.ts';
import { QUIET } from './pagers.ts';
import type { Ui } from './ui.ts';

/** Keeps the tail of the selected agent's tmux pane current, for as long as a detail shows it. */
export function followPaneTail(ui: Ui): () => void {
  const { store, actor } = ui;
  let following: string | undefined;
  let timer: NodeJS.Timeout | undefined;

  const poll = async (ref: string, source: string) => {
    const outcome = await performNow(ui, { action: 'tail', source, target: ref, inputs: {}, actor }, QUIET).catch(
      () => null,
    );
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
