/** What `swarmtop ask` keeps as its pending question, and what it is given back. */
import { join } from 'node:path';
import { textOf } from '../../model/json-value.ts';

export interface Question {
  text: string;
  /** The answers that the asker takes. With none, it takes any text. */
  options: string[];
  /** The real path of the folder that the question belongs to. */
  folder: string;
  /** The name given with `--as`. */
  asker: string | null;
}

export type Reply = { is: 'answer'; answer: string; note?: string } | { is: 'denial'; note?: string };

export const questionsFolder = (stateFolder: string): string => join(stateFolder, 'questions');

export function questionIn({ text, options, folder, asker }: Record<string, unknown>): Question {
  return {
    text: textOf(text) ?? '',
    options: Array.isArray(options) ? options.map(String) : [],
    folder: typeof folder === 'string' ? folder : '',
    asker: textOf(asker),
  };
}
