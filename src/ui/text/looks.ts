/** Every state has a glyph as well as a colour. */
import type { Agent, Badge, InboxItem } from '../../model/snapshot.ts';
import type { TaskStatus } from '../../model/vocabulary.ts';
import type { Tone } from './line.ts';

export interface Look {
  glyph: string;
  tone: Tone;
}

export const TASK_LOOKS: Record<TaskStatus, Look> = {
  backlog: { glyph: '·', tone: 'muted' },
  open: { glyph: '○', tone: 'text' },
  active: { glyph: '●', tone: 'accent' },
  review: { glyph: '◆', tone: 'info' },
  blocked: { glyph: '~', tone: 'warn' },
  failed: { glyph: '✗', tone: 'bad' },
  unknown: { glyph: '?', tone: 'warn' },
  done: { glyph: '✓', tone: 'good' },
  skipped: { glyph: '»', tone: 'muted' },
};

export const AGENT_LOOKS: Record<Agent['state'], Look> = {
  failed: { glyph: '✗', tone: 'bad' },
  waiting: { glyph: '?', tone: 'warn' },
  stalled: { glyph: '~', tone: 'warn' },
  active: { glyph: '●', tone: 'accent' },
  idle: { glyph: '○', tone: 'muted' },
  gone: { glyph: '·', tone: 'muted' },
};

export const ITEM_LOOKS = {
  decision: { glyph: '!', tone: 'bad' },
  question: { glyph: '?', tone: 'info' },
  suspicion: { glyph: '~', tone: 'warn' },
  'follow-up': { glyph: '·', tone: 'muted' },
} satisfies Record<string, Look>;

export function itemLook({ tier, subjectType }: InboxItem): Look {
  if (tier === 1) return ITEM_LOOKS[subjectType === 'task' || subjectType === 'source' ? 'decision' : 'question'];
  return ITEM_LOOKS[tier === 2 ? 'suspicion' : 'follow-up'];
}

export const toneOfBadge = ({ tone }: Badge): Tone => (tone === 'plain' ? 'text' : tone);
