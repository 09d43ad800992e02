/** What is wrong with a stretch of a log. Many programs append to one, so a flaw in it must not cost the rest. */
import { isUtf8 } from 'node:buffer';
import { lineAt } from '../model/text.ts';
import { decodeLoosely, type Encoding } from './encoding.ts';

export interface Damage {
  /** Known only where the stretch starts the file. */
  line: number | null;
  message: string;
  remedy: string;
  /** No entry can be read from it. */
  isTotal: boolean;
}

/** Every entry of every log has one, and neither chance nor another encoding spells one. */
const DATE = /\d{4}[-/.]\d\d?[-/.]\d/;
const WORDS = /(?:[A-Za-z]{2,12} ){3}/;
const UNREADABLE = /[\0\ufffd]|\p{Surrogate}/gu;

const REPAIR = 'Repair that part, and have its writer use the encoding of the rest.';
const REPLACE = 'Put back a good copy, or move the file aside so that a new one is started.';

/** `text` is what `bytes` decode to. */
export function damageIn(bytes: Buffer, text: string, encoding: Encoding, startsFile: boolean): Damage | null {
  const isWide = encoding.charset !== 'utf8';
  if (!isWide && isUtf8(bytes) && !bytes.includes(0)) return null;
  const bad = text.length - text.replace(UNREADABLE, '').length;
  const foreign = isWide ? foreignPart(bytes, encoding) : null;
  const message = foreign ?? (isWide ? wideCause(bytes, text) : narrowCause(text, bad));
  if (message === null) return null;
  const isRiddled = foreign !== null || (bad * 100 > text.length && bad >= Math.min(3, text.length));
  if (isRiddled && !DATE.test(text.replaceAll('\0', ''))) {
    return { line: null, message: `${message}, and no entry near its end can be read`, remedy: REPLACE, isTotal: true };
  }
  const line = startsFile && bad > 0 ? lineAt(text, text.search(UNREADABLE)) : null;
  return { line, message, remedy: REPAIR, isTotal: false };
}

/** Any two bytes are a UTF-16 character, so only reading them another way shows that they were not meant as one. */
function foreignPart(bytes: Buffer, { charset }: Encoding): string | null {
  const narrow = bytes.toString('latin1');
  if (DATE.test(narrow) || WORDS.test(narrow)) return 'the log is UTF-16, but part of it was written as UTF-8';
  const swapped = decodeLoosely(bytes, { charset: charset === 'utf16le' ? 'utf16be' : 'utf16le', mark: false });
  return DATE.test(swapped) ? 'the log is UTF-16, but a stray byte has put part of it out of step' : null;
}

function wideCause(bytes: Buffer, text: string): string | null {
  if (bytes.length % 2 === 1) return 'the log is UTF-16, but holds an odd number of bytes';
  return /\0|\p{Surrogate}/u.test(text) ? 'the log holds bytes that are not UTF-16 text' : null;
}

function narrowCause(text: string, bad: number): string {
  if (/(?:[ -~]\0){8}/.test(text)) return 'the log is UTF-8, but part of it was written as UTF-16';
  if (!text.includes('\ufffd')) return 'the log holds zero bytes';
  return bad < 3
    ? 'the log holds a byte that is not UTF-8'
    : 'the log holds text that is not UTF-8, such as GBK or binary data';
}
