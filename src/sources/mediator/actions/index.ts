import type { TaskHandlers } from '../../shared/actions/task-actions.ts';
import type { MediatorSource } from '../source.ts';
import { MODES } from '../vocabulary.ts';
import { add, edit } from './add-and-edit.ts';
import { claim, complete, escalate, fail } from './claim-and-finish.ts';
import { diff, history, showCandidate, teamLog } from './inspect.ts';
import { passOn } from './pass-on.ts';
import { abort, reopen, retry, skip, swap, takeover } from './recover.ts';
import { plan, run } from './run.ts';
import { addAgent, modeSwitch, showMode } from './team.ts';
import { accept, reject } from './verdict.ts';

const onTasks: TaskHandlers<MediatorSource> = { claim, complete, retry, swap, skip, fail, abort };

export const HANDLERS = [
  ...Object.values(onTasks),
  takeover,
  run,
  plan,
  add,
  addAgent,
  edit,
  reopen,
  escalate,
  passOn,
  showMode,
  ...MODES.map(modeSwitch),
  teamLog,
  showCandidate,
  accept,
  reject,
  diff,
  history,
];
