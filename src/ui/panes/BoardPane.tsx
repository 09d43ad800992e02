import type { Task } from '../../model/snapshot.ts';
import { shortAge } from '../../model/time.ts';
import { emptyLines, listRow, position, staleRow } from '../draw/ListPanel.tsx';
import { Panel, paneTitle, type Size } from '../draw/Panel.tsx';
import type { BoardShape } from '../state/layout.ts';
import type { ListView } from '../state/lists.ts';
import { COLUMNS, type ColumnId } from '../state/state.ts';
import { bold, fit, gap, joined, type Line, muted, span, spread, type Tone } from '../text/line.ts';
import { TASK_LOOKS } from '../text/looks.ts';
import { hostOf } from './origin.ts';

export interface BoardProps extends Size, Record<ColumnId, ListView<Task>> {
  shape: BoardShape;
  column: ColumnId;
  focused: boolean;
  marks: ReadonlySet<string>;
  stale: ReadonlySet<string>;
  empty: string;
  now: number;
}

const TONES: Record<ColumnId, Tone> = { Open: 'text', Active: 'accent', Stuck: 'warn', Done: 'good' };
/** The statuses that their column's heading does not already name. */
const NAMED = new Set(['backlog', 'review', 'failed', 'blocked', 'unknown', 'skipped']);

export function BoardPane(props: BoardProps) {
  const { shape, column, focused, marks, now, width, height } = props;
  const heading = (id: ColumnId): Line => [bold(id, TONES[id]), muted(` ${props[id].items.length}`)];
  const cell = (id: ColumnId, room: number, line: number): Line => {
    const { items, top, index } = props[id];
    const at = top + Math.floor(line / shape.card);
    const task = items[at];
    if (!task) return [gap(room)];
    const isFirst = line % shape.card === 0;
    const first = () =>
      props.stale.has(task.source)
        ? staleRow(firstLine(task, room - 8, shape.card))
        : firstLine(task, room - 2, shape.card);
    const text = isFirst ? first() : secondLine(task, now);
    return listRow(
      fit(text, room - 2),
      room,
      focused && id === column && at === index,
      marks.has(task.ref) && isFirst,
      isFirst,
    );
  };
  const tabs = joined(
    COLUMNS.map((id) => (id === column ? heading(id) : [muted(`${id} ${props[id].items.length}`)])),
    gap(width < 46 ? 1 : 3),
  );
  const headings =
    shape.columns.length > 1
      ? shape.columns.flatMap(({ id, width: room }) => fit([gap(1), ...heading(id)], room))
      : [gap(1), ...tabs];
  const rows = Array.from({ length: shape.rows * shape.card }, (_, line) =>
    shape.columns.flatMap(({ id, width: room }) => cell(id, room, line)),
  );
  const total = COLUMNS.reduce((sum, id) => sum + props[id].items.length, 0);
  return (
    <Panel
      width={width}
      height={height}
      title={paneTitle(2, 'Tasks', focused, ...(total > 0 ? [muted(` ${total}`)] : []))}
      focused={focused}
      lines={total > 0 ? [headings, ...rows] : emptyLines(props.empty, width)}
      note={focused ? position(props[column]) : []}
      flush
    />
  );
}

function firstLine(task: Task, width: number, card: number): Line {
  const { glyph, tone } = TASK_LOOKS[task.status];
  const isQuiet = task.status === 'done' || task.status === 'skipped' || task.status === 'backlog';
  const left = [
    span(`${glyph} `, tone),
    ...hostOf(task),
    // Dependencies, issues and pull requests are spoken of by number.
    muted(width >= 20 ? (/^\d{1,6}(?=$|-\D)/.exec(task.id)?.[0].concat(' ') ?? '') : ''),
    span(task.title.slice(0, 2 * width), isQuiet ? 'muted' : 'text'),
  ];
  const tag = NAMED.has(task.status) ? span(task.status, tone) : muted(task.agent?.slice(0, 12) ?? '');
  return card === 1 && width >= 32 ? spread(left, [tag], width) : left;
}

function secondLine(task: Task, now: number): Line {
  const status = NAMED.has(task.status) ? [span(`${task.status} `, TASK_LOOKS[task.status].tone)] : [];
  return [gap(2), ...status, muted([task.agent, shortAge(task.updatedAt, now)].filter(Boolean).join(' · '))];
}
