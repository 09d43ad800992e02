/** What a choice does, known by its words. */
import type { RequestChoice } from '../../../model/agent-request.ts';

/** Only these whole labels allow once. Any other yes may do more than that, and so it counts as widening. */
const ALLOWS_ONCE = new RegExp(
  `^(?:${[
    '(?:yes|y|ok|allow|approve|accept|proceed|run)(?:,? (?:allow |run )?(?:once|(?:just )?this (?:once|time)))?',
    'yes, (?:proceed|continue|go ahead|run it|implement this plan|manually (?:approve|accept) edits)',
  ].join('|')})[.!]?$`,
  'i',
);
const AGREES = /^(?:yes|ok|allow|always|approve|accept|proceed|run|trust|auto|grant|enable|bypass)\b/i;
const REFUSES = /^(?:no|n|deny|reject|decline|cancel|abort|quit|exit|don['’]t|do not)(?![\w-])/i;
/** Words that say that a choice outlasts this request. */
const LASTS =
  /\b(?:always|never ask|ask(?:ing)? again|remember|session|from now on|future|permanent(?:ly)?|auto[- ](?:mode|accept|approve))\b/i;

/** The key that a program prints after a label, as in `Yes, proceed (y)`. */
const SHORTCUT = / \((?:[a-z]|esc|tab|enter|shift\+tab)\)$/i;

export const withoutShortcut = (label: string): string => label.replace(SHORTCUT, '');

export function effectOf(label: string, description = ''): RequestChoice['effect'] {
  const lasts = LASTS.test(`${label} ${description}`);
  if (REFUSES.test(label)) return lasts ? 'other' : 'deny';
  if (lasts) return 'widen';
  if (ALLOWS_ONCE.test(label)) return 'allow';
  return AGREES.test(label) ? 'widen' : 'other';
}
