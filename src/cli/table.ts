import { oneLine } from '../model/text.ts';
import { widthOf } from '../model/width.ts';

/** Printable ASCII with single spaces inside it, which `oneLine` would leave as it is. */
const TIDY = /^(?! )(?!.* {2})[ -~]*(?<! )$/;

/** Aligned columns. The last is never padded, so put the long text there. */
export function table(rows: readonly (readonly string[])[], indent = ''): string {
  const cells = rows.map((row) => row.map((cell) => (TIDY.test(cell) ? cell : oneLine(cell))));
  const widths: number[] = [];
  for (const row of cells) {
    for (let column = 0; column < row.length - 1; column++) {
      widths[column] = Math.max(widths[column] ?? 0, widthOf(row[column] ?? ''));
    }
  }
  const pad = (cell: string, column: number) => cell + ' '.repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  return cells
    .map(
      (row) =>
        indent +
        row
          .map((cell, column) => (column < row.length - 1 ? pad(cell, column) : cell))
          .join('  ')
          .trimEnd(),
    )
    .join('\n');
}
