import { fit, hang, type Line, muted, span, type Tone } from '../text/line.ts';

export type Entry = [label: string, value: string | Line | null | undefined, tone?: Tone];

const LABEL_WIDTH = 9;
const MOST_CHARS = 4000;

/** Labelled values, wrapped beside their labels. One with no value is left out. */
export function reportLines(entries: readonly Entry[], width: number): Line[] {
  return entries.flatMap(([label, value, tone]) => {
    if (!value || value.length === 0) return [];
    const lead = label.length < LABEL_WIDTH ? fit([muted(label)], LABEL_WIDTH) : [muted(`${label} `)];
    return hang(lead, typeof value === 'string' ? [span(value.slice(0, MOST_CHARS), tone)] : value, width);
  });
}

/** With a blank line between those that have content. */
export const sections = (...parts: Line[][]): Line[] =>
  parts.filter((part) => part.length > 0).flatMap((part, index) => (index > 0 ? [[], ...part] : part));

/** The start of a UUID is as good a reference as the whole. */
export const shortId = (id: string): string => (/^[\da-f]{8}-[\da-f]{4}-/i.test(id) ? id.slice(0, 8) : id);
