// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are what this file reads

/** A key is its character, or a name such as `Enter`, `Up` or `Ctrl-c`. */
export type InputEvent =
  | { type: 'key'; key: string }
  | { type: 'paste'; text: string }
  | { type: 'mouse'; action: 'click' | 'wheel-up' | 'wheel-down'; x: number; y: number }
  /** The terminal has drawn a frame. */
  | { type: 'drawn' }
  | { type: 'background'; light: boolean };

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const SEQUENCE = /^\x1b(?:\[[0-?]*[ -/]*[@-~]|O[A-Za-z]|[\]P_][^\x07\x1b]*(?:\x07|\x1b\\))/;
const UNFINISHED = /^\x1b(?:\[[0-?]*[ -/]*|O|[\]P_][^\x07\x1b]*\x1b?)?$/;

const CONTROLS: Record<string, string> = {
  '\r': 'Enter',
  '\t': 'Tab',
  '\x7f': 'Backspace',
  '\b': 'Backspace',
  ' ': 'Space',
};
const LETTERS: Record<string, string> = {
  A: 'Up',
  B: 'Down',
  C: 'Right',
  D: 'Left',
  H: 'Home',
  F: 'End',
  Z: 'Shift-Tab',
  M: 'Enter',
};
const NUMBERS: Record<string, string> = {
  1: 'Home',
  3: 'Delete',
  4: 'End',
  5: 'PageUp',
  6: 'PageDown',
  7: 'Home',
  8: 'End',
};

/** Turns the terminal's bytes into events. A sequence may be split across chunks. */
export class InputDecoder {
  private pending = '';
  private pasting = false;

  /** Something may be the start of a sequence; call `flush` if no more comes. */
  get waiting(): 'paste' | 'sequence' | null {
    return this.pasting ? 'paste' : this.pending === '' ? null : 'sequence';
  }

  feed(chunk: string): InputEvent[] {
    const events: InputEvent[] = [];
    let rest = this.pending + chunk;
    while (rest !== '') {
      if (this.pasting) {
        const end = rest.indexOf(PASTE_END);
        if (end === -1) break;
        events.push({ type: 'paste', text: rest.slice(0, end) });
        rest = rest.slice(end + PASTE_END.length);
        this.pasting = false;
        continue;
      }
      if (UNFINISHED.test(rest)) break;
      const token =
        SEQUENCE.exec(rest)?.[0] ??
        (rest.startsWith('\x1b\r') ? '\x1b\r' : String.fromCodePoint(rest.codePointAt(0) ?? 0));
      rest = rest.slice(token.length);
      this.pasting = token === PASTE_START;
      const event = eventOf(token);
      if (event) events.push(event);
    }
    this.pending = rest;
    return events;
  }

  flush(): InputEvent[] {
    const { pending, pasting } = this;
    this.pending = '';
    this.pasting = false;
    if (pasting) return [{ type: 'paste', text: pending }];
    return pending === '\x1b' ? [{ type: 'key', key: 'Esc' }] : [];
  }
}

function eventOf(token: string): InputEvent | null {
  const key = (name: string | undefined): InputEvent | null => (name ? { type: 'key', key: name } : null);
  if (token === '\x1b') return key('Esc');
  if (token === '\x1b\r') return key('Alt-Enter');
  if (!token.startsWith('\x1b')) {
    const code = token.charCodeAt(0);
    return key(CONTROLS[token] ?? (code < 32 ? `Ctrl-${String.fromCharCode(code + 96)}` : token));
  }
  if (token === '\x1b[0n') return { type: 'drawn' };
  const mouse = /^\x1b\[<(\d+);(\d+);(\d+)M$/.exec(token);
  if (mouse) {
    const action = ({ 0: 'click', 64: 'wheel-up', 65: 'wheel-down' } as const)[Number(mouse[1]) as 0 | 64 | 65];
    return action ? { type: 'mouse', action, x: Number(mouse[2]) - 1, y: Number(mouse[3]) - 1 } : null;
  }
  const colour = /^\x1b\]11;rgba?:(\w\w)\w*\/(\w\w)\w*\/(\w\w)/.exec(token);
  if (colour) {
    const [red = 0, green = 0, blue = 0] = colour.slice(1).map((hex) => Number.parseInt(hex, 16));
    return { type: 'background', light: 0.3 * red + 0.59 * green + 0.11 * blue > 140 };
  }
  const [, number = '', letter = ''] = /^\x1b[[O](\d*)(?:;\d+)?([A-Z~])$/.exec(token) ?? [];
  return key(letter === '~' ? NUMBERS[number] : LETTERS[letter]);
}
