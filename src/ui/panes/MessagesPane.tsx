import type { Message } from '../../model/snapshot.ts';
import { OWNER } from '../../model/vocabulary.ts';
import { ListPanel, type ListProps } from '../draw/ListPanel.tsx';
import { paneTitle } from '../draw/Panel.tsx';
import { type Line, muted, span } from '../text/line.ts';
import { hostOf } from './origin.ts';

/** `capacity` is the board's limit, when a single board is all that is listed. */
export function MessagesPane({ capacity, ...props }: ListProps<Message> & { capacity: number | null }) {
  const { length } = props.list.items;
  const row = (message: Message, width: number): Line => {
    const isForOwner = message.to.toLowerCase() === OWNER;
    const type = width >= 44 ? [muted(`${message.type} `)] : [];
    const route = span(`${message.from}${width >= 30 ? ' → ' : '→'}${message.to} `, isForOwner ? 'info' : 'accent');
    return [...hostOf(message), route, ...type, span(message.summary.slice(0, 2 * width))];
  };
  const count = capacity === null ? (length > 0 ? ` ${length}` : '') : ` ${length}/${capacity}`;
  const title = paneTitle(
    4,
    'BBS',
    props.focused,
    span(count, capacity !== null && length >= capacity ? 'warn' : 'muted'),
  );
  return <ListPanel {...props} title={title} row={row} />;
}
