/** Finding the markers that git leaves in a file when a merge, a rebase or a stash does not apply cleanly. */
import { ParseError } from '../model/errors.ts';
import { lineAt } from '../model/text.ts';

export class MergeConflict extends ParseError {
  constructor(line: number | null) {
    super(line, 'the file holds an unresolved git merge conflict', 'Keep one side, and delete the marker lines.');
  }
}

const FENCE_OR_MARKER = /^(?: {0,3}(`{3,}|~{3,})(.*)|(<{7,} |={7,}$|>{7,} ))/gm;
/** A code block in one of these languages holds data that swarmtop reads, so markers in it are no quotation. */
const DATA_LANGUAGE = /^\s*(?:ya?ml|json)/i;

/** The offset of the first conflict's opening marker, or -1. A conflict that a Markdown code block quotes is only text. */
export function findConflict(text: string): number {
  if (!text.includes('<<<<<<< ')) return -1;
  let fence: { mark: string; isQuotation: boolean } | null = null;
  let opening = -1;
  for (const { 1: mark, 2: language = '', 3: marker, index } of text.matchAll(FENCE_OR_MARKER)) {
    if (mark && !fence) fence = { mark, isQuotation: !DATA_LANGUAGE.test(language) };
    else if (mark && fence && mark.startsWith(fence.mark)) fence = null;
    else if (marker?.startsWith('<') && !fence?.isQuotation) opening = index;
    else if (marker && opening !== -1) return opening;
  }
  return -1;
}

/** Either side of a conflict might parse, but neither is the file's content until someone has chosen. */
export function checkNoConflict(text: string): void {
  const offset = findConflict(text);
  if (offset !== -1) throw new MergeConflict(lineAt(text, offset));
}

/** Indents any marker lines by one space, so that text which is added to a log cannot read as a conflict. */
export const escapeConflictMarkers = (text: string): string =>
  text.includes('<<<<<<< ') ? text.replace(/^(?=<{7,} |={7,}$|>{7,} )/gm, ' ') : text;
