/** `swarmtop init` first chooses its steps, and then runs them. */
export { loadSettings } from '../config/config.ts';
export { chooseSteps } from './choose-steps.ts';
export { runSteps } from './run-steps.ts';
