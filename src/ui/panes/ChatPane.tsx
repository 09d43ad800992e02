import { ageOf, DAY, localTime, shortAge } from '../../model/time.ts';
import { ListPanel, type ListProps } from '../draw/ListPanel.tsx';
import { paneTitle } from '../draw/Panel.tsx';
import type { ChatRow } from '../state/lists.ts';
import { bold, type Line, muted, span } from '../text/line.ts';
import { hostOf } from './origin.ts';

export function ChatPane({ now, ...props }: ListProps<ChatRow> & { now: number }) {
  const row = (item: ChatRow, width: number): Line => [...hostOf(item), ...chatLine(item, width, now)];
  return <ListPanel {...props} title={paneTitle(5, 'Chat', props.focused)} row={row} />;
}

function chatLine(row: ChatRow, width: number, now: number): Line {
  if (row.kind === 'turn') {
    const arrow = width >= 30 ? ' → ' : '→';
    const next = row.queue.order.slice(1, 20).map((name) => arrow + name);
    return [muted('turn '), bold(row.queue.turn ?? 'nobody', 'accent'), span(next.join(''))];
  }
  if (row.kind === 'lock') {
    const { agent, since, stale } = row.lock;
    return [
      muted('lock '),
      span(`${agent} ${shortAge(since, now)} `),
      stale ? span('stale', 'warn') : span('writing', 'good'),
    ];
  }
  const { author, at, text } = row.entry;
  const time =
    at === null || width < 30 ? '' : ageOf(at, now) < DAY ? localTime(Date.parse(at), 'HH:mm') : shortAge(at, now);
  return [
    span(`${author} `, 'info'),
    muted(time && `${time} `),
    span(
      text
        .trim()
        .slice(0, 2 * width)
        .replace(/\s+/g, ' '),
    ),
  ];
}
