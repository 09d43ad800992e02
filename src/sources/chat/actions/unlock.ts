import { join } from 'node:path';
import type { FreshFiles } from '../../../files/fresh.ts';
import { type Refusal, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import type { View } from '../../../model/snapshot.ts';
import { ago } from '../../../model/time.ts';
import { defineHandler } from '../../handler.ts';
import { flag, offeredChoice } from '../../inputs.ts';
import { QUEUE_FILE } from '../file-names.ts';
import { parseQueue } from '../formats/queue.ts';
import { lockRemovals } from '../fresh-files.ts';
import { locksOf, selectedMember } from '../members.ts';
import { findName, nearName, sameName } from '../names.ts';
import type { ChatSource } from '../source.ts';

export const unlock = defineHandler(
  {
    name: 'unlock',
    command: 'chat unlock',
    key: 'L',
    label: 'unlock',
    help: "Remove an agent's stale lock",
    example: 'chat unlock nova',
    target: 'source',
    inputs: {
      name: offeredChoice('whose lock', { positional: true }),
      force: flag('remove it even if it is fresh', { ask: true }),
    },
  },
  {
    offer(selection, { name }) {
      const selected = selectedMember(selection);
      const staleFirst = locksOf(selection.view).toSorted((a, b) => Number(b.stale) - Number(a.stale));
      const lock = staleFirst.find(({ agent }) => selected === undefined || agent === selected);
      if (!lock) return refuse(selected === undefined ? 'Nobody holds a lock' : `${selected} holds no lock`);
      const choices = [lock, ...staleFirst.filter((other) => other !== lock)];
      return {
        effect: lock.stale
          ? `Remove the stale lock of ${lock.agent}, so that the others can write.`
          : `The lock of ${lock.agent} is fresh: it may be writing now. Removing it needs force.`,
        basis: staleFirst
          .filter(({ agent }) => sameName(agent, name ?? lock.agent))
          .map(({ agent, since }) => [agent, since]),
        preset: { name: lock.agent },
        choices: { name: choices.map(({ agent, stale }) => ({ value: agent, note: stale ? 'stale' : 'fresh' })) },
      };
    },
    run: ({ commit, actor, inputs: { name, force } }, { folder, context }: ChatSource) =>
      commit((files, view) => {
        const own = locksOf(view).filter(({ agent }) => sameName(agent, name));
        const lock = own.find(({ stale }) => !stale) ?? own[0];
        if (!lock) return noLockRefusal(files, view, folder, name);
        if (!lock.stale && !actor.isOwner && !sameName(actor.name, lock.agent))
          return refuse(`The lock of ${lock.agent} is fresh, so only that member or the owner can remove it.`);
        if (!lock.stale && !force) {
          const age = ago(lock.since, context.now());
          return refuse(
            `The lock of ${lock.agent} is fresh (made ${age}): it may be writing. Add --force to remove it.`,
          );
        }
        return {
          summary: `Removed the ${lock.stale ? 'stale' : 'fresh'} lock of ${lock.agent}`,
          edits: lockRemovals(files, folder, name),
          data: { unlocked: lock.agent },
          final: 'a lock put back would say that its agent is writing now',
        };
      }),
  },
);

function noLockRefusal(files: FreshFiles, view: View, folder: string, name: string): Refusal {
  const holders = locksOf(view).map(({ agent }) => agent);
  const near = nearName(holders, name);
  const cause = `"${name}" holds no lock.${near ? ` "${near}" does.` : ''}`;
  return findName(files.parse(join(folder, QUEUE_FILE), parseQueue)?.order ?? [], name)
    ? refuse(cause)
    : refuseAsUsageError(cause);
}
