import { Rows } from '../draw/Rows.tsx';
import { PANE_NAMES, PANES, type PaneId } from '../state/state.ts';
import { bold, fit, type Line, lineWidth, muted, selected, span } from '../text/line.ts';

/** Each tab with the column at which it starts, for the mouse. */
export function tabSpans(focus: PaneId, width: number): { pane: PaneId; start: number; line: Line }[] {
  const space = width >= 50 ? ' ' : '';
  let start = 0;
  return PANES.map((pane, index) => {
    const name = `${PANE_NAMES[pane]}${space} `;
    const number = `${space}${index + 1}${width >= 38 ? ' ' : ''}`;
    const line = pane === focus ? selected([bold(number + name, 'focus')]) : [muted(number), span(name)];
    const tab = { pane, start, line };
    start += lineWidth(line);
    return tab;
  });
}

export function Tabs({ focus, width }: { focus: PaneId; width: number }) {
  return (
    <Rows
      lines={[
        fit(
          tabSpans(focus, width).flatMap(({ line }) => line),
          width,
        ),
      ]}
    />
  );
}
