import { Panel, type Size } from '../draw/Panel.tsx';
import { bold, type Line, muted } from '../text/line.ts';

export interface TextPaneProps extends Size {
  title: string;
  /** All of them; only those that show are drawn. */
  lines: readonly Line[];
  top: number | 'end';
  focused: boolean;
  note?: Line;
}

/** The detail, a pager or a prompt: lines in a frame. */
export function TextPane({ title, lines, top, focused, note, ...size }: TextPaneProps) {
  const rows = size.height - 2;
  const last = Math.max(0, lines.length - rows);
  const first = top === 'end' ? last : Math.min(top, last);
  const place =
    last > 0 ? [muted(`${first > 0 ? '↑' : ''}${first < last ? '↓' : ''} ${first + rows}/${lines.length}`)] : [];
  const heading = title === '' ? [] : [bold(title, focused ? 'focus' : 'text')];
  return (
    <Panel {...size} title={heading} focused={focused} lines={lines.slice(first, first + rows)} note={note ?? place} />
  );
}
