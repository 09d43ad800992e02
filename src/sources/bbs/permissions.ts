/** Roles act on the owner's messages. So no role may write as the owner, or answer or delete a message to the owner. */

import type { Actor } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { type Refusal, refuse } from '../../model/plan.ts';
import { OWNER } from '../../model/vocabulary.ts';
import type { BoardMessage } from './formats/board.ts';
import { includesRole } from './roles.ts';

const isOwnerRole = (role: string) => includesRole(role, OWNER) || includesRole(role, 'owner');

const isOnlyForOwner = (role: string, { to }: BoardMessage) =>
  includesRole(to, OWNER) && !includesRole(to, role) && !includesRole(to, 'all');

export function checkSender(actor: Actor, from: string): void {
  if (actor.isOwner || !isOwnerRole(from)) return;
  throw new SwarmError(
    'refused',
    `${actor.name} cannot write as ${OWNER}, the owner. Nothing was written. Name your own role in --from.`,
  );
}

export function replyRefusal(from: string, original: BoardMessage): Refusal | null {
  if (isOwnerRole(from) || !isOnlyForOwner(from, original)) return null;
  const remedy = `${original.from} can withdraw it with \`swarmtop bbs done ${original.id}\`.`;
  return refuse(`${original.id} is for ${OWNER}, so ${from} cannot answer it. Nothing was written. ${remedy}`);
}

export function deletionRefusal({ name, isOwner }: Actor, posting: BoardMessage): Refusal | null {
  if (isOwner || !isOnlyForOwner(name, posting) || includesRole(posting.from, name)) return null;
  return refuse(`${posting.id} is for ${OWNER}: only the owner, or its sender ${posting.from}, can delete it.`);
}
