/** One line of a block: its indentation, and the key that it starts with, however that is decorated. */

export interface Line {
  indent: number;
  content: string;
  /** In lower case; empty for a line that has none. */
  key: string;
  value: string;
  hasBullet: boolean;
  /** The key is numbered, emphasised, quoted or coloured. */
  isDecorated: boolean;
  /** `Note: ...` and `https://...` are how sentences run on; a field of the team's own is lower case. */
  mayBeOwnField: boolean;
}

const KEYED = /^(?:([-*+])\s*)?([A-Za-z][\w-]{0,40}) *[:：]/;
const DECORATED =
  /^((?:[-+•·–—>#\s]|\*(?=\s)|\d{1,3}[.)、]|\[[ x]\]){0,12})([*_`"']{0,3})([A-Za-z][\w-]{0,40}?)(?:\2\s{0,3}[:：]|[:：]\2)/;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours come along with pasted text
const INVISIBLE = /\u001b\[[\d;]{0,40}[mK]|[\u200b\ufeff]/g;

export const withoutColours = (text: string): string => text.replace(INVISIBLE, '');

const indentOf = (raw: string) => raw.slice(0, raw.length - raw.trimStart().length).replace(/[\t\u3000]/g, '  ').length;
const keyOf = (word: string) => word.toLowerCase().replaceAll('-', '_');

/** Only one of the `known` keys counts when it is decorated. */
export function lineOf(raw: string, known: readonly string[]): Line {
  const content = raw.trim().replaceAll('\u00a0', ' ');
  const [prefix = '', bullet, word = ''] = KEYED.exec(content) ?? [];
  if (prefix === '') {
    const plain = withoutColours(raw).replaceAll('\u00a0', ' ');
    const [decoration = '', lead = '', , name = ''] = DECORATED.exec(plain.trim()) ?? [];
    if (known.includes(keyOf(name))) {
      const value = plain.trim().slice(decoration.length).trim();
      const form = { hasBullet: lead !== '', isDecorated: true, mayBeOwnField: false };
      return { indent: indentOf(plain), content, key: keyOf(name), value, ...form };
    }
  }
  const [key, rest] = [keyOf(word), content.slice(prefix.length)];
  const mayBeOwnField = key !== '' && word === key && !bullet && /^(\s|$)/.test(rest);
  const hasBullet = bullet !== undefined;
  return { indent: indentOf(raw), content, key, value: rest.trim(), hasBullet, isDecorated: false, mayBeOwnField };
}
