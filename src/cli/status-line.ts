import { writeSync } from 'node:fs';
import { isInterruptedChange } from '../files/interrupted-changes.ts';
import { countUnread, countWaitingForOwner, isNew, leadingItem } from '../model/inbox.ts';
import { maskSecrets } from '../model/secrets.ts';
import type { InboxItem, Snapshot, Task } from '../model/snapshot.ts';
import { oneLine, plural, shorten } from '../model/text.ts';
import { ago, MINUTE, toIso } from '../model/time.ts';
import { type HostCount, loadHostCounts, narrowToSource } from '../swarm/index.ts';
import { type Flags, openSwarm } from './session.ts';

const TITLE_POINTS = 28;

/** The title of an agent's item starts with its topic and its project, and each of its parts gets its share. */
function shortTitle({ title, project }: InboxItem): string {
  const separator = ` (${project}): `;
  const parts = oneLine(maskSecrets(title)).split(separator, 2);
  return parts.map((part) => shorten(part, TITLE_POINTS)).join(separator);
}

/**
 * tmux expands a job's output as a format and then reads it again for styles, and versions differ in how often a
 * doubled `#` or `%` is halved. Their full-width twins look the same and mean nothing to any of them.
 */
const escapeForTmux = (text: string) => oneLine(text).replaceAll('#', '＃').replaceAll('%', '％');

/** Describes what waits on other machines, with the age of the oldest count. */
function describeRemoteCounts(hosts: readonly (HostCount | null)[], now: number): string[] {
  const heard = hosts.filter((count) => count !== null);
  const needs = heard.reduce((sum, count) => sum + count.needs, 0);
  const at = Math.min(now, ...heard.map((count) => count.at));
  const age = now - at < MINUTE ? '' : `, ${ago(toIso(at), now)}`;
  return [
    heard.length > 0 ? `${needs > 0 ? '! ' : ''}${needs} remote${age}` : '',
    heard.length < hosts.length ? `${plural(hosts.length - heard.length, 'host')} not heard` : '',
  ];
}

export function statusLine(
  { sources, inbox, tasks, problems }: Snapshot,
  now = Date.now(),
  hosts: readonly (HostCount | null)[] = [],
): string {
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  if (sources.length + errors + hosts.length === 0) return '';
  const needs = countWaitingForOwner(inbox);
  const top = leadingItem(inbox, now);
  const mark = top && isNew(top, now) ? ' (new)' : '';
  const unread = countUnread(inbox);
  const news = top && needs > 0 && `${shorten(top.kind, 12)} ${shortTitle(top)}${mark}`;
  const parts = [
    news
      ? `! ${needs} ${needs === 1 ? 'needs' : 'need'} you: ${news}`
      : `nothing needs you${hosts.length > 0 ? ' here' : ''}`,
    unread > 0 && `${unread} unread`,
    ...describeRemoteCounts(hosts, now),
    tasks.length > 0 && describeProgress(tasks),
    errors > 0 && plural(errors, 'error'),
    problems.some(({ source }) => source === 'agents') && 'some agents cannot be seen',
    problems.some(isInterruptedChange) && 'a change was cut short',
  ];
  return escapeForTmux(parts.filter(Boolean).join(' | '));
}

export async function showStatusLine(flags: Flags): Promise<void> {
  const hosts = Boolean(flags.host);
  const swarm = await openSwarm(flags, { hosts: flags.host ?? false });
  await swarm.settle({ fetch: () => false, hosts });
  const { settings, now } = swarm.context;
  const leavesHostsOut = settings.hosts.length > 0 && !hosts && !flags.dir?.length && !flags.source;
  const counts = leavesHostsOut ? (await loadHostCounts()).hostCounts(swarm.context) : [];
  // Making `process.stdout` would take a tenth of this command's time.
  writeSync(1, `${statusLine(narrowToSource(swarm.snapshot, flags.source), now(), counts)}\n`);
}

/** Such as `2/6 done, 1 skipped`. Skipped work was given up, so it never counts as done. */
export function describeProgress(tasks: readonly Task[]): string {
  const count = (wanted: Task['status']) => tasks.filter(({ status }) => status === wanted).length;
  const skipped = count('skipped');
  return `${count('done')}/${tasks.length} done${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}
