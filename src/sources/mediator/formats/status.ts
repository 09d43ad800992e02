import { statusWord } from '../../../model/vocabulary.ts';

export const STATUS_EMOJI = {
  pending: '⏳',
  in_progress: '🟡',
  done: '✅',
  failed: '❌',
  blocked: '⏸️',
  skipped: '⤼',
} as const;

export type Status = keyof typeof STATUS_EMOJI;
export const STATUSES = Object.keys(STATUS_EMOJI) as Status[];

const SYNONYMS: Record<Status, string> = {
  pending: 'todo to_do open queued not_started 待处理 待办 未开始',
  in_progress: 'inprogress running active doing started wip 进行中',
  done: 'completed complete finished 完成 已完成',
  failed: 'fail failure error 失败',
  blocked: '阻塞 已阻塞',
  skipped: 'skip 跳过 已跳过',
};

const BY_WORD = new Map(
  STATUSES.flatMap((status) => [status, ...SYNONYMS[status].split(' ')].map((word) => [word, status] as const)),
);

/** Reads a status from a word in any spelling, with or without its emoji, or from the emoji alone. */
export function statusOf(text: string): Status | null {
  const word = statusWord(text);
  if (word !== '') return BY_WORD.get(word) ?? null;
  return STATUSES.find((status) => text.includes(STATUS_EMOJI[status].replace('\ufe0f', ''))) ?? null;
}
