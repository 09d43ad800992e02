/** Everything that the commands print passes through here, and is made harmless on the way. */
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
