/** The diff viewer's text: a list of the files, then each file's hunks. */
import { plural } from '../../model/text.ts';
import type { ReviewComment } from '../state/comments.ts';
import type { LoadedEvidence } from '../state/mode.ts';
import { displayText } from '../text/display.ts';
import { type DiffPlace, type Document, isSamePlace } from '../text/document.ts';
import {
  bold,
  breakAtEdge,
  fit,
  gap,
  type Line,
  muted,
  plainLines,
  span,
  type Tone,
  wrapWithHangingIndent,
} from '../text/line.ts';
import type { DiffFile, DiffLine } from '../text/parse-diff.ts';

const TONES: Record<DiffLine['kind'], Tone> = {
  added: 'good',
  removed: 'bad',
  context: 'text',
  hunk: 'info',
  note: 'muted',
};
const MOST_LISTED = 200;
/** A longer line is data, such as a minified file. The user's own pager shows the rest. */
const MOST_LINE_CHARS = 2000;
const NUMBERS_FROM = 50;

/** `3 files  +212 -18` */
function diffSummary(files: readonly DiffFile[]): Line {
  const sum = (count: (file: DiffFile) => number) => files.reduce((total, file) => total + count(file), 0);
  const totals = { added: sum(({ added }) => added), removed: sum(({ removed }) => removed) };
  return [span(`${plural(files.length, 'file')}  `), ...countsOf(totals)];
}

/** The size of the work, for a report. */
export function changesLine(diff: readonly DiffFile[], { isCertain }: LoadedEvidence): Line | null {
  return diff.length > 0 ? [...diffSummary(diff), span(isCertain ? '' : '  (may be other work)', 'warn')] : null;
}

const countsOf = ({ added, removed }: Pick<DiffFile, 'added' | 'removed'>): Line => [
  span(`+${added}`, added > 0 ? 'good' : 'muted'),
  span(` -${removed}`, removed > 0 ? 'bad' : 'muted'),
];

export const hasOtherDiffs = ({ choices, shown }: LoadedEvidence): boolean =>
  choices.some(({ value }) => value !== shown);

const changeOf = ({ change }: DiffFile) => muted(change && `  ${change}`);

/** One line of the screen: a heading, a piece of one of the diff's lines, or a line of a comment. */
type ScreenLine = Line | CodePiece | { comment: ReviewComment; line: Line };
type CodePiece = { path: string; of: DiffLine; text: string; isFirst: boolean };

const placeOf = ({ path, of }: Pick<CodePiece, 'path' | 'of'>): DiffPlace | undefined =>
  of.number === undefined ? undefined : { path, line: of.number, code: of.text };

function commentLines(comment: ReviewComment, text: string, indent: number, width: number): ScreenLine[] {
  const lines = plainLines(text, Math.max(4, width - indent - 2), 'warn');
  return lines.map((line) => ({ comment, line: [gap(indent), span('┃ ', 'warn'), ...line] }));
}

export function diffDocument(
  diff: readonly DiffFile[],
  evidence: LoadedEvidence,
  width: number,
  comments: readonly ReviewComment[] = [],
): Document {
  const gutter = width >= NUMBERS_FROM ? 6 : 1;
  const room = width - gutter;
  const commentAt = (place: DiffPlace | undefined) => place && comments.find((each) => isSamePlace(each, place));
  const placed = new Set(
    diff
      .filter(({ path }) => comments.some((comment) => comment.path === path))
      .flatMap(({ path, lines }) => lines.map((of) => commentAt(placeOf({ path, of })))),
  );
  const displaced = comments
    .filter((comment) => !placed.has(comment))
    .flatMap((each) => commentLines(each, `${each.path}:${each.line} has changed since: ${each.text}`, 1, width));

  const lines: ScreenLine[] = [...overview(diff, evidence, width), ...displaced];
  const files = diff.map((file) => {
    const { path } = file;
    const start = lines.push([]);
    const heading = [bold(path), span('  '), ...countsOf(file), changeOf(file)];
    lines.push(...wrapWithHangingIndent([span('▌ ', 'accent')], heading, width));
    for (const of of file.lines) {
      for (const [piece, text] of piecesOf(of.text, room).entries())
        lines.push({ path, of, text, isFirst: piece === 0 });
      const comment = commentAt(placeOf({ path, of }));
      if (comment) lines.push(...commentLines(comment, comment.text, gutter, width));
    }
    return { path, start };
  });
  return {
    length: lines.length,
    files,
    at(index) {
      const line = lines[index];
      if (!line || Array.isArray(line)) return line;
      if ('comment' in line) return line.line;
      const number = gutter > 1 && line.of.number ? `${line.of.number} ` : '';
      // The mark keeps the rest of a broken line from being read as a line of its own.
      const margin = (line.isFirst ? number : '…').padStart(gutter).slice(-gutter);
      return [muted(margin), { text: line.text, tone: TONES[line.of.kind] }];
    },
    textAt(index) {
      const line = lines[index] ?? [];
      if ('of' in line) return line.isFirst ? line.of.text : '';
      return ('line' in line ? line.line : line).map(({ text }) => text).join('');
    },
    placeAt(index) {
      const line = lines[index] ?? [];
      if (Array.isArray(line)) return undefined;
      return 'comment' in line ? line.comment : placeOf(line);
    },
  };
}

function piecesOf(line: string, width: number): string[] {
  // Most lines are short and plain, and measuring each would make a long diff slow to open.
  if (line.length <= width && /^[ -~]*$/.test(line)) return [line];
  const rest = line.length - MOST_LINE_CHARS;
  const kept = rest > 0 ? `${line.slice(0, MOST_LINE_CHARS)}… (${rest} more characters)` : line;
  return breakAtEdge(displayText(kept), width);
}

function overview(files: readonly DiffFile[], evidence: LoadedEvidence, width: number): Line[] {
  const { summary, notes, choices, shown } = evidence;
  const remarks = [
    ...(summary === '' ? [] : plainLines(summary, width, 'muted')),
    ...notes.flatMap((note) => plainLines(note, width, 'warn')),
    ...(hasOtherDiffs(evidence) ? choices : []).flatMap(({ value, note }) =>
      wrapWithHangingIndent([bold(value === shown ? '> ' : '  ', 'focus')], [span(value), muted(`  ${note}`)], width),
    ),
  ];
  if (files.length === 0) return [...remarks, ...(notes.length > 0 ? [] : [[muted('Nothing has been changed.')]])];
  const listed = files.slice(0, MOST_LISTED);
  const countsWidth = Math.max(...listed.map(({ added, removed }) => `+${added} -${removed}`.length)) + 2;
  const list = listed.flatMap((file) =>
    wrapWithHangingIndent(fit(countsOf(file), countsWidth), [span(file.path), changeOf(file)], width),
  );
  const more = files.length > listed.length ? [[muted(`and ${files.length - listed.length} more`)]] : [];
  return [...remarks, diffSummary(files), ...(files.length > 1 ? list : []), ...more];
}
