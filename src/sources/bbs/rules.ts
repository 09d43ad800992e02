/** lite-team's names and limits. */
export const BOARD_FOLDER = 'docs/bbs';

/** The current name, then the older one. */
export const BOARD_NAMES = ['lite-team-bbs.md', 'bbs.md'] as const;

export const MOST = { messages: 7, summary: 500, history: 9, historySummary: 120 } as const;

export const CORE_FIELDS = ['id', 'from', 'to', 'type', 'summary'] as const;
export const OPTIONAL_FIELDS = ['files', 'verify', 'need', 'risk', 'decision', 'detail', 'reply_to'] as const;
