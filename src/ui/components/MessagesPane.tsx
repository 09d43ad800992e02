import { memo } from 'react';
import type { Message } from '../../model/snapshot.ts';
import { sameName } from '../../model/text.ts';
import { OWNER } from '../../model/vocabulary.ts';
import { span } from '../text/line.ts';
import { Label } from './Label.tsx';
import { countOf, ListPane, type ListPaneProps, type ListRowProps } from './ListPane.tsx';
import { Cell, excerpt, memoByValue, Row } from './Row.tsx';

interface MessagesPaneProps extends ListPaneProps<Message> {
  /** The board's limit, when a single board is all that is listed. */
  capacity: number | null;
}

export const MessagesPane = memo(function MessagesPane({ capacity, ...props }: MessagesPaneProps) {
  const { items } = props.list;
  const count =
    capacity === null
      ? countOf(items)
      : [span(` ${items.length} of ${capacity} messages`, items.length >= capacity ? 'warn' : 'muted')];
  return (
    <ListPane
      {...props}
      pane="messages"
      count={count}
      renderRow={(message, row) => <MessageRow {...row} message={message} />}
    />
  );
});

const MessageRow = memoByValue(function MessageRow({
  message,
  origin,
  originWidth,
  ...row
}: ListRowProps & { message: Message }) {
  const { from, to, type, summary } = message;
  return (
    <Row {...row}>
      <Cell width={originWidth} tone="info">
        {origin}
      </Cell>
      <Cell width="fill">
        <Label tone={sameName(to, OWNER) ? 'info' : 'accent'}>{`${from} → ${to} `}</Label>
        {row.width >= 56 && <Label tone="muted">{`${type} `}</Label>}
        {excerpt(summary, row.width)}
      </Cell>
    </Row>
  );
});
