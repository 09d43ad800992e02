/** Small operations on the lines of a screen. */

/** The column of the first character, or -1 for a blank line. */
export const indentOf = (line: string): number => line.search(/\S/);

/** Whether the line is a horizontal rule, which may have a caption in it. */
export const isRule = (line: string): boolean => /^\s*[─━╌▔╭╰][─━╌▔]{2}/.test(line);

export const withoutSpaces = (text: string): string => text.replace(/\s+/g, '');

/** Lines that a program wrapped, as one line. */
export const joinWrapped = (lines: readonly string[]): string => lines.join(' ').replace(/\s+/g, ' ').trim();

/** Lines as one text, without their common indent, outer blank lines or runs of blank lines. */
export function blockText(lines: readonly string[]): string {
  const indent = Math.min(...lines.filter(Boolean).map(indentOf));
  return lines
    .map((line) => line.slice(indent))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+|\n+$/g, '');
}

/** The last run of lines that are not blank. */
export function lastParagraph(lines: readonly string[]): string[] {
  const end = lines.findLastIndex(Boolean) + 1;
  const start = lines.slice(0, end).findLastIndex((line) => line === '' || isRule(line)) + 1;
  return lines.slice(start, end);
}

/** A line without the two sides of the frame around it. */
export const unframe = (line: string): string =>
  /^ {0,2}│/.test(line)
    ? line
        .replace(/^ {0,2}│ ?/, '')
        .replace(/│$/, '')
        .trimEnd()
    : line;

const WIDE = /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]/u;

/** The part of a line that lies to the left of a column of the terminal. */
export function leftOf(line: string, column: number): string {
  if (!WIDE.test(line)) return line.slice(0, column).trimEnd();
  let width = 0;
  const fits = (character: string) => {
    width += WIDE.test(character) ? 2 : 1;
    return width <= column;
  };
  return [...line].filter(fits).join('').trimEnd();
}
