import type { Action } from '../model/action.ts';
import { TASK_ACTIONS } from '../model/task-actions.ts';
import { SYSTEMS } from '../sources/registry.ts';
import { OWN_ACTIONS } from './act/own-actions.ts';
import { PANE_ACTIONS } from './panes/pane-actions.ts';

export const ACTIONS: readonly Action[] = [
  ...TASK_ACTIONS,
  ...SYSTEMS.flatMap(({ actions }) => actions),
  ...PANE_ACTIONS,
  ...OWN_ACTIONS,
];

export const actionNamed = (name: string): Action | undefined => ACTIONS.find((action) => action.name === name);
