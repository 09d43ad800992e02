import { oneLine } from '../model/text.ts';
import { widthOf } from '../model/width.ts';

/** Printable ASCII with single spaces inside it, which `oneLine` would leave as it is. */
const TIDY = /^(?! )(?!.* {2})[ -~]*(?<! )$/;

/** Lays rows out in aligned columns. The last column is not padded, so put long text there. */
export function formatTable(rows: readonly (readonly string[])[], indent = ''): string {
  const cells = rows.map((row) => row.map((cell) => (TIDY.test(cell) ? cell : oneLine(cell))));
  const widths: number[] = [];
  for (const row of cells) {
    for (let column = 0; column < row.length - 1; column++) {
      widths[column] = Math.max(widths[column] ?? 0, widthOf(row[column] ?? ''));
    }
  }
  const pad = (cell: string, column: number) => cell + ' '.repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  const lineOf = (row: string[]) => row.map((cell, column) => (column < row.length - 1 ? pad(cell, column) : cell));
  return cells.map((row) => indent + lineOf(row).join('  ').trimEnd()).join('\n');
}
