import { escapeControls } from '../../model/text.ts';

const PLAIN = /^[ -~]*$/;
/** Everything after the first picture of a joined emoji, and the marks that change an emoji's width. */
const EMOJI_TRIMMINGS = /\u200d\p{Extended_Pictographic}|\p{Emoji_Modifier}|\p{Variation_Selector}|\u20e3|\p{Cf}/gu;
const FLAG_LETTER = /\p{Regional_Indicator}/gu;
/** Emoji newer than many width tables, and code points that have no width anywhere. */
const UNSETTLED =
  /[\u{1f6d5}-\u{1f6df}\u{1f6fa}-\u{1f6ff}\u{1f7e0}-\u{1f7ff}\u{1f90c}-\u{1f90f}\u{1f93f}\u{1f971}\u{1f972}\u{1f977}-\u{1f979}\u{1f97b}\u{1f9a3}-\u{1f9af}\u{1f9ba}-\u{1f9bf}\u{1f9c3}-\u{1f9cf}\u{1fa70}-\u{1faff}\p{Cn}\p{Cs}]/gu;

/** One line that no terminal takes for a command, in characters whose width tmux and terminals agree on. */
export function displayText(text: string): string {
  if (PLAIN.test(text)) return text;
  return escapeControls(text)
    .normalize('NFC')
    .replace(/[\n\t]/g, ' ')
    .replace(EMOJI_TRIMMINGS, '')
    .replace(FLAG_LETTER, (letter) => String.fromCharCode((letter.codePointAt(0) ?? 0) - 0x1f1e6 + 65))
    .replace(UNSETTLED, '□');
}
