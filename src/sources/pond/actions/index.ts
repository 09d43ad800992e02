import type { TaskHandlers } from '../../shared/actions/task-actions.ts';
import type { PondSource } from '../source.ts';
import { add, edit } from './add-and-edit.ts';
import { claim, complete, fail } from './claim-and-finish.ts';
import { abort, reopen, retry, skip, swap } from './recover.ts';

const onTasks: TaskHandlers<PondSource> = { claim, complete, retry, swap, skip, fail, abort };

export const HANDLERS = [...Object.values(onTasks), add, edit, reopen];
