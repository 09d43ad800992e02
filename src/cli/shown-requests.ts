/**
 * Remembers which request of each agent a listing last showed. `inbox allow backend` then answers that request or
 * none, although the name `backend` would also fit the agent's next one.
 */

import { join } from 'node:path';
import * as z from 'zod/mini';
import { StateStore } from '../files/state-store.ts';
import { fingerprint } from '../model/fingerprint.ts';
import type { InboxItem } from '../model/snapshot.ts';
import type { Swarm } from '../swarm/index.ts';

/** Stands for a request that was listed before it could be read. It is the id of none, so none is answered unseen. */
const UNREAD = 'unread';

const storeOf = ({ context }: Swarm) =>
  new StateStore(join(context.stateFolder, 'shown-requests'), z.object({ id: z.string() }));

function nameOf(swarm: Swarm, item: InboxItem): string {
  const source = swarm.view(item.source)?.source;
  return fingerprint([source?.host, source?.path, item.subject]);
}

export function rememberShown(swarm: Swarm, items: readonly InboxItem[]): void {
  if (swarm.context.readOnly || swarm.context.dryRun) return;
  const store = storeOf(swarm);
  for (const item of items) {
    const id = item.kind === 'prompt' && (item.request?.id ?? UNREAD);
    if (id && store.read(nameOf(swarm, item))?.id !== id) store.tryWrite(nameOf(swarm, item), { id });
  }
}

/** The id of the request that the owner means by `ref`. A `ref` that holds the id means exactly that request. */
export function requestIdShownFor(swarm: Swarm, ref: string, item: InboxItem | undefined): string | undefined {
  const id = item?.request?.id;
  if (!item || !id || ref.endsWith(id)) return id;
  return storeOf(swarm).read(nameOf(swarm, item))?.id ?? id;
}
