/** A role acts on what it takes for the owner's word, so no other role may give that word, or dispose of a request for it. */
import type { Actor } from '../../model/action.ts';
import { type Refusal, refuse } from '../../model/plan.ts';
import { OWNER } from '../../model/vocabulary.ts';
import type { Posting } from './board.ts';
import { names } from './roles.ts';

const isOwners = (role: string) => names(role, OWNER) || names(role, 'owner');

const isBeyond = (role: string, { to }: Posting) => names(to, OWNER) && !names(to, role) && !names(to, 'all');

export function senderRefusal(actor: Actor, from: string): Refusal | null {
  if (actor.isOwner || !isOwners(from)) return null;
  return refuse(
    `${actor.name} cannot write as ${OWNER}, the owner. Nothing was written. Name your own role in --from.`,
  );
}

export function replyRefusal(from: string, original: Posting): Refusal | null {
  if (isOwners(from) || !isBeyond(from, original)) return null;
  const remedy = `${original.from} can withdraw it with \`swarmtop bbs done ${original.id}\`.`;
  return refuse(`${original.id} is for ${OWNER}, so ${from} cannot answer it. Nothing was written. ${remedy}`);
}

export function deletionRefusal({ name, isOwner }: Actor, posting: Posting): Refusal | null {
  if (isOwner || !isBeyond(name, posting) || names(posting.from, name)) return null;
  return refuse(`${posting.id} is for ${OWNER}: only the owner, or its sender ${posting.from}, can delete it.`);
}
