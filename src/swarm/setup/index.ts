/** The part of the swarm's door for the commands that work with no swarm. Each loads its code when it is called. */

export type { Question, Reply } from './ask.ts';
export type { Prompt } from './choose-steps.ts';
export type { PluginChange } from './plugin.ts';
export type { SetupConsent, StepReport } from './run-steps.ts';

export const loadInit = () => import('./init.ts');

/** Installing and removing the Claude Code plugin. */
export const loadPlugin = () => import('./plugin.ts');

/** The steps that the plugin's hooks run. */
export const loadHooks = () => import('../../sources/agents/channels/claude-plugin/hooks.ts');

export const loadAsk = () => import('./ask.ts');
