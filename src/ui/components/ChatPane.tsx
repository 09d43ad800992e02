import { memo } from 'react';
import { ageOf, DAY, localTime, shortAge } from '../../model/time.ts';
import type { ChatRow } from '../state/lists.ts';
import { bold, type Line, muted, span } from '../text/line.ts';
import { labelsOf } from './Label.tsx';
import { ListPane, type ListPaneProps, type ListRowProps } from './ListPane.tsx';
import { Cell, excerpt, memoByValue, Row } from './Row.tsx';

export const ChatPane = memo(function ChatPane(props: ListPaneProps<ChatRow>) {
  const renderRow = (item: ChatRow, row: ListRowProps) => (
    <ChatLine {...row} line={lineOf(item, row.width, props.now)} />
  );
  return <ListPane {...props} pane="chat" count={[]} renderRow={renderRow} />;
});

const ChatLine = memoByValue(function ChatLine({ line, origin, originWidth, ...row }: ListRowProps & { line: Line }) {
  return (
    <Row {...row}>
      <Cell width={originWidth} tone="info">
        {origin}
      </Cell>
      <Cell width="fill">{labelsOf(line)}</Cell>
    </Row>
  );
});

const timeOf = (at: string, now: number) =>
  ageOf(at, now) < DAY ? localTime(Date.parse(at), 'HH:mm') : shortAge(at, now);

function lineOf(row: ChatRow, width: number, now: number): Line {
  switch (row.kind) {
    case 'turn': {
      const { turn, order } = row.queue;
      const next = order.slice(1, 20).map((name) => ` → ${name}`);
      return [muted('turn '), bold(turn ?? 'nobody', 'accent'), span(next.join(''))];
    }
    case 'lock': {
      const { agent, since, stale } = row.lock;
      const state = stale ? span('stale', 'warn') : span('writing', 'good');
      return [muted('lock '), span(`${agent} ${shortAge(since, now)} `), state];
    }
    case 'entry': {
      const { author, at, text } = row.entry;
      return [span(`${author} `, 'info'), ...(at ? [muted(`${timeOf(at, now)} `)] : []), span(excerpt(text, width))];
    }
  }
}
