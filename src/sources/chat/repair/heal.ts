import { join } from 'node:path';
import { FreshFiles } from '../../../files/fresh.ts';
import { SwarmError } from '../../../model/errors.ts';
import type { Plan } from '../../../model/plan.ts';
import type { View } from '../../../model/snapshot.ts';
import { sameName } from '../../../model/text.ts';
import { MINUTE } from '../../../model/time.ts';
import { checkGatewayHealth, wakeAgent } from '../../../programs/openclaw.ts';
import type { Context } from '../../system.ts';
import { LOG_FILE } from '../file-names.ts';
import { healEdits } from '../formats/heal-records.ts';
import { freshQueue } from '../fresh-files.ts';
import { journalEdit, journalPath } from '../journal.ts';
import { detailsOf } from '../members.ts';
import { nearName } from '../names.ts';
import type { ChatJob, ChatSource } from '../source.ts';
import { lastWriteIn } from '../write-times.ts';

type Health = Awaited<ReturnType<typeof checkGatewayHealth>>;

interface Verdict {
  agent: string;
  state: 'up' | 'woken' | 'down';
  note: string;
}

const FINAL = 'an agent cannot be put back to sleep';

/** Wakes each member that is down. With `once`, one that has been healed in this silence is left alone. */
export async function healMembers(job: ChatJob, source: ChatSource, names: readonly string[], once: boolean) {
  job.progress(`Asking OpenClaw about ${names.join(', ')}`);
  const answer = await checkGatewayHealth(source.context, { signal: job.signal });
  if (!answer.ok && ['missing', 'cancelled', 'starting'].includes(answer.cause)) {
    throw new SwarmError('failed', `Nobody was healed: ${answer.message}.`);
  }
  const verdicts: Verdict[] = [];
  for (const name of names) verdicts.push(await healOne(job, source, name, answer, once));
  const sentence = ({ agent, note }: Verdict) => `${agent} ${note}`;
  const down = verdicts.filter(({ state }) => state === 'down');
  return {
    summary: verdicts.map(sentence).join('; '),
    data: { healed: verdicts },
    warnings: down.map(({ agent }) => `${agent} stays down; the owner's inbox says so.`),
  };
}

async function healOne(job: ChatJob, { folder, context }: ChatSource, agent: string, answer: Health, once: boolean) {
  const verdict = (state: Verdict['state'], note: string): Verdict => ({ agent, state, note });
  const id = answer.ok ? answer.agents.find((known) => isAgent(known, agent))?.id : undefined;
  const cause = whyDown(agent, answer, detailsOf(job.view()).silent.includes(agent), context);
  if (cause === null) return verdict('up', 'is up, and was not woken');

  // The heal is recorded before the wake, so that two processes, or one that dies and runs again, pay for only one.
  const atMs = context.now();
  const lastWrite = lastWriteIn(freshQueue(new FreshFiles(), folder), agent)?.text ?? null;
  const { change } = await job.commit((files, view): Plan => {
    if (once && !isDue(view, agent)) return { summary: '', edits: [] };
    const note = `Heal by ${job.actor.name}: ${agent} is down (${cause}). Waking it.`;
    const edits = [
      ...healEdits(files, folder, agent, { atMs, lastWrite, failure: null }),
      journalEdit(journalPath(folder, agent, context), note, atMs),
    ];
    return { summary: `Noted in the journal of ${agent} that it is down`, edits, final: FINAL };
  });
  if (change.edits.length === 0) return verdict('woken', 'has been healed, or has written, meanwhile');

  job.progress(`Waking ${agent}`);
  const text = `You have been silent in ${join(folder, LOG_FILE)}. Read it, and write or pass when the turn is yours.`;
  const woken = await wakeAgent(context, id ?? agent.toLowerCase(), text, { signal: job.signal });
  if (woken.ok) return verdict('woken', `was down (${cause}) and has been woken`);
  await job.commit((files) => ({
    summary: `Could not wake ${agent}`,
    edits: healEdits(files, folder, agent, { atMs, lastWrite, failure: woken.message }),
    quiet: true,
  }));
  return verdict('down', `is down (${cause}) and could not be woken: ${woken.message}`);
}

const isAgent = ({ id, name }: { id: string; name: string | null }, member: string) =>
  sameName(id, member) || sameName(name ?? '', member);

function isDue(view: View, agent: string): boolean {
  const { silent, healed } = detailsOf(view);
  return silent.includes(agent) && !healed.includes(agent);
}

/** Why an agent counts as down. It is up, and this is `null`, if the gateway runs it and it has been active lately. */
function whyDown(agent: string, answer: Health, isSilent: boolean, { now, settings }: Context): string | null {
  if (!answer.ok) return answer.message;
  const known = answer.agents.find((candidate) => isAgent(candidate, agent));
  if (!known) {
    const near = nearName(
      answer.agents.map(({ id }) => id),
      agent,
    );
    return `OpenClaw's gateway does not run it${near ? `, though it runs "${near}"` : ''}`;
  }
  const isActive = now() - (known.lastActiveMs ?? 0) < settings.thresholds.silentMinutes * MINUTE;
  return isActive || !isSilent ? null : 'none of its sessions has been active';
}
