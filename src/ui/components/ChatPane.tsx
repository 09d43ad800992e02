import { memo } from 'react';
import { ageOf, DAY, localTime, shortAge } from '../../model/time.ts';
import type { ChatRow } from '../state/chat-rows.ts';
import { Label } from './Label.tsx';
import { ListPane, type ListPaneProps, type ListRowProps } from './ListPane.tsx';
import { Cell, excerpt, Row } from './Row.tsx';

export const ChatPane = memo(function ChatPane(props: ListPaneProps<ChatRow>) {
  const renderRow = (item: ChatRow, { origin, originWidth, ...row }: ListRowProps) => (
    <Row {...row}>
      <Cell width={originWidth} tone="info">
        {origin}
      </Cell>
      <Cell width="fill">
        <ChatLine row={item} width={row.width} now={props.now} />
      </Cell>
    </Row>
  );
  return <ListPane {...props} pane="chat" count={[]} renderRow={renderRow} />;
});

const timeOf = (at: string, now: number) =>
  ageOf(at, now) < DAY ? localTime(Date.parse(at), 'HH:mm') : shortAge(at, now);

function ChatLine({ row, width, now }: { row: ChatRow; width: number; now: number }) {
  switch (row.kind) {
    case 'turn':
      return (
        <>
          <Label tone="muted">turn </Label>
          <Label tone="accent" bold>
            {row.queue.turn ?? 'nobody'}
          </Label>
          <Label>{row.queue.order.slice(1, 20).map((name) => ` → ${name}`)}</Label>
        </>
      );
    case 'lock':
      return (
        <>
          <Label tone="muted">lock </Label>
          <Label>{`${row.lock.agent} ${shortAge(row.lock.since, now)} `}</Label>
          {row.lock.stale ? <Label tone="warn">stale</Label> : <Label tone="good">writing</Label>}
        </>
      );
    case 'entry':
      return (
        <>
          <Label tone="info">{`${row.entry.author} `}</Label>
          {row.entry.at && <Label tone="muted">{`${timeOf(row.entry.at, now)} `}</Label>}
          <Label>{excerpt(row.entry.text, width)}</Label>
        </>
      );
  }
}
