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

const TAB_NAMES: Record<DetailTab, string> = {
  report: 'Report',
  diff: 'Diff',
  turns: 'Turns',
  output: 'Screen',
  history: 'History',
};

export const tabName = (tab: DetailTab, isRequest: boolean): string =>
  tab === 'report' && isRequest ? 'Request' : TAB_NAMES[tab];

export const detailTabLabels = (detail: { tabs: readonly DetailTab[]; isRequest: boolean }): TabLabel<DetailTab>[] =>
  detail.tabs.map((id) => ({ id, text: ` ${tabName(id, detail.isRequest)} ` }));

/** Each says how to start its system, if the line has room for that. */
export function collapsedLabels(panes: readonly PaneId[], snapshot: Snapshot, width: number): TabLabel<PaneId>[] {
  const labelsWith = (noteOn: (pane: PaneId) => string) =>
    panes.map((id) => ({ id, text: ` ${paneNumber(id)} ${PANE_TITLES[id]}${noteOn(id)} ` }));
  const fits = (labels: TabLabel<PaneId>[]) => widthOf(labels.map(({ text }) => text).join('')) <= width;
  const withCommands = labelsWith((pane) => {
    const command = setupCommand(pane, snapshot);
    return command ? `: none (${command}) ` : ': none ';
  });
  return (
    [withCommands, labelsWith(() => ': none ')].find(fits) ??
    labelsWith((pane) => (pane === panes.at(-1) ? ': none' : ''))
  );
}
