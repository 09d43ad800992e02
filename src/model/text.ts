// biome-ignore-all lint/suspicious/noControlCharactersInRegex: finding control characters is this file's job

const CONTROLS = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f]/g;
const DIRECTION_MARKS = /[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/** Makes text safe for a terminal. Control characters are spelt out, as in `^[`, and every line end becomes `\n`. */
export function escapeControls(text: string): string {
  return text
    .replace(/\r\n|[\u2028\u2029]/g, '\n')
    .replace(DIRECTION_MARKS, '')
    .replace(CONTROLS, (control) => {
      const code = control.charCodeAt(0);
      return code < 0x80 ? `^${String.fromCharCode(code ^ 0x40)}` : `<${code.toString(16)}>`;
    });
}

/** Puts text on one line. It replaces every character at which JavaScript or Python would end a line. */
export function oneLine(text: string): string {
  return escapeControls(text.replace(/[\s\u001c-\u001f\u0085]+/g, ' '))
    .replace(/ {2,}/g, ' ')
    .trim();
}

/** Gives JSON that is safe for a terminal. `JSON.stringify` alone leaves 8-bit and direction controls unescaped. */
export function printableJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u2028\u2029\p{Bidi_Control}]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Lists the first few names and counts the rest, as in `a, b and 3 more`. */
export function listSome(names: readonly string[], most = 4): string {
  return names.length <= most ? names.join(', ') : `${names.slice(0, most).join(', ')} and ${names.length - most} more`;
}

/** Cuts text to at most `most` code points, the last of which is then an ellipsis. */
export function shorten(text: string, most: number): string {
  const points = [...text.slice(0, 2 * most + 2)];
  return points.length <= most ? text : `${points.slice(0, most - 1).join('')}…`;
}

/** Quotes text as one word for a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The line end that a file already uses. */
export const lineEndOf = (text: string): '\r\n' | '\n' => (/^[^\n]*\r\n/.test(text) ? '\r\n' : '\n');

/** The 1-based line that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/** Replaces a `~` at the start of a path with the home folder. */
export const expandHome = (path: string, home: string): string => path.replace(/^~(?=\/|$)/, () => home);

/** A name without what people do not count as a difference: case, spaces around it, and how an accent is encoded. */
export const foldName = (name: string): string => name.trim().normalize('NFC').toLowerCase();

/** Compares names, such as agents' and logins. A missing name equals only another missing one. */
export const sameName = (one: string | null | undefined, other: string | null | undefined): boolean =>
  (one == null ? null : foldName(one)) === (other == null ? null : foldName(other));

/** Whether `inner` is the folder `outer`, or anywhere below it. */
export const isWithin = (inner: string, outer: string): boolean =>
  outer !== '' && `${inner}/`.startsWith(outer.endsWith('/') ? outer : `${outer}/`);
