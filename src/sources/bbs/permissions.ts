/** Roles act on the owner's messages. So no role may write as the owner, or stand between the owner and another role. */

import type { Actor } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { type Refusal, refuse } from '../../model/plan.ts';
import { OWNER } from '../../model/vocabulary.ts';
import type { MessageSummary } from './describe.ts';
import { includesOwner, includesRole } from './roles.ts';

/** The `ownerNames` setting. */
type Names = readonly string[];

const isFor = (role: string, { to }: MessageSummary) => includesRole(to, role) || includesRole(to, 'all');

/** Why a role has to leave a message alone, if it is between the owner and someone else. */
function whyNotTheirs(role: string, message: MessageSummary, names: Names): string | null {
  const { id, from, to } = message;
  if (isFor(role, message)) return null;
  if (includesOwner(to, names)) return `${id} is for ${OWNER}`;
  return includesOwner(from, names) ? `${id} is the owner's message to ${to}` : null;
}

export function checkSender(actor: Actor, from: string, names: Names): void {
  if (actor.isOwner || !includesOwner(from, names)) return;
  throw new SwarmError(
    'refused',
    `${actor.name} cannot write as ${OWNER}, the owner. Nothing was written. Name your own role in --from.`,
  );
}

export function replyRefusal(from: string, original: MessageSummary, names: Names): Refusal | null {
  const why = includesOwner(from, names) ? null : whyNotTheirs(from, original, names);
  const remedy = `${original.from} can withdraw it with \`swarmtop bbs done ${original.id}\`.`;
  return why ? refuse(`${why}, so ${from} cannot answer it. Nothing was written. ${remedy}`) : null;
}

export function deletionRefusal({ name, isOwner }: Actor, posting: MessageSummary, names: Names): Refusal | null {
  const why = isOwner || includesRole(posting.from, name) ? null : whyNotTheirs(name, posting, names);
  const other = includesOwner(posting.to, names) ? `sender ${posting.from}` : 'receiver';
  return why ? refuse(`${why}: only the owner, or its ${other}, can delete it.`) : null;
}

export function clearingRefusal(actor: Actor, postings: readonly MessageSummary[], names: Names): Refusal | null {
  if (actor.isOwner) return null;
  const forOwner = postings.find(({ to }) => includesOwner(to, names));
  const [why] = postings.flatMap((posting) => whyNotTheirs(actor.name, posting, names) ?? []);
  const cause = forOwner ? `${forOwner.id} is for ${OWNER}` : why;
  return cause ? refuse(`${cause}, so only the owner can clear the board. Nothing was written.`) : null;
}
