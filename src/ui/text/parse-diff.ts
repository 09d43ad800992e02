/** Reads a unified diff for display. It accepts any text: a line that it does not know is a note. */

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

export function parseDiff(text: string): ParsedDiff {
  const parser = new DiffParser();
  for (const line of text.replace(/\n$/, '').split('\n')) parser.read(line);
  return parser;
}

class DiffParser implements ParsedDiff {
  readonly preface: string[] = [];
  readonly files: DiffFile[] = [];
  /** The next line's numbers, and how many lines the hunk still has. Only the counts tell `--- x` from a header. */
  private hunk = { old: 0, new: 0, oldLeft: 0, newLeft: 0 };
  private isInHeader = false;

  read(line: string): void {
    const file = this.files.at(-1);
    if (file && this.readHunkLine(file, line)) return;
    this.hunk.oldLeft = this.hunk.newLeft = 0;
    if (line.startsWith('diff --git ')) this.startFile(/ "?b\/(.*?)"?$/.exec(line)?.[1] ?? line.slice(11));
    else if (line.startsWith('--- ') && !this.isInHeader) this.startFile(pathIn(line));
    else if (file) this.readHeaderLine(file, line);
    else if (line !== '' || this.preface.length > 0) this.preface.push(line);
  }

  private startFile(path: string): void {
    this.files.push({ path, change: '', added: 0, removed: 0, lines: [] });
    this.isInHeader = true;
  }

  private readHunkLine(file: DiffFile, line: string): boolean {
    const { hunk } = this;
    if (hunk.oldLeft + hunk.newLeft <= 0) return false;
    const text = line.replace(/\r$/, '');
    switch (text[0] ?? ' ') {
      case '+':
        file.added++;
        hunk.newLeft--;
        file.lines.push({ kind: 'added', text, number: hunk.new++ });
        return true;
      case '-':
        file.removed++;
        hunk.oldLeft--;
        file.lines.push({ kind: 'removed', text, number: hunk.old++ });
        return true;
      case ' ':
        hunk.oldLeft--;
        hunk.newLeft--;
        hunk.old++;
        file.lines.push({ kind: 'context', text, number: hunk.new++ });
        return true;
      case '\\':
        file.lines.push({ kind: 'note', text });
        return true;
      default:
        return false;
    }
  }

  private readHeaderLine(file: DiffFile, line: string): void {
    const [, oldStart, oldCount = 1, newStart, newCount = 1] = HUNK.exec(line) ?? [];
    if (oldStart !== undefined) {
      this.hunk = {
        old: Number(oldStart),
        new: Number(newStart),
        oldLeft: Number(oldCount),
        newLeft: Number(newCount),
      };
      this.isInHeader = false;
      file.lines.push({ kind: 'hunk', text: line });
    } else if (/^(---|\+\+\+) /.test(line)) {
      if (pathIn(line) !== '/dev/null') file.path = pathIn(line);
    } else {
      file.change = CHANGES.find(([pattern]) => pattern.test(line))?.[1] ?? file.change;
      if (!REDUNDANT.test(line)) file.lines.push({ kind: 'note', text: line });
    }
  }
}

const pathIn = (header: string) =>
  header
    .slice(4)
    .replace(/\t.*$/, '')
    .replace(/^"?[ab]\/(.*?)"?$/, '$1');
