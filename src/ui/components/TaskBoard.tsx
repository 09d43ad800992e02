import { Box } from 'ink';
import type { Task } from '../../model/snapshot.ts';
import { boardColumns } from '../state/board.ts';
import type { ListView } from '../state/cursor.ts';
import { COLUMNS, type ColumnId } from '../state/state.ts';
import type { Tone } from '../text/line.ts';
import { TASK_STYLES } from '../text/state-styles.ts';
import { Label } from './Label.tsx';
import { countOf, EmptyNote, type ListPaneProps, paneTitle, positionIn } from './ListPane.tsx';
import { Pane } from './Pane.tsx';
import { Cell, excerpt, memoByValue, Row, type RowState } from './Row.tsx';
import { taskNumber, titleTone } from './TaskTable.tsx';

interface TaskBoardProps extends ListPaneProps<Task> {
  columns: Record<ColumnId, ListView<Task>>;
  /** The column that has the cursor. */
  current: ColumnId;
}

const TONES: Record<ColumnId, Tone> = { Open: 'text', Active: 'accent', Blocked: 'warn', Done: 'good' };

/** The tasks in a column for each state. */
export function TaskBoard({ width, height, list, columns, current, focused, marks, origins, empty }: TaskBoardProps) {
  const items = {
    Open: columns.Open.items,
    Active: columns.Active.items,
    Blocked: columns.Blocked.items,
    Done: columns.Done.items,
  };
  const shown = list.items.length > 0 ? boardColumns(width, items, current) : [];
  const title = paneTitle('tasks', focused, countOf(list.items));
  return (
    <Pane
      width={width}
      height={height}
      title={title}
      focused={focused}
      note={focused ? positionIn(columns[current]) : []}
    >
      <Box height={height - 2} flexShrink={0}>
        {shown.map(({ id, width: columnWidth }) => {
          const { items, top, rows, index } = columns[id];
          return (
            <Box key={id} width={columnWidth} flexDirection="column" flexShrink={0}>
              <Box paddingLeft={1} columnGap={1} height={1}>
                {(shown.length > 1 ? [id] : COLUMNS).map((named) => (
                  <Label key={named} bold={named === id} tone={named === id ? TONES[id] : 'muted'}>
                    {`${named} ${columns[named].items.length}`}
                  </Label>
                ))}
              </Box>
              {items.slice(top, top + rows).map((task, offset) => (
                <TaskCard
                  key={task.ref}
                  task={task}
                  origin={origins.labelOf(task)}
                  width={columnWidth}
                  selected={focused && id === current && top + offset === index}
                  marked={marks.has(task.ref)}
                  stale={origins.isStale(task)}
                />
              ))}
            </Box>
          );
        })}
        {shown.length === 0 && <EmptyNote text={empty} width={width} rows={height - 2} />}
      </Box>
    </Pane>
  );
}

/** The statuses that their column's heading does not already name. */
const NAMED = new Set(['backlog', 'review', 'failed', 'unknown', 'skipped']);

const TaskCard = memoByValue(function TaskCard({ task, origin, ...row }: RowState & { task: Task; origin: string }) {
  const { glyph, tone } = TASK_STYLES[task.status];
  const isNamed = NAMED.has(task.status);
  return (
    <Row {...row}>
      <Cell tone={tone}>{glyph}</Cell>
      <Cell width="fill" tone={titleTone(task)}>
        {origin && <Label tone="info">{`${origin} `}</Label>}
        {excerpt(`${taskNumber(task)} ${task.title}`, row.width)}
      </Cell>
      {row.width >= 40 && (
        <Cell tone={isNamed ? tone : 'muted'}>{isNamed ? task.status : task.agent?.slice(0, 10)}</Cell>
      )}
    </Row>
  );
});
