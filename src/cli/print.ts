/** Everything that the commands print passes through here, and is made harmless on the way. */
import { harmless, printableJson } from '../model/text.ts';

export function print(text: string): void {
  if (text !== '') process.stdout.write(`${harmless(text).replace(/\n$/, '')}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${printableJson(value, process.stdout.isTTY ? 2 : undefined)}\n`);
}
