import { countNeeds } from '../../model/inbox.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import { shortAge } from '../../model/time.ts';
import { ListPanel, type ListProps, visibleItems } from '../draw/ListPanel.tsx';
import { paneTitle } from '../draw/Panel.tsx';
import { bold, fit, gap, type Line, muted, span, spread } from '../text/line.ts';
import { itemLook } from '../text/looks.ts';
import { hostOf } from './origin.ts';

export interface InboxProps extends ListProps<InboxItem> {
  now: number;
  /** Whether to give each item's reason in its row, for want of a detail beside the list, or with room to spare. */
  explain: boolean;
}

export function InboxPane({ now, explain, ...props }: InboxProps) {
  const needs = countNeeds(props.list.items);
  const kindWidth = Math.min(
    11,
    Math.max(props.width < 60 ? 0 : 8, ...visibleItems(props.list).map(({ kind }) => kind.length)),
  );
  const row = (item: InboxItem, width: number): Line => {
    const { glyph, tone } = itemLook(item);
    const title = span(item.title, item.tier === 3 ? 'muted' : 'text');
    const why =
      explain && item.tier < 3 && item.subjectType !== 'message' ? [muted(`  ${item.why.slice(0, width)}`)] : [];
    const holds = item.holds > 0 && width > 50 ? [span(`holds ${item.holds}  `, 'warn')] : [];
    const who = width > (explain ? 104 : 70) && item.agent ? [muted(`${item.agent.slice(0, 14)}  `)] : [];
    const left = [
      span(`${glyph} `, tone),
      ...fit([span(item.kind, tone)], kindWidth),
      gap(1),
      ...hostOf(item),
      title,
      ...why,
    ];
    return spread(left, [...holds, ...who, muted(shortAge(item.since, now).padStart(3))], width);
  };
  const count = needs > 0 ? [bold(` ${needs}`, 'bad')] : [];
  return <ListPanel {...props} title={paneTitle(1, 'Inbox', props.focused, ...count)} row={row} />;
}
