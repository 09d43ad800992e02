/** Takes a change back field by field, since agents rewrite other fields and rows of the same files all the time. */

import { isRecord, textOf } from '../../../model/json-value.ts';
import { type Edit, type Plan, type Refusal, refuse } from '../../../model/plan.ts';
import { type FileVersions, versionsOf } from '../../shared/file-versions.ts';
import type { PastChange } from '../../system.ts';
import { lastHint, setFields } from '../formats/edit-fields.ts';
import { escalationText, parseEscalation } from '../formats/escalation-file.ts';
import type { Row } from '../formats/index-row.ts';
import type { LogEvent } from '../formats/log-file.ts';
import { parseState, withMode } from '../formats/state-file.ts';
import { parseTaskFile } from '../formats/task-file.ts';
import { isUndelivered } from '../waiting/delivery-state.ts';
import { indexEdits, logEdit, type PlanContext, rowOf } from './plan-context.ts';

const changedSince = (path: string) => refuse(`${path} has been changed in the same place since.`);

/** What a file is to hold after the undo. `null` removes it. */
interface Restored {
  path: string;
  text: string | null;
}

export function planUndo(context: PlanContext, past: PastChange): Plan {
  const { files, view, team } = context;
  const changed = versionsOf(past, files);
  const restored: Restored[] = [];
  for (const versions of changed.filter(({ path }) => path !== team.layout.index)) {
    const text = versions.now === versions.after ? versions.before : merge(context, versions, past.action);
    if (text !== null && typeof text !== 'string') return text;
    restored.push({ path: versions.path, text });
  }
  const { rows, removed } = taskRowsOf(context, restored);
  const follower = view.tasks.find(
    ({ id, dependsOn }) => !removed.includes(id) && dependsOn.some((each) => removed.includes(each)),
  );
  if (follower) return refuse(`${follower.id} depends on it now.`);

  const index = changed.find(({ path }) => path === team.layout.index);
  const isIndexAsLeft = index?.before != null && index.now === index.after;
  if (isIndexAsLeft) restored.push({ path: index.path, text: index.before });
  const edits = restored.map(
    ({ path, text }): Edit => (text === null ? { op: 'remove', path } : { op: 'write', path, text }),
  );
  if (!isIndexAsLeft && rows.length + removed.length > 0) edits.push(...indexEdits(context, rows, removed));
  return { summary: '', edits: [...edits, logEdit(context, undoEvent(past, rows[0]))] };
}

function taskRowsOf({ files, view }: PlanContext, restored: readonly Restored[]): { rows: Row[]; removed: string[] } {
  const ids = new Map(view.tasks.map(({ path, id }) => [path, id]));
  const rows: Row[] = [];
  const removed: string[] = [];
  for (const { path, text } of restored) {
    const id = ids.get(path);
    if (id === undefined) continue;
    if (text === null) removed.push(id);
    else rows.push(rowOf(id, parseTaskFile(text, path), files.parse(path, parseTaskFile)));
  }
  return { rows, removed };
}

/** `since` gives the task its earlier age back, which rewriting its file would reset. */
function undoEvent({ memo, subject, action }: PastChange, row: Row | undefined): LogEvent {
  const since = isRecord(memo) ? textOf(memo.since) : null;
  const fields = since === null ? {} : { status: row?.status, since };
  return { action: 'undo', subject: subject ?? undefined, fields, note: action };
}

/** Takes our change out of a file that someone else has changed since. */
function merge(context: PlanContext, { path, before, after, now }: FileVersions, action: string): string | Refusal {
  const { layout, config } = context.team;
  // An edit of a task's text is taken back only whole.
  if (before === null || after === null || now === null || action === 'edit-task') return changedSince(path);
  const texts = { path, before, after, now };
  if (path.startsWith(`${layout.escalations}/`)) return mergeEscalation(context, texts);
  if (path.startsWith(`${layout.tasks}/`)) return mergeTask(context, texts);
  const mode = path === layout.state ? (parseState(before).mode ?? config.defaultMode) : null;
  return mode && parseState(now).mode === parseState(after).mode ? withMode(now, mode) : changedSince(path);
}

type Texts = Record<keyof FileVersions, string>;

function mergeEscalation({ files }: PlanContext, { path, before, after }: Texts): string | Refusal {
  const stored = files.parse(path, parseEscalation);
  if (!stored || !isUndelivered(stored)) return refuse('the agent has been given the decision.');
  const isOurs = stored.decision?.at === parseEscalation(after).decision?.at;
  return isOurs
    ? escalationText({ ...stored, delivered_at: null, decision: parseEscalation(before).decision })
    : changedSince(path);
}

function mergeTask({ files }: PlanContext, { path, before, after, now }: Texts): string | Refusal {
  const present = files.parse(path, parseTaskFile);
  if (!present) return changedSince(path);
  const [old, ours] = [parseTaskFile(before, path), parseTaskFile(after, path)];
  const keys = (['status', 'owner', 'attempts'] as const).filter((key) => old[key] !== ours[key]);
  const hint = old.body === ours.body ? '' : lastHint(after);
  const at = now.lastIndexOf(hint);
  if (at === -1 || keys.some((key) => present[key] !== ours[key])) return changedSince(path);
  const values = { status: old.written, owner: old.owner ?? '', attempts: old.attempts };
  const withoutHint = now.slice(0, at) + now.slice(at + hint.length);
  return setFields(withoutHint, Object.fromEntries(keys.map((key) => [key, values[key]])));
}
