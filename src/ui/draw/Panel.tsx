import { bold, clip, fit, gap, type Line, lineWidth, span } from '../text/line.ts';
import { Rows } from './Rows.tsx';

export interface Size {
  width: number;
  height: number;
}

interface PanelProps extends Size {
  title: Line;
  focused: boolean;
  /** Only the visible lines. They get a column of margin on each side, unless `flush`. */
  lines: Line[];
  flush?: boolean;
  /** In the bottom border. */
  note?: Line;
}

export const paneTitle = (number: number, name: string, focused: boolean, ...rest: Line): Line => [
  span(`${number} `, 'muted'),
  bold(name, focused ? 'focus' : 'text'),
  ...rest,
];

/** A bordered pane. Without colour, the focused one is told by its brackets. */
export function Panel({ width, height, title, focused, lines, flush, note = [] }: PanelProps) {
  const edge = (text: string) => span(text, focused ? 'focus' : 'border');
  const label = (line: Line, [open, close]: string): Line =>
    line.length > 0 ? [edge(open ?? ' '), ...clip(line, width - 6), edge(close ?? ' ')] : [];
  const rule = (used: Line) => '─'.repeat(Math.max(0, width - 3 - lineWidth(used)));
  const top = label(title, focused ? '[]' : '  ');
  const bottom = label(note, '  ');
  const body = Array.from({ length: Math.max(0, height - 2) }, (_, row): Line => {
    const line = lines[row] ?? [];
    return [edge('│'), ...fit(flush ? line : [gap(1), ...clip(line, width - 4)], width - 2), edge('│')];
  });
  return (
    <Rows
      lines={[[edge('╭─'), ...top, edge(`${rule(top)}╮`)], ...body, [edge(`╰${rule(bottom)}`), ...bottom, edge('─╯')]]}
    />
  );
}
