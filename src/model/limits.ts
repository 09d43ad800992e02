const MB = 1024 * 1024;

/** Far above real use. Past one of them a file is a problem, and the other files still show. */
export const LIMITS = {
  /** A file that is read whole. Logs and chats are read from their end, and have no limit. */
  fileBytes: 32 * MB,
  /** A file that holds one task, agent or escalation. */
  smallFileBytes: MB,
  /** Files in one folder, or entries in one file. */
  entries: 100_000,
  /** These two bound the memory that parsing takes, which a file's size does not. A line may be as long as its file. */
  lines: 1_000_000,
  jsonValues: 1_000_000,
  jsonDepth: 64,
} as const;
