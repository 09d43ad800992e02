/** A pane's content as lines, with the little styling that tells a program's own words from an agent's. */
import type { PaneContent } from '../pane.ts';

const STYLE_CODES = { bold: 1, dim: 2, italic: 3, inverse: 7 } as const;
type Style = keyof typeof STYLE_CODES;

/** The codes that switch styles off, and the styles that each one ends. */
const ENDS: Record<number, number[]> = { 0: [1, 2, 3, 7], 22: [1, 2], 23: [3], 27: [7] };
const COLOUR_CODES = [38, 48, 58];
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the colours and links that `capture-pane -e` adds
const TOKEN = /\x1b\[([\d;:]*)m|\x1b\]8;[^\x1b]*\x1b\\|([^\x1b\x0e\x0f]+)/g;
/** No pane is this wide, so a longer line is wrapped output. Cutting it bounds the work of every pattern. */
const LONGEST_LINE = 2000;

export class Screen {
  /** Without trailing spaces, and without the blank lines at the end. */
  readonly lines: readonly string[];
  readonly title: string;
  private readonly styled: string;

  constructor({ screen, styled, title }: PaneContent) {
    this.lines = screen
      .trimEnd()
      .split('\n')
      .map((line) => line.slice(-LONGEST_LINE).replaceAll('\u00a0', ' ').trimEnd());
    this.styled = styled;
    this.title = title;
  }

  /** The characters of one line that have any of the styles. */
  textIn(line: number, ...styles: Style[]): string {
    const wanted = styles.map((style) => STYLE_CODES[style]);
    const active = new Set<number>();
    let text = '';
    let at = 0;
    // A style lasts until it is switched off, even across lines, so the scan starts at the top.
    for (const [, codes, run] of this.styled.matchAll(TOKEN)) {
      if (codes !== undefined) applyCodes(active, codes);
      if (run === undefined) continue;
      const parts = run.split('\n');
      if (wanted.some((code) => active.has(code))) text += parts[line - at] ?? '';
      at += parts.length - 1;
      if (at > line) break;
    }
    return text;
  }
}

function applyCodes(active: Set<number>, sequence: string): void {
  const codes = sequence.split(';').map(Number);
  for (let at = 0; at < codes.length; at++) {
    const code = codes[at] ?? 0;
    // A colour is `38;5;N` or `38;2;R;G;B`, and its numbers are no styles.
    if (COLOUR_CODES.includes(code)) at += codes[at + 1] === 5 ? 2 : 4;
    else if (code in ENDS) for (const ended of ENDS[code] ?? []) active.delete(ended);
    else active.add(code);
  }
}
