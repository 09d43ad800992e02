/** Which of an owner's words may be a "no", and to which pull requests. A doubt counts as one. */
import type { Comment } from '../forge/forge.ts';
import { closedBy, coordinationIssue, itemNumbered, type Loop } from './board.ts';
import { parseStatus } from './comments.ts';
import { PULLS, wordsOf } from './mandates.ts';

/** `Owner:`, however it is spelt or dressed. Only the exact form allows anything, but any can object. */
const AS_OWNER = /^[\s*_>`]*owner[*_`]*\s*[:：]/i;
const APPROVING = new Set(
  'approved approve lgtm yes ok okay thanks thank go merge merged deploy deployed ship good great nice fine done'.split(
    ' ',
  ),
);
const FILLERS = new Set('you all ahead and it this please looks work well'.split(' '));
const NO = /\b(?:no|nope|not|never|stop|halt|hold|abort|cancel|veto|wait|freeze|don['’]t)\b|\b(?:revo[kc]|withdraw)/i;
const IDIOMS = /\b(?:can(?:['’]t|not) wait|do(?:n['’]t| not) forget|no (?:worries|problem|rush))\b/gi;

const OF_GRANTS = /\b(?:grant|mandate|revo[kc]|rescind)/i;
const OF_AUTHORITY = /\b(?:permission|authori[sz]|authority|withdraw|everything|anything|nothing)/i;
const ONLY_STOP =
  /^(?:please )?(?:stop|halt|hold|abort|pause|freeze)(?: (?:all|it|now|off|everything|merges|deploys))*\W*$/i;
const OF_THESE_ONLY = new RegExp(`^(?:please )?[a-z]+(?: off| on)* ${PULLS}[.!]?$`, 'i');

function isOnlyApproval(text: string): boolean {
  const words = text
    .toLowerCase()
    .split(/[\s,.!:;*👍🎉✅🚀]+/u)
    .filter((word) => word !== '' && !FILLERS.has(word));
  return (words.length > 0 || text.includes('👍')) && words.every((word) => APPROVING.has(word));
}

/** A decision, in any language, unless it only approves; or a "no" from an owner who left the `Owner:` off. */
export function mayObject(body: string): boolean {
  if (AS_OWNER.test(body)) return !isOnlyApproval(body.replace(AS_OWNER, ''));
  return NO.test(body.replace(IDIOMS, '')) && !parseStatus(body);
}

export const numbersNamed = (text: string): number[] => (text.match(/\b\d{1,9}\b/g) ?? []).map(Number);

/** `revoked` are those that it plainly takes back, and empty if it names none. */
export function reachOf({ board }: Loop, { body, item: number }: Comment, revoked: number[] | null): number[] | 'all' {
  const text = wordsOf(body.replace(AS_OWNER, ''));
  const isOnPull = itemNumbered(board, number)?.isPull;
  const isOnCoordination = coordinationIssue(board)?.number === number;
  const closing = board.items.filter((item) => item.isPull && closedBy(item).includes(number));
  // On an ordinary issue, words and bare numbers are about that issue: "a Cancel button", "5 a page".
  const named = isOnPull || isOnCoordination ? text : (text.match(new RegExp(PULLS, 'gi')) ?? []).join(' ');
  const near = [number, ...closing.map((item) => item.number), ...numbersNamed(named)];
  if (revoked?.length || OF_THESE_ONLY.test(text)) return near;
  if (isOnCoordination || OF_GRANTS.test(text)) return 'all';
  const isOfAll = isOnPull ? OF_AUTHORITY.test(text) : revoked !== null || ONLY_STOP.test(text);
  return isOfAll ? 'all' : near;
}
