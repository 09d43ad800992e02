/** The parts that reports and pages are put together from. */
import type { Selection } from '../../model/action.ts';
import type { Agent } from '../../model/snapshot.ts';
import { clamp } from '../state/geometry.ts';
import { bold, clip, fit, type Line, muted, span, type Tone, wrap, wrapWithHangingIndent } from '../text/line.ts';
import { markdownLines } from '../text/markdown.ts';

export interface ReportOptions {
  width: number;
  /** How many lines show at once. */
  rows: number;
  now: number;
  /** Until the detail is opened, only as much of a long body is laid out as could show. */
  isOpen: boolean;
  /** The last lines of the agent's pane, once they have been read. */
  output: string | null;
  /** How much the work has changed, once its diff has been read. */
  changes: Line | null;
  agentsByRef: ReadonlyMap<string, Agent>;
}

export type Entry = [label: string, value: string | Line | null | undefined, tone?: Tone];

const MOST_CHARS = 4000;

/** Labelled values, wrapped beside their labels. A value keeps its line breaks, and an empty one is left out. */
export function reportLines(entries: readonly Entry[], width: number): Line[] {
  const labelWidth = clamp(Math.max(...entries.map(([label, value]) => (value ? label.length + 1 : 0))), 9, 13);
  return entries.flatMap(([label, value, tone]) => {
    if (!value || value.length === 0) return [];
    const lead = (text: string) => fit([muted(text)], Math.max(labelWidth, label.length + 1));
    if (typeof value !== 'string') return wrapWithHangingIndent(lead(label), value, width);
    const lines = value.slice(0, MOST_CHARS).trimEnd().split('\n');
    return lines.flatMap((line, index) =>
      wrapWithHangingIndent(lead(index === 0 ? label : ''), [span(line, tone)], width),
    );
  });
}

/** Joins the parts that have content, with a blank line between them. */
export const sections = (...parts: Line[][]): Line[] =>
  parts.filter((part) => part.length > 0).flatMap((part, index) => (index > 0 ? [[], ...part] : part));

export const headingLines = (text: string, width: number): Line[] => wrap([bold(text.slice(0, 2000))], width);

export function bodyLines(markdown: string, { width, rows, isOpen }: ReportOptions): Line[] {
  return markdown.trim() === '' ? [] : markdownLines(isOpen ? markdown : markdown.slice(0, 2 * width * rows), width);
}

/** As many of the agent's last lines as fit under the lines `above`. */
export function outputLines(above: readonly Line[], { output, width, rows }: ReportOptions): Line[] {
  const lines = output
    ? output
        .trimEnd()
        .replace(/\n\s*\n/g, '\n\n')
        .split('\n')
    : [];
  const room = Math.max(4, rows - above.length - 1);
  return lines.slice(-room).map((line) => clip([span('│ ', 'border'), span(line)], width));
}

/** The start of a UUID is as good a reference as the whole. */
export const shortId = (id: string): string => (/^[\da-f]{8}-[\da-f]{4}-/i.test(id) ? id.slice(0, 8) : id);

export const sourceName = ({ view: { source } }: Selection): string => `${source.name} (${source.id})`;
