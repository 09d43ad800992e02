export const EXIT_CODES = { failed: 1, usage: 2, refused: 3, timeout: 4 } as const;
export type ErrorCode = keyof typeof EXIT_CODES;

/** An error that the user can act on, as opposed to a bug. Its `code` gives the exit code. */
export class SwarmError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** A batch that could change nothing. `leftOut` says why, for each of its targets. */
export class EmptyBatchError extends SwarmError {
  constructor(
    code: ErrorCode,
    message: string,
    readonly leftOut: { ref: string; reason: string }[],
  ) {
    super(code, message);
  }
}

/** One target that a batch left out. Others may have been changed, so the reason does not say "Nothing was written". */
export const leftOutBecause = (ref: string, refusal: string) => ({
  ref,
  reason: refusal.replace(/ Nothing was written(?:; look again)?\./, ''),
});

/** The targets of a batch's failed requests, each with its reason. */
export const leftOutBy = (failures: readonly { targets: readonly string[]; error: unknown }[]) =>
  failures.flatMap(({ targets, error }) =>
    error instanceof EmptyBatchError ? error.leftOut : targets.map((ref) => leftOutBecause(ref, messageOf(error))),
  );

/** Thrown by a parser. The reader adds the file's name. */
export class ParseError extends Error {
  constructor(
    readonly line: number | null,
    message: string,
    readonly remedy: string | null = null,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The code of a system error, such as `ENOENT`, or `undefined` for any other error. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && 'errno' in error && 'code' in error ? String(error.code) : undefined;
}

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file would pass the size limit of this process',
  ELOOP: 'its symbolic links form a loop',
  ENOENT: 'it does not exist',
  EISDIR: 'it is a folder, not a file',
  ENOTDIR: 'part of its path is not a folder',
  ENXIO: 'it is not a regular file',
  ENAMETOOLONG: 'its name is too long',
};

/** A system error in plain words, without the path that Node puts in its message. */
export const causeOf = (error: unknown): string => CAUSES[errnoOf(error) ?? ''] ?? messageOf(error);
