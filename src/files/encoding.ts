/** Bytes to text and back. A file is UTF-8 unless its byte-order mark says that it is UTF-16. */
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { ParseError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { lineAt } from '../model/text.ts';

export interface Encoding {
  charset: 'utf-8' | 'utf-16le' | 'utf-16be';
  /** Whether the file starts with a byte-order mark. */
  mark: boolean;
}

export const UTF8: Encoding = { charset: 'utf-8', mark: false };

/** `bytes` are the start of a file. */
export function encodingOf(bytes: Buffer): Encoding {
  const charset = getBOMEncoding(bytes);
  return charset ? { charset, mark: true } : UTF8;
}

/** Never throws: bytes that do not decode become U+FFFD. `charset` is for bytes from the middle of a file. */
export const decodeLoosely = (bytes: Buffer, charset = UTF8.charset): string => legacyHookDecode(bytes, charset);

/** The offset in `text` of the first character that was not text in `bytes`, or -1. A zero byte is not text. */
export function findUndecodable(bytes: Buffer, text: string, encoding: Encoding): number {
  const replaced = text.indexOf('\ufffd');
  // A file may hold that character on purpose, in which case it encodes to the same bytes again.
  return replaced !== -1 && !encode(text, encoding).equals(bytes) ? replaced : text.indexOf('\0');
}

export const UNDECODABLE = 'the text is not UTF-8, nor UTF-16 with a byte-order mark';

/** Throws for a file that `encode` could not give back byte for byte, so that such a file is never rewritten. */
export function decode(bytes: Buffer): { text: string; encoding: Encoding } {
  const encoding = encodingOf(bytes);
  const text = decodeLoosely(bytes);
  const offset = findUndecodable(bytes, text, encoding);
  if (offset !== -1) {
    throw new ParseError(
      lineAt(text, offset),
      UNDECODABLE,
      'Save the file as UTF-8, whole: it may also have been cut short.',
    );
  }
  if (text.length > LIMITS.lines && lineAt(text, text.length) > LIMITS.lines) {
    const remedy = 'Move what is no longer needed to another file.';
    throw new ParseError(null, `the file has more than ${LIMITS.lines} lines`, remedy);
  }
  return { text, encoding };
}

export function encode(text: string, { charset, mark }: Encoding): Buffer {
  const bytes = Buffer.from(mark ? `\ufeff${text}` : text, charset === 'utf-8' ? 'utf8' : 'utf16le');
  return charset === 'utf-16be' ? bytes.swap16() : bytes;
}
