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

export const guard = (value: string): string =>
  value.replace(TAG, `<${JOINER}`).replace(TEMPLATE_ESCAPE, `\\${JOINER}`);

export const unguard = (value: string): string => value.replace(/([<\\])\u2060/g, '$1');

/** `bbs.py` would alter such a value, or stop with "bad escape", when it next adds to the block. */
export const troublesScript = (value: string): boolean => /\\[A-Za-z0-9\\]/.test(guard(value));
