import { foldText } from '../state/filter.ts';
import type { Line, Span } from './line.ts';

/** Lines that are laid out for one width, and scroll. An array of lines is one; a long diff makes its lines on demand. */
export interface Document {
  readonly length: number;
  at(index: number): Line | undefined;
  /** The words to search at a line, where there is a quicker or a fuller way than reading the line. */
  textAt?(index: number): string;
  /** The files of a diff, with the line at which each starts. */
  readonly files?: readonly { path: string; start: number }[];
  /** The line of a file that a line of a diff shows, or has a comment on. */
  placeAt?(index: number): DiffPlace | undefined;
}

/** One line of one file of a diff. `code` starts with its sign, and a removed line has its number in the old file. */
export interface DiffPlace {
  path: string;
  line: number;
  code: string;
}

export const isSamePlace = (a: DiffPlace, b: DiffPlace): boolean =>
  a.path === b.path && a.line === b.line && a.code === b.code;

export const joinDocuments = (documents: readonly Document[]): Document => ({
  length: documents.reduce((sum, { length }) => sum + length, 0),
  at(index) {
    let offset = index;
    for (const document of documents) {
      if (offset < document.length) return document.at(offset);
      offset -= document.length;
    }
    return undefined;
  },
});

/** A document and the height of the window on it. */
export interface Viewport {
  document: Document;
  rows: number;
  /** The first line that shows. */
  top: number;
}

export function viewportOf(document: Document, height: number, top: number | 'end'): Viewport {
  const rows = Math.max(1, height);
  const last = Math.max(0, document.length - rows);
  return { document, rows, top: top === 'end' ? last : Math.min(top, last) };
}

export function visibleLines({ document, rows, top }: Viewport): Line[] {
  return Array.from({ length: Math.min(rows, document.length - top) }, (_, offset) => document.at(top + offset) ?? []);
}

const plainText = (line: Line = []) => line.map(({ text }) => text).join('');

/** The lines that hold the query, in any letter case. */
export function matchingLines(document: Document, query: string): number[] {
  const wanted = foldText(query);
  const found: number[] = [];
  for (let index = 0; wanted !== '' && index < document.length; index++) {
    if (foldText(document.textAt?.(index) ?? plainText(document.at(index))).includes(wanted)) found.push(index);
  }
  return found;
}

export function highlight(line: Line, query: string): Line {
  if (query === '') return line;
  const pattern = new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i');
  return line.flatMap((part) =>
    part.text.split(pattern).map((text, index): Span => ({ ...part, text, inverse: index % 2 === 1 })),
  );
}
