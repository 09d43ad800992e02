/**
 * The one door through which the command line and the dashboard reach the swarm: open it, read its snapshot,
 * subscribe to it, and offer, perform or undo an action. tmux runs the status line every few seconds, so whatever
 * that does not need is loaded only when it is first called.
 */

import type { ActionChannel, ActionRequest, Outcome } from '../model/action.ts';
import type { BatchResult } from './act/batch.ts';
import type { UndoRequest } from './act/undo.ts';
import type { Swarm } from './swarm.ts';

export { loadAgentPrograms, SYSTEMS } from '../sources/registry.ts';
export type { Context } from '../sources/system.ts';
export { configProblem } from './config/config.ts';
export { createContext, homeOf, xdgFolder } from './context.ts';
export { type OpenOptions, openSwarm } from './open.ts';
export type { HostCount } from './owner-state/host-counts.ts';
export { recipientOf } from './owner-state/recipients.ts';
export { journalKey } from './read/hosts.ts';
export { currentIdOf, findSubject, ownViews, viewsNamed } from './read/lookup.ts';
export { narrowToSource, publishItem, publishItems, publishSnapshot } from './read/publish.ts';
export * from './setup/index.ts';
export type { BatchResult, Swarm, UndoRequest };

/** Carries an action out, whether a key or a command asked for it. */
export const perform = async (swarm: Swarm, request: ActionRequest, channel: ActionChannel): Promise<Outcome> =>
  (await import('./act/perform.ts')).perform(swarm, request, channel);

/** Carries one action out on several targets, as one change for each source where it can. */
export const performBatch = async (
  swarm: Swarm,
  requests: readonly ActionRequest[],
  channel: ActionChannel,
): Promise<BatchResult> => (await import('./act/batch.ts')).performBatch(swarm, requests, channel);

export const undo = async (swarm: Swarm, request: UndoRequest, channel: ActionChannel): Promise<Outcome> =>
  (await import('./act/undo.ts')).undo(swarm, request, channel);

/** The list of actions, `offer` and `select`. */
export const loadActions = () => import('./act/catalogue.ts');

/** The journal of changes, which `log` shows and `undo` chooses from. */
export const loadJournal = () => import('./act/undo.ts');

/** `subscribe`, which keeps the swarm current and alerts to new items. */
export const loadSubscription = () => import('./read/subscribe.ts');

export const loadDoctor = () => import('./read/doctor.ts');

export const loadHostCounts = () => import('./owner-state/host-counts.ts');

/** This machine's end of another machine's SSH link. */
export const loadLinkServer = () => import('./remote/serve.ts');
