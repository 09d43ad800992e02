import { eastAsianWidth } from 'get-east-asian-width';

const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/u;

/** The columns that a terminal gives one code point. */
export function pointWidth(point: string): 0 | 1 | 2 {
  const code = point.codePointAt(0) ?? 0;
  if (code < 0x300) return 1;
  return ZERO_WIDTH.test(point) ? 0 : eastAsianWidth(code);
}

/** The columns that a text takes. It is summed by code point, as tmux does it. */
export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  let width = 0;
  for (const point of text) width += pointWidth(point);
  return width;
}
