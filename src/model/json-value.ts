/** A JSON value that should be text, trimmed. A number will do; anything else, or a blank, is `null`. */
export const textOf = (value: unknown): string | null =>
  typeof value === 'number' ? String(value) : (typeof value === 'string' && value.trim()) || null;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
