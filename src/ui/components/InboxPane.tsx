import { memo, useMemo } from 'react';
import { countUnread, countWaitingForOwner } from '../../model/inbox.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import { shortAge } from '../../model/time.ts';
import { widthOf } from '../../model/width.ts';
import type { Lists } from '../state/lists.ts';
import { agentTitle, itemNews } from '../text/agents.ts';
import { bold, span } from '../text/line.ts';
import { itemStyle, itemWord } from '../text/state-styles.ts';
import { Label } from './Label.tsx';
import { ListPane, type ListPaneProps, type ListRowProps } from './ListPane.tsx';
import { Cell, columnWidth, excerpt, memoByValue, Row, SecondLine } from './Row.tsx';

interface InboxPaneProps extends ListPaneProps<InboxItem>, Pick<Lists, 'groups' | 'agentsByRef'> {
  /** The refs of the items that came since the owner last looked. */
  newItems: ReadonlySet<string>;
  /** Whether rows give their reason, for want of a detail pane. */
  explains: boolean;
}

/** Below this width a row keeps its room for the title, and has no age. */
const NARROW = 50;

/** An item about an agent has that agent first and then its `news`. Any other has its title, and its agent `aside`. */
interface Words {
  subject: string;
  news: string;
  aside: string;
}

function wordsOf(item: InboxItem, { groups, agentsByRef }: Pick<Lists, 'groups' | 'agentsByRef'>): Words {
  const count = groups.get(item.ref)?.length;
  const agent = agentsByRef.get(`${item.source}:${item.agent}`);
  if (count) return { subject: `${count} agents`, news: item.request?.summary ?? '', aside: '' };
  if (item.subjectType !== 'agent' && !item.request) {
    return { subject: '', news: item.title, aside: agent ? agentTitle(agent) : (item.agent ?? '') };
  }
  const news = agent ? itemNews(item, agent) : item.title;
  const subject = agent ? agentTitle(agent) : '';
  // A team's own items name their agent in the middle of a sentence.
  const isNamed = news === item.title && ` ${news} `.includes(` ${subject} `);
  return { subject: isNamed ? '' : subject, news, aside: '' };
}

export const InboxPane = memo(function InboxPane({
  groups,
  agentsByRef,
  newItems,
  explains,
  ...props
}: InboxPaneProps) {
  const { width, now } = props;
  const { items } = props.list;
  const widths = useMemo(() => {
    const words = items.map((item) => wordsOf(item, { groups, agentsByRef }));
    return {
      word: columnWidth(items, itemWord, 13) + 2,
      subject: columnWidth(words, ({ subject }) => subject, width * (width < NARROW ? 0.25 : 0.36)),
      aside: columnWidth(words, ({ aside }) => aside, width < 72 ? 0 : width / 7),
    };
  }, [items, groups, agentsByRef, width]);
  const needs = countWaitingForOwner(items.flatMap((item) => groups.get(item.ref) ?? item));
  const unread = countUnread(items);
  const count = [
    bold(needs > 0 ? ` ${needs}` : '', 'bad'),
    span(unread > 0 ? `${needs > 0 ? ',' : ''} ${unread} unread` : '', 'good'),
  ];
  const renderRow = (item: InboxItem, row: ListRowProps) => (
    <InboxRow
      {...row}
      {...{ item, widths, explains }}
      words={wordsOf(item, { groups, agentsByRef })}
      isNew={(groups.get(item.ref) ?? [item]).some(({ ref }) => newItems.has(ref))}
      age={shortAge(item.since, now)}
    />
  );
  return <ListPane {...props} pane="inbox" count={count} renderRow={renderRow} />;
});

interface InboxRowProps extends ListRowProps {
  item: InboxItem;
  words: Words;
  widths: Record<'word' | 'subject' | 'aside', number>;
  isNew: boolean;
  age: string;
  explains: boolean;
}

/** A reason that would be cut to fewer columns than this is left out. */
const LEAST_REASON = 20;

const flagsOf = ({ request, holds }: InboxItem, isNarrow: boolean) => [
  ...(request?.partial ? ['partial'] : []),
  ...(holds > 0 && !isNarrow ? [`blocks ${holds}`] : []),
];

function reasonIn({ item, explains, width, widths, words, originWidth }: InboxRowProps, used: number): string {
  const spare = width - widths.word - originWidth - (words.subject ? widths.subject : widths.aside) - used - 14;
  const hasReason = explains && item.tier < 3 && item.subjectType !== 'message' && !item.request;
  return hasReason && spare >= LEAST_REASON ? excerpt(item.why, width) : '';
}

const InboxRow = memoByValue(function InboxRow(props: InboxRowProps) {
  const { item, width, widths, isTall } = props;
  const { subject, aside } = props.words;
  const { glyph, tone } = itemStyle(item);
  const isNarrow = width < NARROW;
  const news = excerpt(props.words.news, width);
  const newsTone = item.tier === 3 ? 'muted' : 'text';
  const flags = flagsOf(item, isNarrow);
  const reason = reasonIn(props, widthOf(news + flags.join('')));
  return (
    <>
      <Row {...props}>
        <Cell width={widths.word} tone={tone}>{`${glyph} ${itemWord(item)}`}</Cell>
        <Cell width={props.originWidth} tone="info">
          {props.origin}
        </Cell>
        {subject && (
          <Cell width={isTall ? 'fill' : widths.subject} bold>
            {subject}
          </Cell>
        )}
        <Cell width={isTall && subject ? 0 : 'fill'} tone={newsTone} bold={props.isNew}>
          {news}
          {reason && <Label tone="muted">{`  ${reason}`}</Label>}
        </Cell>
        {flags.map((flag) => (
          <Cell key={flag} tone="warn">
            {flag}
          </Cell>
        ))}
        {props.isNew && <Cell tone="accent">{isNarrow ? '•' : 'new'}</Cell>}
        <Cell width={aside === '' ? 0 : widths.aside} tone="muted">
          {aside}
        </Cell>
        <Cell width={isNarrow ? 0 : 3} align="right" tone="muted">
          {props.age}
        </Cell>
      </Row>
      {isTall && (
        <SecondLine width={width} indent={widths.word} tone={subject ? newsTone : 'muted'}>
          {subject ? news : excerpt(item.why, width)}
        </SecondLine>
      )}
    </>
  );
});
