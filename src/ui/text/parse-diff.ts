/** Reads a unified diff for display. It accepts any text: a line that it does not know is a note. */

export interface DiffLine {
  kind: 'added' | 'removed' | 'context' | 'hunk' | 'note';
  text: string;
  /** Its line number in the new file, or in the old one if it was removed. */
  number?: number;
}

/** Lines that follow each other in a file's diff. They stay one text until they are shown, so that a long diff opens at once. */
export type DiffBlock = { text: string; count: number } & (
  | { kind: 'hunk' | 'note' }
  /** Lines of a hunk, with the numbers at which they start in the old file and the new. */
  | { kind: 'code'; old: number; new: number }
);

export interface DiffFile {
  path: string;
  /** Such as `new`, `deleted` or `binary`; empty for an ordinary change. */
  change: string;
  added: number;
  removed: number;
  blocks: DiffBlock[];
}

export interface ParsedDiff {
  /** Whatever came before the first file. */
  preface: string[];
  files: DiffFile[];
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const CHANGES: [RegExp, string][] = [
  [/^new file mode /, 'new'],
  [/^deleted file mode /, 'deleted'],
  [/^rename to /, 'renamed'],
  [/^(Binary files |GIT binary patch)/, 'binary'],
];
/** Header lines that say nothing which the file's heading does not. An executable file or a link is still shown. */
const REDUNDANT = /^(index |similarity index |rename to |(new|deleted) file mode 100644|={10})/;

const MOST_BLOCK_LINES = 500;

export const parseDiff = (text: string): ParsedDiff => new DiffParser(text.endsWith('\n') ? text : `${text}\n`);

export function diffLinesIn(block: DiffBlock): DiffLine[] {
  if (block.kind !== 'code') return [{ kind: block.kind, text: block.text }];
  const next = { ...block };
  return block.text.split('\n').map((text): DiffLine => {
    if (text[0] === '\\') return { kind: 'note', text };
    if (text[0] === '+') return { kind: 'added', text, number: next.new++ };
    if (text[0] === '-') return { kind: 'removed', text, number: next.old++ };
    next.old++;
    return { kind: 'context', text, number: next.new++ };
  });
}

class DiffParser implements ParsedDiff {
  readonly preface: string[] = [];
  readonly files: DiffFile[] = [];
  /** Where the next line starts. */
  private at = 0;
  private isInHeader = false;

  constructor(private readonly text: string) {
    while (this.at < text.length) {
      const line = text.slice(this.at, text.indexOf('\n', this.at));
      const file = this.files.at(-1);
      this.at += line.length + 1;
      if (line.startsWith('diff --git ')) this.startFile(pathInGitHeader(line));
      else if (line.startsWith('--- ') && !this.isInHeader) this.startFile(pathIn(line));
      else if (file) this.readHeaderLine(file, line);
      else if (line !== '' || this.preface.length > 0) this.preface.push(line);
    }
  }

  private startFile(path: string): void {
    this.files.push({ path, change: '', added: 0, removed: 0, blocks: [] });
    this.isInHeader = true;
  }

  private readHeaderLine(file: DiffFile, line: string): void {
    const [, oldStart, oldCount = 1, newStart, newCount = 1] = HUNK.exec(line) ?? [];
    if (oldStart !== undefined) {
      this.isInHeader = false;
      file.blocks.push({ kind: 'hunk', text: line, count: 1 });
      const next = { old: Number(oldStart), new: Number(newStart) };
      const end = next.old + Number(oldCount) + next.new + Number(newCount);
      while (this.readBlock(file, next, end));
    } else if (/^(---|\+\+\+) /.test(line)) {
      if (pathIn(line) !== '/dev/null') file.path = pathIn(line);
    } else {
      if (line.startsWith('rename to ')) file.path = line.slice('rename to '.length).replace(/^"(.*)"$/, '$1');
      file.change = CHANGES.find(([pattern]) => pattern.test(line))?.[1] ?? file.change;
      if (!REDUNDANT.test(line)) file.blocks.push({ kind: 'note', text: line, count: 1 });
    }
  }

  /**
   * Reads some of a hunk's lines, and says whether there were any. The hunk is over when the two line numbers in `next`
   * add up to `end`. Only that count tells a removed `-- x` from a header.
   */
  private readBlock(file: DiffFile, next: { old: number; new: number }, end: number): boolean {
    const { text, at: start } = this;
    const first = { ...next };
    let count = 0;
    for (; count < MOST_BLOCK_LINES && next.old + next.new < end; count++) {
      const sign = text[this.at];
      if (sign === '+') {
        file.added++;
        next.new++;
      } else if (sign === '-') {
        file.removed++;
        next.old++;
      } else if (sign === ' ' || sign === '\n' || sign === '\r') {
        next.old++;
        next.new++;
      } else if (sign !== '\\') break;
      this.at = text.indexOf('\n', this.at) + 1;
    }
    if (count === 0) return false;
    const lines = text.slice(start, this.at).replaceAll('\r\n', '\n').replaceAll('\t', '    ');
    file.blocks.push({ kind: 'code', text: lines.slice(0, -1), count, ...first });
    return true;
  }
}

/** A name may itself hold ` b/`. Unless the file was renamed, the header has the same name twice. */
function pathInGitHeader(line: string): string {
  const names = line.slice('diff --git '.length);
  return (/^"?a\/(.*?)"? "?b\/\1"?$/.exec(names) ?? / "?b\/(.*?)"?$/.exec(names))?.[1] ?? names;
}

const pathIn = (header: string) =>
  header
    .slice(4)
    .replace(/\t.*$/, '')
    .replace(/^"?[ab]\/(.*?)"?$/, '$1');
