/** The labels of the three lines that can be clicked. The components draw them, and the mouse finds them. */
import type { Snapshot } from '../../model/snapshot.ts';
import { widthOf } from '../../model/width.ts';
import { type DetailTab, PANE_TITLES, PANES, type PaneId, paneNumber } from '../state/state.ts';
import { setupCommand } from './empty-notes.ts';

/** Labels follow each other with no gap, so each has its own spaces. */
export interface TabLabel<Id> {
  id: Id;
  text: string;
}

export function labelAt<Id>(labels: readonly TabLabel<Id>[], x: number): Id | undefined {
  let end = 0;
  return labels.find(({ text }) => {
    end += widthOf(text);
    return x < end;
  })?.id;
}

export function paneTabLabels(width: number): TabLabel<PaneId>[] {
  const margin = width >= 50 ? ' ' : '';
  return PANES.map((id) => ({ id, text: `${margin}${paneNumber(id)} ${PANE_TITLES[id]}${margin} ` }));
}

const TAB_NAMES: Record<DetailTab, string> = { report: 'Report', diff: 'Diff', output: 'Output', history: 'History' };

export function detailTabLabels(detail: { tabs: readonly DetailTab[]; isRequest: boolean }): TabLabel<DetailTab>[] {
  return detail.tabs.map((id) => ({
    id,
    text: ` ${id === 'report' && detail.isRequest ? 'Request' : TAB_NAMES[id]} `,
  }));
}

/** Each says how to start its system, if the line has room for that. */
export function collapsedLabels(panes: readonly PaneId[], snapshot: Snapshot, width: number): TabLabel<PaneId>[] {
  const labelsWith = (commandOf: (pane: PaneId) => string | null) =>
    panes.map((id) => {
      const command = commandOf(id);
      return { id, text: ` ${paneNumber(id)} ${PANE_TITLES[id]}: none${command ? ` (${command})` : ''}  ` };
    });
  const full = labelsWith((pane) => setupCommand(pane, snapshot));
  return widthOf(full.map(({ text }) => text).join('')) <= width ? full : labelsWith(() => null);
}
