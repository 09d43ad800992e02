/**
 * The board has no escapes, so a value that would read as structure gets a word joiner, which takes no room, after
 * its first character. Every other value is written as it is.
 */
const JOINER = '\u2060';

const TAG = /<(?=\u2060|\/?(?:message|history)>)/gi;

/**
 * lite-team's `bbs.py` hands the whole block to Python's `re.sub` as a template. There `\1` and `\g<0>` repeat the
 * block, an octal escape spells any character, and `\n` starts a line, which matters before a bullet or a key.
 */
const TEMPLATE_ESCAPE = /\\(?=\u2060|[01]|g<|[nr](?:\s|\\+[a-z])*(?:[-*+]|[\w-]+ *[:：]))/g;

export const escapeValue = (value: string): string =>
  value.replace(TAG, `<${JOINER}`).replace(TEMPLATE_ESCAPE, `\\${JOINER}`);

export const unescapeValue = (value: string): string => value.replace(/([<\\])\u2060/g, '$1');

/** A warning if `bbs.py` would alter one of these values, or stop at it with "bad escape", when it next adds a message. */
export const backslashWarnings = (values: readonly string[]): string[] =>
  values.some((value) => /\\[A-Za-z0-9\\]/.test(escapeValue(value)))
    ? ["lite-team's bbs.py alters backslashes, or stops at them, when it adds to the board. Prefer / in paths."]
    : [];
