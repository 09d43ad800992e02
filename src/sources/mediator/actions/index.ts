import type { TaskHandlers } from '../../shared/task-actions.ts';
import type { MediatorSource } from '../source.ts';
import { MODES } from '../vocabulary.ts';
import { abort } from './abort.ts';
import { add } from './add.ts';
import { addAgent } from './add-agent.ts';
import { showCandidate } from './candidate.ts';
import { claim } from './claim.ts';
import { complete } from './complete.ts';
import { diff } from './diff.ts';
import { edit } from './edit.ts';
import { escalate } from './escalate.ts';
import { fail } from './fail.ts';
import { history } from './history.ts';
import { modeSwitch, showMode } from './mode.ts';
import { passOn } from './pass-on.ts';
import { plan } from './plan.ts';
import { reopen } from './reopen.ts';
import { retry } from './retry.ts';
import { run } from './run.ts';
import { skip } from './skip.ts';
import { swap } from './swap.ts';
import { takeover } from './takeover.ts';
import { teamLog } from './team-log.ts';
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
