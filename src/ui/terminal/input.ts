// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters tell keys from text

/** Decodes what the terminal sends: keys, the mouse and pasted text. */

/** The terminal's answers to our questions, which arrive between whatever else it sends. */
const ANSWERS = /\x1b\[0n|\x1b\]11;[^\x07\x1b]*(?:\x07|\x1b\\)/g;
const NOT_TEXT = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/;
/** A long paste comes in pieces, faster than anyone types. */
const SAME_PASTE_MS = 40;

/**
 * A terminal without bracketed paste sends a paste as a burst. With no text box open, that is a burst of varied
 * text, which neither typing nor a held key makes; in a text box, one with a line break inside it.
 */
export class BarePaste {
  private lastAt = Number.NEGATIVE_INFINITY;

  /** Splits a chunk into pasted text, which may be empty, and what is left to decode. */
  split(chunk: string, isTyping: boolean, now: number): { pasted: string; rest: string } {
    const text = chunk.replace(ANSWERS, '');
    const isPaste =
      text !== '' && !NOT_TEXT.test(text) && (now - this.lastAt < SAME_PASTE_MS || isBurst(text, isTyping));
    if (!isPaste) return { pasted: '', rest: chunk };
    this.lastAt = now;
    return { pasted: text, rest: chunk.match(ANSWERS)?.join('') ?? '' };
  }
}

function isBurst(text: string, isTyping: boolean): boolean {
  if (isTyping) return /[^\r\n][\r\n]+[^\r\n]{2}/.test(text);
  return !/^[/:][^\r\n]*\r?$/.test(text) && new Set(text.replace(/[\thjklgG1-5]/g, '')).size >= 5;
}

/** A key is its character, or a name such as `Enter`, `Up`, `Ctrl-c` or `Alt-b`. */
export type InputEvent =
  | { type: 'key'; key: string }
  | { type: 'paste'; text: string }
  | { type: 'mouse'; action: 'click' | 'wheel-up' | 'wheel-down'; x: number; y: number }
  /** The terminal has drawn a frame. */
  | { type: 'drawn' }
  | { type: 'background'; light: boolean };

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
/** A terminal that lacks the newer mouse reports sends `ESC [ M` and three more characters for a click. */
const SEQUENCE = /^\x1b(?:\[M[^\x1b]{0,3}|\[[0-?]*[ -/]*[@-~]|O[A-Za-z]|[\]P_][^\x07\x1b]*(?:\x07|\x1b\\))/;
/** Alt and a key is sent as Escape and the key. rxvt does the same for Alt and an arrow. */
const ALT_CHORD = /^\x1b(?:[^\x1b]|\x1b[[O][A-D])/u;
const UNFINISHED = /^\x1b(?:\x1b[[O]?|\[M[^\x1b]{0,2}|\[[0-?]*[ -/]*|O|[\]P_][^\x07\x1b]*\x1b?)?$/;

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
    if (this.pasting) return 'paste';
    return this.pending === '' ? null : 'sequence';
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
      const token = firstToken(rest);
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
    return /^\x1b+$/.test(pending) ? [...pending].map(() => ({ type: 'key', key: 'Esc' })) : [];
  }
}

const firstToken = (text: string) =>
  SEQUENCE.exec(text)?.[0] ?? ALT_CHORD.exec(text)?.[0] ?? String.fromCodePoint(text.codePointAt(0) ?? 0);

function eventOf(token: string): InputEvent | null {
  if (token === '\x1b[0n') return { type: 'drawn' };
  const key = keyOf(token);
  return key ? { type: 'key', key } : (mouseEventOf(token) ?? backgroundEventOf(token));
}

function keyOf(token: string): string | undefined {
  if (token === '\x1b') return 'Esc';
  if (!token.startsWith('\x1b')) {
    const code = token.charCodeAt(0);
    return CONTROLS[token] ?? (code < 32 ? `Ctrl-${String.fromCharCode(code + 96)}` : token);
  }
  if (!SEQUENCE.test(token)) return `Alt-${keyOf(token.slice(1))}`;
  if (token === '\x1bOM') return 'Enter';
  const [, number = '', modifiers, letter = ''] = /^\x1b[[O](\d*)(?:;(\d+))?([A-Z~])$/.exec(token) ?? [];
  const name = letter === '~' ? NUMBERS[number] : LETTERS[letter];
  return name && modifiers === '3' ? `Alt-${name}` : name;
}

const MOUSE_BUTTONS: Record<string, 'click' | 'wheel-up' | 'wheel-down'> = {
  0: 'click',
  64: 'wheel-up',
  65: 'wheel-down',
};

function mouseEventOf(token: string): InputEvent | null {
  const [, button = '', x, y] = /^\x1b\[<(\d+);(\d+);(\d+)M$/.exec(token) ?? [];
  const action = MOUSE_BUTTONS[button];
  return action ? { type: 'mouse', action, x: Number(x) - 1, y: Number(y) - 1 } : null;
}

function backgroundEventOf(token: string): InputEvent | null {
  const colour = /^\x1b\]11;rgba?:(\w\w)\w*\/(\w\w)\w*\/(\w\w)/.exec(token);
  if (!colour) return null;
  const [red = 0, green = 0, blue = 0] = colour.slice(1).map((hex) => Number.parseInt(hex, 16));
  return { type: 'background', light: 0.3 * red + 0.59 * green + 0.11 * blue > 140 };
}
