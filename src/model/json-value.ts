/** Reads a JSON value as trimmed text. A number is accepted; blank text or any other type gives `null`. */
export const textOf = (value: unknown): string | null =>
  typeof value === 'number' ? String(value) : (typeof value === 'string' && value.trim()) || null;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
