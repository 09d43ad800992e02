/** The escape sequences that reach past the screen: title, notices and clipboard. */

import { countWaitingForOwner, leadingItem } from '../../model/inbox.ts';
import { maskSecrets } from '../../model/secrets.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import { oneLine, shorten } from '../../model/text.ts';
import type { Environment } from '../../programs/run.ts';
import { isInsideTmux } from './abilities.ts';

export const BELL = '\x07';

/** tmux hands this to the outer terminal when `allow-passthrough` is on. */
const throughTmux = (sequence: string) => `\x1bPtmux;${sequence.replaceAll('\x1b', '\x1b\x1b')}\x1b\\`;

/** A title can end up in tmux's formats, where `#` starts a command. */
export const titleSequence = (title: string): string =>
  `\x1b]2;${shorten(oneLine(maskSecrets(title)), 80).replaceAll('#', '')}\x07`;

const NOTICES = {
  osc9: (body: string) => `\x1b]9;swarmtop: ${body}\x07`,
  osc99: (body: string) => `\x1b]99;;swarmtop: ${body}\x07`,
  osc777: (body: string) => `\x1b]777;notify;swarmtop;${body}\x07`,
};

function guessDialect(env: Environment): keyof typeof NOTICES {
  const terminal = `${env.TERM} ${env.TERM_PROGRAM}`;
  if (env.KITTY_WINDOW_ID || /kitty/.test(terminal)) return 'osc99';
  return env.VTE_VERSION || /rxvt|foot/.test(terminal) ? 'osc777' : 'osc9';
}

/** One dialect only: a terminal that knows two would show the notice twice. */
export function noticeSequence(text: string, env: Environment, dialect = guessDialect(env)): string {
  const sequence = NOTICES[dialect](shorten(oneLine(maskSecrets(text)), 200).replaceAll(';', ','));
  return isInsideTmux(env) ? throughTmux(sequence) : sequence;
}

/** tmux takes the plain form with `set-clipboard on`, and the wrapped one with `allow-passthrough on`. */
export function clipboardSequence(text: string, env: Environment): string {
  const sequence = `\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`;
  return isInsideTmux(env) ? sequence + throughTmux(sequence) : sequence;
}

export const describeItem = (item: InboxItem): string => `${item.kind}: ${item.title}`;

/** The sequence that puts the number of waiting items, and the one to lead with, in the terminal's title. */
export function inboxTitle(inbox: readonly InboxItem[], now: number): string {
  const needs = countWaitingForOwner(inbox);
  const item = leadingItem(inbox, now);
  return titleSequence(needs > 0 && item ? `(${needs}) swarmtop: ${describeItem(item)}` : 'swarmtop');
}
