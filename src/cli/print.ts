/** Everything that a command prints passes through here, which escapes any control characters. */
import { escapeControls, printableJson } from '../model/text.ts';

export function print(text: string): void {
  if (text !== '') process.stdout.write(`${escapeControls(text).replace(/\n$/, '')}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${escapeControls(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${printableJson(value, process.stdout.isTTY ? 2 : undefined)}\n`);
}
