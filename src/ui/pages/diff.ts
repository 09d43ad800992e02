/** The diff viewer's text: a list of the files, then each file's hunks. */
import { plural } from '../../model/text.ts';
import type { ReadEvidence } from '../state/state.ts';
import { displayText } from '../text/display.ts';
import type { Document } from '../text/document.ts';
import { bold, breakAtEdge, fit, hang, type Line, muted, plainLines, span, type Tone } from '../text/line.ts';
import type { DiffFile, DiffLine, ParsedDiff } from '../text/parse-diff.ts';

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
function diffSummary({ files }: ParsedDiff): Line {
  const sum = (count: (file: DiffFile) => number) => files.reduce((total, file) => total + count(file), 0);
  const totals = { added: sum(({ added }) => added), removed: sum(({ removed }) => removed) };
  return [span(`${plural(files.length, 'file')}  `), ...countsOf(totals)];
}

/** The size of the work, for a report. */
export function changesLine(diff: ParsedDiff, { isCertain }: ReadEvidence): Line | null {
  return diff.files.length > 0 ? [...diffSummary(diff), span(isCertain ? '' : '  (may be other work)', 'warn')] : null;
}

const countsOf = ({ added, removed }: Pick<DiffFile, 'added' | 'removed'>): Line => [
  span(`+${added}`, added > 0 ? 'good' : 'muted'),
  span(` -${removed}`, removed > 0 ? 'bad' : 'muted'),
];

export const hasOtherDiffs = ({ choices, shown }: ReadEvidence): boolean =>
  choices.some(({ value }) => value !== shown);

const changeOf = ({ change }: DiffFile) => muted(change && `  ${change}`);

/** One line of the screen. The lines of a hunk are styled only when they show, so a long diff opens at once. */
type ScreenLine = Line | { of: DiffLine; text: string; isFirst: boolean };

export function diffDocument(diff: ParsedDiff, evidence: ReadEvidence, width: number): Document {
  const lines: ScreenLine[] = overview(diff, evidence, width);
  const gutter = width >= NUMBERS_FROM ? 6 : 1;
  const files = diff.files.map((file) => {
    lines.push([]);
    const start = lines.length;
    lines.push(
      ...hang([span('▌ ', 'accent')], [bold(file.path), span('  '), ...countsOf(file), changeOf(file)], width),
    );
    for (const line of file.lines) addHunkLine(lines, line, width - gutter);
    return { path: file.path, start };
  });
  return {
    length: lines.length,
    files,
    at(index) {
      const line = lines[index];
      if (!line || Array.isArray(line)) return line;
      const number = gutter > 1 && line.of.number ? `${line.of.number} ` : '';
      // The mark keeps the rest of a broken line from being read as a line of its own.
      const margin = (line.isFirst ? number : '…').padStart(gutter).slice(-gutter);
      return [muted(margin), { text: line.text, tone: TONES[line.of.kind] }];
    },
    textAt(index) {
      const line = lines[index] ?? [];
      if (Array.isArray(line)) return line.map(({ text }) => text).join('');
      return line.isFirst ? line.of.text : '';
    },
  };
}

const PLAIN_ASCII = /^[ -~]*$/;

function addHunkLine(lines: ScreenLine[], line: DiffLine, width: number): void {
  // Nearly every line fits as it is, and a long diff would spend most of its time finding that out the general way.
  if (line.text.length <= width && PLAIN_ASCII.test(line.text))
    lines.push({ of: line, text: line.text, isFirst: true });
  else
    lines.push(
      ...breakAtEdge(printable(line.text), width).map((text, index) => ({ of: line, text, isFirst: index === 0 })),
    );
}

function printable(text: string): string {
  const rest = text.length - MOST_LINE_CHARS;
  const kept = rest > 0 ? `${text.slice(0, MOST_LINE_CHARS)}… (${rest} more characters)` : text;
  return displayText(kept.replaceAll('\t', '    '));
}

function overview(diff: ParsedDiff, evidence: ReadEvidence, width: number): Line[] {
  const { preface, files } = diff;
  const { summary, notes, choices, shown } = evidence;
  const remarks = [
    ...(summary === '' ? [] : plainLines(summary, width, 'muted')),
    ...notes.flatMap((note) => plainLines(note, width, 'warn')),
    ...(hasOtherDiffs(evidence) ? choices : []).flatMap(({ value, note }) =>
      hang([bold(value === shown ? '> ' : '  ', 'focus')], [span(value), muted(`  ${note}`)], width),
    ),
    ...preface.flatMap((line) => plainLines(line, width)),
  ];
  if (files.length === 0) return [...remarks, ...(notes.length > 0 ? [] : [[muted('Nothing has been changed.')]])];
  const listed = files.slice(0, MOST_LISTED);
  const countsWidth = Math.max(...listed.map(({ added, removed }) => `+${added} -${removed}`.length)) + 2;
  const list = listed.flatMap((file) =>
    hang(fit(countsOf(file), countsWidth), [span(file.path), changeOf(file)], width),
  );
  const more = files.length > listed.length ? [[muted(`and ${files.length - listed.length} more`)]] : [];
  return [...remarks, diffSummary(diff), ...(files.length > 1 ? list : []), ...more];
}
