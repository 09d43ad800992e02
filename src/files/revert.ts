import { diffArrays } from 'diff';
import { type Edit, isRefusal, type Refusal, refuse } from '../model/plan.ts';
import { lineEndOf } from '../model/text.ts';
import { decode } from './encoding.ts';
import type { FreshFiles } from './fresh.ts';
import type { WriteStep } from './steps.ts';

/** Lines `start` to `end` of the older text become `lines`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

const linesOf = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The edits that take back the files which `steps` replaced, keeping what others have changed since. */
export function revertSteps(steps: readonly WriteStep[], files: FreshFiles): Edit[] | Refusal {
  const edits = steps.flatMap((step) => (step.op === 'replace' ? revertFile(step, files) : []));
  return edits.find(isRefusal) ?? (edits as Edit[]);
}

function revertFile(step: Extract<WriteStep, { op: 'replace' }>, files: FreshFiles): Edit | Refusal {
  const { path } = step;
  const [before = null, after = null] = [step.before, step.after].map((bytes) => bytes && decode(bytes).text);
  const now = files.text(path);
  if (now === after) {
    // A file that comes back does so in its own encoding.
    if (step.before && !step.after) files.originals.set(path, { ...decode(step.before), bytes: null, text: null });
    return before === null ? { op: 'remove', path } : { op: 'write', path, text: before };
  }
  const text = before === null || after === null || now === null ? null : revertText(before, after, now);
  return text === null ? refuse(`${path} has been changed in the same place since.`) : { op: 'write', path, text };
}

/** `now` without the change from `before` to `after`; `null` where a later change touches the same lines. */
export function revertText(before: string, after: string, now: string): string | null {
  const base = linesOf(after);
  const ours = hunksOf(base, linesOf(before));
  const theirs = hunksOf(base, linesOf(now));
  if (!ours || !theirs) return null;
  if (ours.some((our) => theirs.some((their) => our.start < their.end && their.start < our.end))) return null;
  const lines: string[][] = [];
  let at = 0;
  for (const hunk of [...ours, ...theirs].sort((a, b) => a.start - b.start || a.end - b.end)) {
    lines.push(base.slice(at, hunk.start), hunk.lines);
    at = hunk.end;
  }
  // A last line with no line end may no longer be the last.
  const merged = [...lines, base.slice(at)].flat();
  const eol = lineEndOf(now);
  return merged.map((line, index) => (line.endsWith('\n') || index === merged.length - 1 ? line : line + eol)).join('');
}

/** A removal and the addition that follows it are one hunk. */
function addHunk(hunks: Hunk[], hunk: Hunk): void {
  const last = hunks.at(-1);
  if (last?.end === hunk.start) Object.assign(last, { end: hunk.end, lines: last.lines.concat(hunk.lines) });
  else hunks.push(hunk);
}

function hunksOf(base: string[], changed: string[]): Hunk[] | null {
  const parts = diffArrays(base, changed, { maxEditLength: 5000 });
  if (!parts) return null;
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const end = added ? at : at + value.length;
    if (added || removed) addHunk(hunks, { start: at, end, lines: added ? value : [] });
    at = end;
  }
  return hunks;
}
