/** Turns a unified diff into the files and lines that the viewer shows. What is no valid diff is shown as it is. */
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from 'diff';

export interface DiffLine {
  kind: 'added' | 'removed' | 'context' | 'hunk' | 'note';
  text: string;
  /** Its line number in the new file, or in the old one if it was removed. */
  number?: number;
}

export interface DiffFile {
  path: string;
  /** Such as `new`, `deleted` or `binary`; empty for an ordinary change. */
  change: string;
  added: number;
  removed: number;
  lines: DiffLine[];
}

/** Each of git's files is parsed alone, so that one which is cut off does not hide the others. */
export const parseDiff = (text: string): DiffFile[] => text.split(/(?<=\n)(?=diff --git )/).flatMap(filesIn);

const note = (text: string): DiffLine => ({ kind: 'note', text });

function filesIn(text: string): DiffFile[] {
  if (text.trim() === '') return [];
  try {
    const patches = parsePatch(text);
    // The library drops the name of the function that ends a hunk's first line.
    const headings = text.match(/(?<=\n)@@\s[^\n]*/g)?.values();
    if (patches.every(({ newFileName }) => newFileName !== undefined))
      return patches.map((patch) => fileOf(patch, () => headings?.next().value ?? ''));
  } catch {
    // The text is shown below, as it is.
  }
  return [
    { path: '(not a whole diff)', change: '', added: 0, removed: 0, lines: text.trimEnd().split('\n').map(note) },
  ];
}

function fileOf(patch: StructuredPatch, nextHeading: () => string): DiffFile {
  const { oldFileName = '', newFileName = '', oldMode, newMode, isCreate, isDelete, isRename, isBinary } = patch;
  const withoutSide = (name: string) => name.replace(/^[ab]\//, '');
  // The heading says that a file is new or deleted. That it is executable or a link still needs saying.
  const isPlain = (isCreate || isDelete) && (oldMode ?? newMode) === '100644';
  const notes = [
    isRename && `rename from ${withoutSide(oldFileName)}`,
    !isPlain && oldMode && `old mode ${oldMode}`,
    !isPlain && newMode && `new mode ${newMode}`,
  ];
  const lines = [
    ...notes.flatMap((text) => (text ? note(text) : [])),
    ...patch.hunks.flatMap((hunk) => linesOf(hunk, nextHeading())),
  ];
  const count = (wanted: DiffLine['kind']) => lines.filter(({ kind }) => kind === wanted).length;
  return {
    path: withoutSide(newFileName === '/dev/null' ? oldFileName : newFileName),
    change: (isBinary && 'binary') || (isCreate && 'new') || (isDelete && 'deleted') || (isRename && 'renamed') || '',
    added: count('added'),
    removed: count('removed'),
    lines,
  };
}

function linesOf({ oldStart, newStart, lines }: StructuredPatchHunk, heading: string): DiffLine[] {
  const next = { old: oldStart, new: newStart };
  const code = lines.map((line): DiffLine => {
    const text = line.replace(/\r$/, '').replaceAll('\t', '    ');
    if (text[0] === '\\') return note(text);
    if (text[0] === '+') return { kind: 'added', text, number: next.new++ };
    if (text[0] === '-') return { kind: 'removed', text, number: next.old++ };
    next.old++;
    return { kind: 'context', text, number: next.new++ };
  });
  return [{ kind: 'hunk', text: heading.trimEnd() }, ...code];
}
