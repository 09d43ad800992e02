import { copyToClipboard } from '../terminal/clipboard.ts';
import type { Ui } from '../ui.ts';
import { notify, warn } from './notices.ts';

export function copyReference(ui: Ui): Promise<void> {
  const { row, marked } = ui.store;
  const refs = marked.map(({ item, task, message, agent }) => (item ?? message ?? task ?? agent)?.ref);
  return copy(ui, refs.length > 0 ? refs.join(' ') : row?.ref, 'Nothing is selected.');
}

export function copyLine(ui: Ui): Promise<void> {
  return copy(ui, ui.store.selection?.item?.line, 'This item has no line to give an agent.');
}

async function copy(ui: Ui, text: string | null | undefined, otherwise: string): Promise<void> {
  if (!text) return warn(ui, otherwise);
  const { env } = ui.swarm.context;
  switch (await ui.work.track(copyToClipboard(text, env, ui.shell.send))) {
    case 'clipboard':
      return notify(ui, `Copied: ${text}`);
    case 'tmux':
      return notify(ui, `Copied to tmux's paste buffer, and offered to the terminal's clipboard: ${text}`);
    case 'unconfirmed':
      return notify(ui, `Asked the terminal to copy this; it does not say whether it did: ${text}`, 'info');
    case 'nowhere':
      return warn(ui, `Not copied: there is no clipboard here. The text is: ${text}`);
  }
}
