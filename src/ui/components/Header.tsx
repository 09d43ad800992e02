/** The dashboard's top line. */

import { Box } from 'ink';
import { memo } from 'react';
import { countUnread, countWaitingForOwner } from '../../model/inbox.ts';
import type { Snapshot, SourceInfo } from '../../model/snapshot.ts';
import { plural } from '../../model/text.ts';
import { HOUR, shortAge } from '../../model/time.ts';
import { throughput } from '../../model/timeline.ts';
import { isRunningAgents } from '../actions/offers.ts';
import { type ListedRow, RowOrigins } from '../state/origins.ts';
import { bar, sparkline } from '../text/charts.ts';
import { bold, gap, joined, type Line, lineWidth, muted, span } from '../text/line.ts';
import { toneOfBadge } from '../text/state-styles.ts';
import { useTerminalSize } from './contexts.ts';
import { StyledLine } from './Label.tsx';

// What the header says, and what it leaves out first when it is short of room.

interface HeaderFacts {
  snapshot: Snapshot;
  now: number;
  projects: readonly string[];
  /** The project that the panes are narrowed to. */
  project: string | null;
  filter: string;
  /** The step of a long action that is under way. */
  running: string | null;
  /** How many changes came while the owner was away. */
  unseen: number;
  /** What holds for the whole run, such as `read-only`. */
  banner: string;
  /** The keys of the page that lists every source's badges, and of the timeline. */
  problemsKey: string;
  timelineKey: string;
}

interface HeaderPart {
  side: 'left' | 'right';
  /** The lower this is, the sooner the part goes. */
  priority: number;
  line: Line;
  /** Marks a part that the owner must know of, such as a freeze. If it does not fit, the header says `1 more`. */
  isCounted?: true;
}

const left = (priority: number, ...line: Line): HeaderPart => ({ side: 'left', priority, line });
const right = (priority: number, ...line: Line): HeaderPart => ({ side: 'right', priority, line });
const counted = (count: number, word: string) => span(count > 0 ? `${count} ${word}` : '');

function headerParts(facts: HeaderFacts, width: number): HeaderPart[] {
  const parts = [...identityParts(facts), ...progressParts(facts), ...healthParts(facts)].filter(
    ({ line }) => lineWidth(line) > 0,
  );
  const usedWidth = () => parts.reduce((sum, { line }) => sum + lineWidth(line) + 2, 0);
  const more = left(9);
  let hidden = 0;
  while (parts.length > 1 && usedWidth() > width) {
    const lowest = Math.min(...parts.map(({ priority }) => priority));
    const at = parts.findLastIndex(({ priority }) => priority === lowest);
    if (!parts.splice(at, 1)[0]?.isCounted) continue;
    more.line = [bold(facts.problemsKey, 'accent'), span(` ${++hidden} more`)];
    if (hidden === 1) parts.splice(at, 0, more);
  }
  return parts;
}

function identityParts({ snapshot, projects, project, filter, running, banner }: HeaderFacts): HeaderPart[] {
  const { sources } = snapshot;
  const names =
    projects.length > 0 ? projects : [...new Set(sources.flatMap(({ name, host }) => (host === null ? [name] : [])))];
  const links = [...new Set(sources.flatMap(({ host }) => host ?? []))].map((host) =>
    sources.some((source) => source.host === host && source.stale)
      ? left(6, span(`${host} ✗`, 'warn'))
      : left(3, span(`${host} `), span('✓', 'good')),
  );
  return [
    left(4, bold('swarmtop', 'accent')),
    project === null
      ? left(2, span(names.length > 2 ? `${names.length} projects` : names.join(' · ')))
      : left(9, bold(`only ${project}`, 'info')),
    ...sources.flatMap(badgeParts),
    ...links,
    left(7, bold(banner, 'warn')),
    left(9, bold(filter && `/${filter}`, 'info')),
    left(8, span(running ? `${running}…` : '', 'accent')),
  ];
}

function badgeParts({ badges, id, kind }: SourceInfo): HeaderPart[] {
  return badges.flatMap((badge): HeaderPart[] => {
    const text = id === kind ? badge.text : `${id.replace(`${kind}-`, '')} ${badge.text}`;
    if (badge.tone === 'bad' || badge.tone === 'warn') return [{ ...left(8, bold(text, badge.tone)), isCounted: true }];
    if (badge.tone === 'good') return [{ ...left(6, span(text, 'good')), isCounted: true }];
    // The usual state of each of several sources would only be noise.
    return id === kind ? [left(3, span(text, toneOfBadge(badge)))] : [];
  });
}

/** The rows that the totals count: those of the project that the panes are narrowed to, or all. */
function countedRows({ snapshot, project }: HeaderFacts): Pick<Snapshot, 'inbox' | 'tasks' | 'agents'> {
  if (project === null) return snapshot;
  const origins = new RowOrigins(snapshot);
  const own = <Row extends ListedRow>(rows: Row[]) => rows.filter((row) => origins.projectOf(row) === project);
  return { inbox: own(snapshot.inbox), tasks: own(snapshot.tasks), agents: own(snapshot.agents) };
}

/** Narrowing to a project never hides that something waits in another. */
function needsPart(needs: number, { inbox, sources, problems }: Snapshot): HeaderPart {
  const own = needs > 0 ? [bold(`! ${needs} ${needs === 1 ? 'needs' : 'need'} you`, 'bad')] : [];
  const elsewhere = countWaitingForOwner(inbox) - needs;
  if (elsewhere > 0) return right(10, ...own, span(`${needs > 0 ? ',' : '!'} ${elsewhere} elsewhere`, 'warn'));
  if (needs > 0) return right(10, ...own);
  if (sources.length === 0) return right(10, muted('no swarm'));
  if (countUnread(inbox) > 0) return right(10);
  // A file, a tmux server or a machine that cannot be read may hold anything.
  const isSure =
    !problems.some(({ severity, source }) => severity === 'error' || isRunningAgents(source?.split('@')[0])) &&
    !sources.some(({ stale }) => stale);
  return right(10, isSure ? span('✓ all clear', 'good') : muted('inbox empty'));
}

function progressParts(facts: HeaderFacts): HeaderPart[] {
  const { snapshot, now, unseen, timelineKey } = facts;
  const { inbox, tasks, agents } = countedRows(facts);
  const tasksThatAre = (status: string) => tasks.filter((task) => task.status === status).length;
  const agentsThatAre = (state: string) => agents.filter((agent) => agent.state === state).length;
  const unread = countUnread(inbox);
  const done = tasksThatAre('done');
  const pace = throughput(tasks, now, HOUR, 12);
  return [
    needsPart(countWaitingForOwner(inbox), snapshot),
    right(8, span(unread > 0 ? `${unread} unread` : '', 'good')),
    right(4, ...(unseen > 0 ? [bold(timelineKey, 'accent'), span(` ${unseen} new`)] : [])),
    right(4, counted(agentsThatAre('active'), 'working')),
    right(2, counted(agentsThatAre('idle'), 'idle')),
    right(5, span(tasks.length > 0 ? `${done}/${tasks.length} done` : '')),
    right(5, counted(tasksThatAre('skipped'), 'skipped')),
    right(1, ...(tasks.length > 0 ? bar(done, tasks.length, 10) : [])),
    right(0, ...(pace.some(Boolean) ? [...sparkline(pace), muted(' 12h')] : [])),
  ];
}

function healthParts({ snapshot: { problems, sources }, now }: HeaderFacts): HeaderPart[] {
  const hasErrors = problems.some(({ severity }) => severity === 'error');
  const stale = sources.find((source) => source.stale)?.stale;
  return [
    right(6, span(problems.length > 0 ? plural(problems.length, 'problem') : '', hasErrors ? 'bad' : 'warn')),
    stale
      ? right(7, span(`stale ${shortAge(stale.since, now)}`.replace(/ (now)?$/, ''), 'warn'))
      : right(1, span('live', 'good')),
  ];
}

export const Header = memo(function Header(facts: HeaderFacts) {
  const { width } = useTerminalSize();
  const parts = headerParts(facts, width);
  const lineAt = (side: HeaderPart['side']) =>
    joined(
      parts.filter((part) => part.side === side).map(({ line }) => line),
      gap(2),
    );
  return (
    <Box width={width} height={1} flexShrink={0} paddingX={1} justifyContent="space-between">
      <StyledLine line={lineAt('left')} />
      <StyledLine line={lineAt('right')} />
    </Box>
  );
});
