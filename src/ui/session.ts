import type { Actor } from '../model/action.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { Swarm } from '../swarm/index.ts';
import { backendOf } from './actions/backend.ts';
import { EvidenceLoader } from './actions/evidence.ts';
import { warnIfOutdated } from './actions/notices.ts';
import { RunningActions } from './actions/running-actions.ts';
import type { Keymap } from './input/keymap.ts';
import { Comments } from './state/comments.ts';
import type { Size } from './state/geometry.ts';
import { Store } from './state/store.ts';
import { Timeline } from './state/timeline.ts';
import type { Shell, Ui } from './ui.ts';

export interface SessionOptions {
  actor: Actor;
  dryRun: boolean;
  banner?: string;
  keymap: Keymap;
  shell: Shell;
  size: Size;
  /** Called after every change of state, which the next frame should show. */
  onChange(): void;
  clock?(): number;
}

/** Puts together everything of the dashboard that needs no terminal. */
export function createUi(swarm: Swarm, { size, onChange, clock, ...options }: SessionOptions): Ui {
  const evidence = new EvidenceLoader(() => ui);
  const changed = () => {
    onChange();
    evidence.update();
  };
  const ui: Ui = {
    ...options,
    swarm,
    evidence,
    store: new Store(swarm.snapshot, swarm.views, size, swarm.context.now(), changed, clock),
    backend: backendOf(swarm, options.actor, options.dryRun),
    timeline: new Timeline(swarm),
    comments: new Comments(swarm.context.stateFolder),
    work: new RunningActions(),
  };
  return ui;
}

export function showSnapshot(ui: Ui, snapshot: Snapshot): void {
  const { store, swarm, timeline } = ui;
  const now = swarm.context.now();
  timeline.update(snapshot, now);
  store.show(snapshot, swarm.views, now);
  const newItems = timeline.newItemsIn(snapshot.inbox);
  if (newItems !== store.state.newItems) store.set({ newItems });
  warnIfOutdated(ui);
}
