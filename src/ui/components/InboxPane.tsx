import { memo, useMemo } from 'react';
import { countWaitingForOwner } from '../../model/inbox.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import { shortAge } from '../../model/time.ts';
import { widthOf } from '../../model/width.ts';
import type { Lists } from '../state/lists.ts';
import { bold } from '../text/line.ts';
import { itemStyle, itemWord } from '../text/state-styles.ts';
import { Label } from './Label.tsx';
import { ListPane, type ListPaneProps, type ListRowProps } from './ListPane.tsx';
import { Cell, columnWidth, excerpt, memoByValue, Row } from './Row.tsx';

interface InboxPaneProps extends ListPaneProps<InboxItem> {
  groups: Lists['groups'];
  /** The refs of the items that came since the owner last looked. */
  newItems: ReadonlySet<string>;
  /** The display name of an item's agent. */
  agentNameOf(item: InboxItem): string;
  /** Whether rows give their reason, for want of a detail pane. */
  explains: boolean;
}

/** Below this width a row keeps its room for the title: it has shorter words, and no age. */
const NARROW = 50;
const SHORT_WORDS = new Map([
  ['question', 'asks'],
  ['finished', 'done'],
  ['not delivered', 'unsent'],
]);

const wordFor = (item: InboxItem, isNarrow: boolean) => (isNarrow && SHORT_WORDS.get(itemWord(item))) || itemWord(item);

export const InboxPane = memo(function InboxPane({
  groups,
  newItems,
  agentNameOf,
  explains,
  ...props
}: InboxPaneProps) {
  const { width, now } = props;
  const { items } = props.list;
  const wordWidth = useMemo(() => columnWidth(items, (item) => wordFor(item, width - 2 < NARROW), 13), [items, width]);
  const agentWidth = useMemo(
    () => columnWidth(items, agentNameOf, width < 72 ? 0 : width / 7),
    [items, agentNameOf, width],
  );
  const needs = countWaitingForOwner(items.flatMap((item) => groups.get(item.ref) ?? item));
  const renderRow = (item: InboxItem, row: ListRowProps) => {
    const members = groups.get(item.ref) ?? [item];
    return (
      <InboxRow
        {...row}
        {...{ item, wordWidth, agentWidth, explains }}
        agent={members.length > 1 ? '' : agentNameOf(item)}
        count={members.length}
        isNew={members.some(({ ref }) => newItems.has(ref))}
        age={shortAge(item.since, now)}
      />
    );
  };
  return <ListPane {...props} pane="inbox" count={needs > 0 ? [bold(` ${needs}`, 'bad')] : []} renderRow={renderRow} />;
});

interface InboxRowProps extends ListRowProps {
  item: InboxItem;
  wordWidth: number;
  agent: string;
  agentWidth: number;
  /** How many identical requests the row stands for. */
  count: number;
  isNew: boolean;
  age: string;
  explains: boolean;
}

/** A reason that would be cut to fewer columns than this is left out. */
const LEAST_REASON = 20;

/** A request's title starts with its agent's name, which gives way where it would cut the command. */
function titleOf({ item, count, width, wordWidth, originWidth }: InboxRowProps): string {
  const fits = widthOf(item.title) <= width - wordWidth - originWidth - 16;
  return item.request && (count > 1 || !fits) ? item.request.summary : item.title;
}

const InboxRow = memoByValue(function InboxRow(props: InboxRowProps) {
  const { item, width, count, agent } = props;
  const { glyph, tone } = itemStyle(item);
  const isNarrow = width < NARROW;
  const title = excerpt(titleOf(props), width);
  const blocks = item.holds > 0 && !isNarrow ? `blocks ${item.holds}` : '';
  const spare = width - props.wordWidth - props.originWidth - props.agentWidth - widthOf(title + blocks) - 16;
  const hasReason = props.explains && item.tier < 3 && item.subjectType !== 'message' && !item.request;
  return (
    <Row {...props}>
      <Cell width={props.wordWidth + 2} tone={tone}>{`${glyph} ${wordFor(item, isNarrow)}`}</Cell>
      <Cell width={props.originWidth} tone="info">
        {props.origin}
      </Cell>
      <Cell width="fill" tone={item.tier === 3 ? 'muted' : 'text'} bold={props.isNew}>
        {title}
        {hasReason && spare >= LEAST_REASON && <Label tone="muted">{`  ${excerpt(item.why, width)}`}</Label>}
      </Cell>
      {count > 1 && <Cell tone="warn">{isNarrow ? `(${count})` : `(${count} agents)`}</Cell>}
      {blocks && <Cell tone="warn">{blocks}</Cell>}
      {props.isNew && <Cell tone="accent">{isNarrow ? '•' : 'new'}</Cell>}
      <Cell width={agent === '' ? 0 : props.agentWidth} tone="muted">
        {agent}
      </Cell>
      <Cell width={isNarrow ? 0 : 3} align="right" tone="muted">
        {props.age}
      </Cell>
    </Row>
  );
});
