/** lite-team's names and limits. */
import { join } from 'node:path';

export const BOARD_FOLDER = 'docs/bbs';

/** The current name, then the older one. */
export const BOARD_NAMES = ['lite-team-bbs.md', 'bbs.md'] as const;

/** The board's path, given the names of the files in its folder. */
export const boardPathAmong = (folder: string, files: readonly string[]): string =>
  join(folder, BOARD_NAMES.find((name) => files.includes(name)) ?? BOARD_NAMES[0]);

export const BOARD_LIMITS = { messages: 7, summary: 500, history: 9, historySummary: 120 } as const;

export const CORE_FIELDS = ['id', 'from', 'to', 'type', 'summary'] as const;
export const OPTIONAL_FIELDS = ['files', 'verify', 'need', 'risk', 'decision', 'detail', 'reply_to'] as const;
