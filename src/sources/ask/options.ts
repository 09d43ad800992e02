/** The rules for a question's options, which the owner picks by label or by number. */
import { type Refusal, refuse, refuseAsUsageError } from '../../model/plan.ts';
import { oneLine } from '../../model/text.ts';

const comparable = (text: string) => oneLine(text).normalize('NFC').toLowerCase();

const namedBy = (options: readonly string[], text: string) =>
  options.filter((option, index) => [comparable(option), String(index + 1)].includes(comparable(text)));

export const numberedOptions = (options: readonly string[]): string[] =>
  options.map((option, index) => `${index + 1}. ${oneLine(option)}`);

/** Options are refused when they are asked if any answer could mean two of them. */
export function checkOptions(options: readonly string[]): Refusal | null {
  if (options.some((option) => option.trim() === '')) return refuseAsUsageError('An --option is empty.');
  const repeated = options.find((option, index) => options.map(comparable).indexOf(comparable(option)) !== index);
  if (repeated !== undefined) return refuseAsUsageError(`--option "${repeated}" is given twice.`);
  const clashing = options.find((option) => namedBy(options, option).length > 1);
  if (clashing === undefined) return null;
  return refuseAsUsageError(
    `--option "${clashing}" is also the number of another option. Add a word, as in "${clashing} days".`,
  );
}

/** The option that the owner's words name, exactly as the asker spelt it, or with no options the words themselves. */
export function answerFrom(options: readonly string[], words: readonly string[]): { answer: string } | Refusal {
  const text = words.join(' ').trim();
  if (options.length === 0) return { answer: text };
  const [answer, another] = namedBy(options, text);
  if (answer !== undefined && another === undefined) return { answer };
  const remedy = 'Add a remark with --note, or turn them all down with "inbox deny". Nothing was sent.';
  return refuse(
    [`"${text}" is not one of its options:`, ...numberedOptions(options).map((line) => `  ${line}`), remedy].join('\n'),
  );
}
