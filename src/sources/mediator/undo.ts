/** Takes a change back field by field, since agents rewrite other fields and rows of the same files all the time. */

import { decode } from '../../files/encoding.ts';
import { isRecord, textOf } from '../../model/json-value.ts';
import { type Edit, type Plan, type Refusal, refuse } from '../../model/plan.ts';
import { toIso } from '../../model/time.ts';
import type { PastChange } from '../system.ts';
import { indexEdits, logEdit, type PlanContext, rowOf } from './changes/plan-context.ts';
import { setFields } from './formats/edit-fields.ts';
import { escalationText, parseEscalation } from './formats/escalation-file.ts';
import { lastHint } from './formats/hint.ts';
import type { Row } from './formats/index-row.ts';
import { parseState, withMode } from './formats/state-file.ts';
import { parseTaskFile } from './formats/task-file.ts';
import { isUndelivered } from './waiting/delivery-state.ts';

/** A file before the change, after it, and now. */
interface Versions {
  path: string;
  before: string | null;
  after: string | null;
  now: string | null;
}

const changedSince = (path: string) => refuse(`${path} has been changed in the same place since.`);

export function planUndo(context: PlanContext, past: PastChange): Plan {
  const { files, view, team } = context;
  const { layout } = team;
  const ids = new Map(view.tasks.map(({ path, id }) => [path, id]));
  const decoded = (bytes: Buffer | null) => bytes && decode(bytes).text;
  const edits: Edit[] = [];
  const rows: Row[] = [];
  const removed: string[] = [];
  let index: Versions | undefined;
  for (const step of past.steps) {
    if (step.op !== 'replace') continue;
    const { path } = step;
    const versions = { path, before: decoded(step.before), after: decoded(step.after), now: files.text(path) };
    if (path === layout.index) {
      index = versions;
      continue;
    }
    const id = ids.get(path);
    const text = versions.now === versions.after ? versions.before : merge(context, versions, id !== undefined);
    if (text !== null && typeof text !== 'string') return text;
    edits.push(text === null ? { op: 'remove', path } : { op: 'write', path, text });
    if (id === undefined) continue;
    if (text === null) removed.push(id);
    else rows.push(rowOf(id, parseTaskFile(text, path), files.parse(path, parseTaskFile)));
  }

  const follower = view.tasks.find(({ dependsOn }) => dependsOn.some((id) => removed.includes(id)));
  if (follower) return refuse(`${follower.id} depends on it now.`);
  if (index?.before != null && index.now === index.after)
    edits.push({ op: 'write', path: index.path, text: index.before });
  else if (rows.length + removed.length > 0) edits.push(...indexEdits(context, rows, removed));
  const since = isRecord(past.memo) ? textOf(past.memo.since) : null;
  const fields = since === null ? {} : { status: rows[0]?.status, since, at: toIso(context.now) };
  const event = { action: 'undo', subject: past.subject ?? undefined, fields, note: past.action };
  return { summary: '', edits: [...edits, logEdit(context, event)] };
}

function merge(
  { files, team }: PlanContext,
  { path, before, after, now }: Versions,
  isTask: boolean,
): string | Refusal {
  if (before === null || after === null || now === null) return changedSince(path);
  if (path.startsWith(`${team.layout.escalations}/`)) {
    const stored = files.parse(path, parseEscalation);
    if (!stored || !isUndelivered(stored)) return refuse('the agent has been given the decision.');
    const isOurs = stored.decision?.at === parseEscalation(after).decision?.at;
    return isOurs
      ? escalationText({ ...stored, delivered_at: null, decision: parseEscalation(before).decision })
      : changedSince(path);
  }
  if (path === team.layout.state) {
    const mode = parseState(before).mode ?? team.config.defaultMode;
    return mode && parseState(now).mode === parseState(after).mode ? withMode(now, mode) : changedSince(path);
  }
  const present = isTask ? files.parse(path, parseTaskFile) : null;
  if (!present) return changedSince(path);
  const [old, ours] = [parseTaskFile(before, path), parseTaskFile(after, path)];
  const keys = (['status', 'owner', 'attempts'] as const).filter((key) => old[key] !== ours[key]);
  if (keys.some((key) => present[key] !== ours[key])) return changedSince(path);
  const values = { status: old.written, owner: old.owner ?? '', attempts: old.attempts };
  const restore = (text: string) => setFields(text, Object.fromEntries(keys.map((key) => [key, values[key]])));
  const hint = old.body === ours.body ? '' : lastHint(after);
  const at = now.lastIndexOf(hint);
  return at === -1 ? changedSince(path) : restore(now.slice(0, at) + now.slice(at + hint.length));
}
