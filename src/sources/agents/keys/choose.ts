import type { AgentRequest } from '../../../model/agent-request.ts';
import { withoutShortcut } from '../screen/dialog.ts';

const SHORT_FORMS = new Map([
  ['y', 'yes'],
  ['n', 'no'],
]);

const normal = (text: string) =>
  withoutShortcut(text.trim().replace(/\s+/g, ' ')).replaceAll('’', "'").normalize('NFC').toLowerCase();

/**
 * The position of the one choice that the text names: by its number, by its whole label, or as `yes`, `no`, `y` or `n`.
 * A yes never names a choice that widens. Text that could mean two choices names none.
 */
export function choiceNamed({ choices }: Pick<AgentRequest, 'choices'>, text: string): number | null {
  const typed = normal(text);
  const isLabel = choices.some(({ label }) => normal(label) === typed);
  const said = (!isLabel && SHORT_FORMS.get(typed)) || typed;
  const where = (matches: (choice: (typeof choices)[number], index: number) => boolean) =>
    choices.flatMap((choice, index) => (matches(choice, index) ? [index] : []));
  const only = (found: number[]) => (found.length === 1 ? (found[0] ?? null) : null);

  const named = where(({ label }, index) => normal(label) === said || String(index + 1) === said);
  if (said !== 'yes' && said !== 'no') return only(named);
  const byEffect = where(({ effect }) => effect === (said === 'yes' ? 'allow' : 'deny'));
  if (byEffect.length > 0) return only(byEffect) ?? only(byEffect.filter((index) => named.includes(index)));
  // The choices of a question have no effects, so there the label decides.
  if (choices.some(({ effect }) => effect !== 'other')) return null;
  return only(named) ?? only(where(({ label }) => normal(label).startsWith(`${said},`)));
}
