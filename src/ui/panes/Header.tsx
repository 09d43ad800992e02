import { countNeeds } from '../../model/inbox.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { plural } from '../../model/text.ts';
import { HOUR, shortAge } from '../../model/time.ts';
import { throughput } from '../../model/timeline.ts';
import { isFinished } from '../../model/vocabulary.ts';
import { Rows } from '../draw/Rows.tsx';
import { bar, sparkline } from '../text/charts.ts';
import { bold, gap, joined, type Line, lineWidth, muted, span, spread } from '../text/line.ts';
import { toneOfBadge } from '../text/looks.ts';

export interface HeaderProps {
  width: number;
  snapshot: Snapshot;
  now: number;
  filter: string;
  running: string | null;
  /** Changes made while the owner was away. */
  unseen: number;
  /** `read-only` or `dry run`, if so. */
  manner: string;
  /** The key of the page that lists every source's badges. */
  moreKey: string;
}

/** The lower its `keep`, the sooner it goes when the line is too short. */
interface Part {
  side: 'left' | 'right';
  keep: number;
  line: Line;
  /** It may not go unnoticed, as a freeze or a live grant may not: when it goes, a count takes its place. */
  counts?: true;
}

export function Header({ width, moreKey, ...props }: HeaderProps) {
  const parts = partsOf(props).filter(({ line }) => lineWidth(line) > 0);
  const used = () => parts.reduce((sum, { line }) => sum + lineWidth(line) + 2, 1);
  const more: Part = { side: 'left', keep: 9, line: [] };
  let hidden = 0;
  while (parts.length > 1 && used() > width) {
    const least = Math.min(...parts.map(({ keep }) => keep));
    const at = parts.findLastIndex(({ keep }) => keep === least);
    if (!parts.splice(at, 1)[0]?.counts) continue;
    more.line = [bold(moreKey, 'accent'), span(` ${++hidden} more`)];
    if (hidden === 1) parts.splice(at, 0, more);
  }
  const side = (name: Part['side']) =>
    joined(
      parts.filter((part) => part.side === name).map(({ line }) => line),
      gap(2),
    );
  return <Rows lines={[[gap(1), ...spread(side('left'), side('right'), width - 2), gap(1)]]} />;
}

function partsOf({ snapshot, now, filter, running, unseen, manner }: Omit<HeaderProps, 'width' | 'moreKey'>): Part[] {
  const { sources, tasks, inbox, problems } = snapshot;
  const left = (keep: number, ...line: Line): Part => ({ side: 'left', keep, line });
  const right = (keep: number, ...line: Line): Part => ({ side: 'right', keep, line });
  let active = 0;
  let finished = 0;
  for (const { status } of tasks) {
    if (status === 'active') active++;
    if (isFinished(status)) finished++;
  }
  const needs = countNeeds(inbox);
  const names = [...new Set(sources.flatMap(({ name, host }) => (host === null ? [name] : [])))];
  const links = [...new Set(sources.flatMap(({ host }) => host ?? []))].map((host) =>
    sources.some((source) => source.host === host && source.stale)
      ? left(6, span(`${host} ✗`, 'warn'))
      : left(3, span(`${host} `), span('✓', 'good')),
  );
  const badges = sources.flatMap(({ badges: own, id, kind }) =>
    own.flatMap((badge): Part[] => {
      const text = id === kind ? badge.text : `${id.replace(`${kind}-`, '')} ${badge.text}`;
      if (badge.tone === 'bad' || badge.tone === 'warn') return [{ ...left(8, bold(text, badge.tone)), counts: true }];
      if (badge.tone === 'good') return [{ ...left(6, span(text, 'good')), counts: true }];
      // The usual state of each of several sources would only be noise.
      return id === kind ? [left(3, span(text, toneOfBadge(badge)))] : [];
    }),
  );
  const stale = sources.find((source) => source.stale)?.stale;
  const done = throughput(tasks, now, HOUR, 12);
  const hasErrors = problems.some(({ severity }) => severity === 'error');
  // What cannot be read may hold anything.
  const isSure = sources.length > 0 && !hasErrors && !stale;
  const calm = isSure ? span('✓ all clear', 'good') : muted(sources.length > 0 ? 'inbox empty' : 'no swarm');
  return [
    left(4, bold('swarmtop', 'accent')),
    left(2, span(names.length > 2 ? `${names[0]} +${names.length - 1}` : names.join(' · '))),
    ...badges,
    ...links,
    left(7, bold(manner, 'warn')),
    left(9, bold(filter && `/${filter}`, 'info')),
    left(8, span(running ? `${running}…` : '', 'accent')),
    right(10, needs > 0 ? bold(`! ${needs} ${needs === 1 ? 'needs' : 'need'} you`, 'bad') : calm),
    right(4, ...(unseen > 0 ? [bold('T', 'accent'), span(` ${unseen} new`)] : [])),
    right(4, span(tasks.length > 0 ? `${active} active` : '')),
    right(5, span(tasks.length > 0 ? `${finished}/${tasks.length} done` : '')),
    right(2, ...(tasks.length > 0 ? bar(finished, tasks.length, 10) : [])),
    right(0, ...(done.some(Boolean) ? [...sparkline(done), muted(' 12h')] : [])),
    right(6, span(problems.length > 0 ? plural(problems.length, 'problem') : '', hasErrors ? 'bad' : 'warn')),
    stale
      ? right(7, span(`stale ${shortAge(stale.since, now)}`.replace(/ (now)?$/, ''), 'warn'))
      : right(1, span('live', 'good')),
  ];
}
