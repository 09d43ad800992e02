// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters tell keys from text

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
