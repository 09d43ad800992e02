import { join } from 'node:path';
import type { FreshFiles } from '../../../files/fresh.ts';
import type { Actor } from '../../../model/action.ts';
import { type Plan, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import type { View } from '../../../model/snapshot.ts';
import { defineHandler } from '../../handler.ts';
import { LOG_FILE, QUEUE_FILE } from '../file-names.ts';
import { healEdits } from '../formats/heal-records.ts';
import { rotatedQueueText } from '../formats/queue-edit.ts';
import { freshQueue } from '../fresh-files.ts';
import { detailsOf, locksOf, selectedMember, UNREADABLE_QUEUE } from '../members.ts';
import { findName, notAMember, sameName } from '../names.ts';
import type { ChatSource } from '../source.ts';

export const pass = defineHandler(
  {
    name: 'pass',
    command: 'chat pass',
    key: 'p',
    label: 'pass',
    help: 'Move the turn holder to the end of the queue, with no entry',
    example: 'chat pass --as nova',
    target: 'source',
    inputs: {},
  },
  {
    offer(selection) {
      if (detailsOf(selection.view).corrupt) return refuse(UNREADABLE_QUEUE);
      const [turn, next] = selection.view.queues[0]?.order ?? [];
      const selected = selectedMember(selection);
      if (turn === undefined || next === undefined) return refuse('The queue has nobody to pass the turn to');
      if (selected !== undefined && selected !== turn) return refuse(`The turn is with ${turn}, not ${selected}`);
      return {
        effect: `Move ${turn} to the end of the queue with no entry. ${next} speaks next.`,
        basis: [turn, next],
      };
    },
    run: ({ commit, actor }, { folder }: ChatSource) =>
      commit(
        (files, view) => planPass(files, view, folder, actor),
        async () => ({ told: false, note: 'a member looks at the queue on its own cycle' }),
      ),
  },
);

function planPass(files: FreshFiles, view: View, folder: string, actor: Actor): Plan {
  const queue = freshQueue(files, folder);
  const { order } = queue;
  const [turn, next = turn] = order;
  if (turn === undefined) return refuse('The queue is empty, so there is no turn to pass.');
  if (!actor.isOwner && !findName(order, actor.name)) return refuseAsUsageError(notAMember(order, actor.name));
  if (!actor.isOwner && !sameName(actor.name, turn)) return refuse(`The turn is with ${turn}, not ${actor.name}.`);
  const isLocked = locksOf(view).some(({ agent }) => sameName(agent, turn));
  return {
    summary: `Passed the turn from ${turn} to ${next}`,
    edits: [
      { op: 'write', path: join(folder, QUEUE_FILE), text: rotatedQueueText(queue) },
      ...(actor.isOwner ? [] : healEdits(files, folder, turn, null)),
    ],
    data: { passed: turn, turn: next },
    tell: actor.isOwner ? { agent: next ?? null, line: `It is your turn in ${join(folder, LOG_FILE)}.` } : undefined,
    warnings: isLocked ? [`The lock of ${turn} is still there, and ${next} cannot write until it goes.`] : [],
  };
}
