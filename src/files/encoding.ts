import { isUtf8 } from 'node:buffer';
import { ParseError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { lineAt } from '../model/text.ts';

export interface Encoding {
  charset: 'utf8' | 'utf16le' | 'utf16be';
  mark: boolean;
}

export const UTF8: Encoding = { charset: 'utf8', mark: false };

const REMEDY = 'Save the file as UTF-8.';

/** From a file's first bytes. Without a mark, UTF-16 shows in the zero beside an ASCII character. */
export function detectEncoding(bytes: Buffer): Encoding {
  const [first, second, third] = bytes;
  if (first === 0xef && second === 0xbb && third === 0xbf) return { charset: 'utf8', mark: true };
  if (first === 0xff && second === 0xfe) return { charset: 'utf16le', mark: true };
  if (first === 0xfe && second === 0xff) return { charset: 'utf16be', mark: true };
  if (first && second === 0) return { charset: 'utf16le', mark: false };
  if (first === 0 && second) return { charset: 'utf16be', mark: false };
  return UTF8;
}

/** Never throws: for a stretch cut out of a log. */
export function decodeLoosely(bytes: Buffer, { charset }: Encoding): string {
  if (charset === 'utf8') return bytes.toString('utf8');
  const whole = bytes.subarray(0, bytes.length & ~1);
  return (charset === 'utf16be' ? Buffer.from(whole).swap16() : whole).toString('utf16le');
}

/** UTF-8 without the first bytes of a character whose last ones are missing. */
function withoutCutCharacter(bytes: Buffer): Buffer {
  const end = bytes.toString('latin1', Math.max(0, bytes.length - 3));
  const cut = /(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$/.exec(end)?.[0] ?? '';
  return bytes.subarray(0, bytes.length - cut.length);
}

/** Refuses whatever `encode` could not give back byte for byte. */
export function decode(bytes: Buffer): { text: string; encoding: Encoding } {
  const encoding = detectEncoding(bytes);
  const text = decodeLoosely(bytes, encoding);
  if (encoding.charset !== 'utf8' && bytes.length % 2 === 1) {
    throw new ParseError(lineAt(text, text.length), 'the file ends in the middle of a UTF-16 character');
  }
  if (encoding.charset === 'utf8' && !isUtf8(bytes)) {
    if (isUtf8(withoutCutCharacter(bytes))) {
      const remedy = 'An agent may still be saving it; if not, put back the rest.';
      throw new ParseError(lineAt(text, text.length), 'the file is cut short in the middle of a character', remedy);
    }
    throw new ParseError(lineAt(text, text.indexOf('\ufffd')), 'the text is not UTF-8 or UTF-16', REMEDY);
  }
  const zero = text.indexOf('\0');
  if (zero !== -1) throw new ParseError(lineAt(text, zero), 'the file holds zero bytes, so it is not text', REMEDY);
  if (text.length > LIMITS.lines && lineAt(text, text.length) > LIMITS.lines) {
    const remedy = 'Move what is no longer needed to another file.';
    throw new ParseError(null, `the file has more than ${LIMITS.lines} lines`, remedy);
  }
  return { text: encoding.mark ? text.slice(1) : text, encoding };
}

export function encode(text: string, { charset, mark }: Encoding): Buffer {
  const marked = mark ? `\ufeff${text}` : text;
  if (charset === 'utf8') return Buffer.from(marked, 'utf8');
  const bytes = Buffer.from(marked, 'utf16le');
  return charset === 'utf16be' ? bytes.swap16() : bytes;
}
