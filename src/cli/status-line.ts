import { writeSync } from 'node:fs';
import { countNeeds, headline, isNew } from '../model/inbox.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { oneLine, plural, shorten } from '../model/text.ts';
import { isFinished } from '../model/vocabulary.ts';
import { onlyFrom } from '../swarm/read/only-from.ts';
import { type Flags, openSwarm } from './session.ts';

const TITLE_POINTS = 28;

/**
 * tmux expands a job's output as a format and then reads it again for styles, and versions differ in how often a
 * doubled `#` or `%` is halved. Their full-width twins look the same and mean nothing to any of them.
 */
const inert = (text: string) => oneLine(text).replaceAll('#', '＃').replaceAll('%', '％');

export function statusLine({ sources, inbox, tasks, problems }: Snapshot, now = Date.now()): string {
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  if (sources.length + errors === 0) return '';
  const needs = countNeeds(inbox);
  const top = headline(inbox, now);
  const mark = top && isNew(top, now) ? ' (new)' : '';
  const news = top && needs > 0 && `${shorten(top.kind, 12)} ${shorten(oneLine(top.title), TITLE_POINTS)}${mark}`;
  const parts = [
    news ? `! ${needs} ${needs === 1 ? 'needs' : 'need'} you: ${news}` : 'nothing needs you',
    tasks.length > 0 && `${tasks.filter(({ status }) => isFinished(status)).length}/${tasks.length} done`,
    errors > 0 && plural(errors, 'error'),
  ];
  return inert(parts.filter(Boolean).join(' | '));
}

export async function showStatusLine(flags: Flags): Promise<void> {
  const hosts = Boolean(flags.host);
  const swarm = await openSwarm(flags, { hosts });
  await swarm.settle({ fetch: () => false, hosts });
  // Making `process.stdout` would take a tenth of this command's time.
  writeSync(1, `${statusLine(onlyFrom(swarm.snapshot, flags.source))}\n`);
}
