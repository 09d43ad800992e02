import type { TaskHandlers } from '../../shared/task-actions.ts';
import type { PondSource } from '../source.ts';
import { abort } from './abort.ts';
import { add } from './add.ts';
import { claim } from './claim.ts';
import { complete } from './complete.ts';
import { edit } from './edit.ts';
import { fail } from './fail.ts';
import { reopen } from './reopen.ts';
import { retry } from './retry.ts';
import { skip } from './skip.ts';
import { swap } from './swap.ts';

const onTasks: TaskHandlers<PondSource> = { claim, complete, retry, swap, skip, fail, abort };

export const HANDLERS = [...Object.values(onTasks), add, edit, reopen];
