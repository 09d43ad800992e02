import { memo, useMemo } from 'react';
import type { Task } from '../../model/snapshot.ts';
import { shortAge } from '../../model/time.ts';
import { isFinished } from '../../model/vocabulary.ts';
import { TASK_STYLES } from '../text/state-styles.ts';
import { countOf, ListPane, type ListPaneProps, type ListRowProps } from './ListPane.tsx';
import { Cell, columnWidth, excerpt, memoByValue, Row } from './Row.tsx';

/** Dependencies, issues and pull requests are spoken of by the number at the start of their id. */
export const taskNumber = ({ id }: Task): string => /^\d{1,6}(?=$|-\D)/.exec(id)?.[0] ?? '';

export const titleTone = ({ status }: Task) => (isFinished(status) || status === 'backlog' ? 'muted' : 'text');

/** The tasks, one on each line. The title gets the room, and the other columns go first in a narrow pane. */
export const TaskTable = memo(function TaskTable(props: ListPaneProps<Task>) {
  const { width, now } = props;
  const { items } = props.list;
  const numberWidth = useMemo(
    () => (width < 50 ? 0 : items.reduce((widest, task) => Math.max(widest, taskNumber(task).length), 0)),
    [items, width],
  );
  const agentWidth = useMemo(
    () => columnWidth(items, ({ agent }) => agent, width < 56 ? 0 : width / 7),
    [items, width],
  );
  const renderRow = (task: Task, row: ListRowProps) => (
    <TaskRow {...row} {...{ task, numberWidth, agentWidth }} age={width < 72 ? null : shortAge(task.updatedAt, now)} />
  );
  return <ListPane {...props} pane="tasks" count={countOf(items)} renderRow={renderRow} />;
});

interface TaskRowProps extends ListRowProps {
  task: Task;
  numberWidth: number;
  agentWidth: number;
  age: string | null;
}

const TaskRow = memoByValue(function TaskRow(props: TaskRowProps) {
  const { task, age } = props;
  const { glyph, tone } = TASK_STYLES[task.status];
  return (
    <Row {...props}>
      <Cell width={9} tone={tone}>{`${glyph} ${task.status}`}</Cell>
      <Cell width={props.originWidth} tone="info">
        {props.origin}
      </Cell>
      <Cell width={props.numberWidth} align="right" tone="muted">
        {taskNumber(task)}
      </Cell>
      <Cell width="fill" tone={titleTone(task)}>
        {excerpt(task.title, props.width)}
      </Cell>
      <Cell width={props.agentWidth} tone="muted">
        {task.agent}
      </Cell>
      <Cell width={age === null ? 0 : 3} align="right" tone="muted">
        {age}
      </Cell>
    </Row>
  );
});
