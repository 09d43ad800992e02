/** Every state has a glyph as well as a colour. */
import type { Agent, Badge, InboxItem } from '../../model/snapshot.ts';
import type { TaskStatus } from '../../model/vocabulary.ts';
import type { Tone } from './line.ts';

export interface StateStyle {
  glyph: string;
  tone: Tone;
}

export const TASK_STYLES: Record<TaskStatus, StateStyle> = {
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

export const AGENT_STYLES: Record<Agent['state'], StateStyle> = {
  failed: { glyph: '✗', tone: 'bad' },
  waiting: { glyph: '?', tone: 'warn' },
  stalled: { glyph: '~', tone: 'warn' },
  active: { glyph: '●', tone: 'accent' },
  idle: { glyph: '○', tone: 'muted' },
  gone: { glyph: '·', tone: 'muted' },
};

/** An agent's state in the owner's words. A running agent's own word is more exact, where it has one. */
export const agentWord = ({ state, nativeState }: Pick<Agent, 'state' | 'nativeState'>): string =>
  nativeState ?? (state === 'active' ? 'working' : state);

/** An agent whose end is an item in the inbox has that item's word. */
export const agentLook = (agent: Agent, hasCrashed: boolean): StateStyle & { word: string } =>
  hasCrashed ? { ...AGENT_STYLES.failed, word: 'crashed' } : { ...AGENT_STYLES[agent.state], word: agentWord(agent) };

export const ITEM_STYLES = {
  decision: { glyph: '!', tone: 'bad' },
  question: { glyph: '?', tone: 'warn' },
  finished: { glyph: '✓', tone: 'good' },
  suspicion: { glyph: '~', tone: 'warn' },
  'follow-up': { glyph: '·', tone: 'muted' },
} satisfies Record<string, StateStyle>;

export function itemStyle({ tier, kind, subjectType, request }: InboxItem): StateStyle {
  if (kind === 'finished') return ITEM_STYLES.finished;
  if (tier !== 1) return ITEM_STYLES[tier === 2 ? 'suspicion' : 'follow-up'];
  const isQuestion = request || kind === 'question' || kind === 'prompt' || subjectType === 'message';
  return ITEM_STYLES[isQuestion ? 'question' : 'decision'];
}

/** The kinds whose name in JSON is not the word that the owner would use. */
const KIND_WORDS: Record<string, string> = { prompt: 'asking', tell: 'not delivered' };

export function itemWord({ kind, request }: InboxItem): string {
  if (request) return 'asking';
  return Object.hasOwn(KIND_WORDS, kind) ? (KIND_WORDS[kind] ?? kind) : kind;
}

export const toneOfBadge = ({ tone }: Badge): Tone => (tone === 'plain' ? 'text' : tone);
