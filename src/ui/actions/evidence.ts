/** The detail's diff, turns, screen and history. Each is the text of a reading action, fetched while the cursor rests. */

import { isDeepStrictEqual } from 'node:util';
import type { ActionRequest, Outcome, Selection } from '../../model/action.ts';
import { messageOf } from '../../model/errors.ts';
import { isRecord, textOf } from '../../model/json-value.ts';
import { memoizeLast } from '../../model/memoize.ts';
import { selectionOf, targetOf } from '../../model/selection.ts';
import { SECOND } from '../../model/time.ts';
import { recipientOf, type Swarm } from '../../swarm/index.ts';
import type { LoadedEvidence } from '../state/mode.ts';
import { type DetailTab, EVIDENCE_TABS, type Evidence, type EvidenceTab, followsEnd } from '../state/state.ts';
import type { Ui } from '../ui.ts';
import { quietChannel } from './backend.ts';
import { ACTIONS } from './catalogue.ts';
import { isOffered } from './offers.ts';

type Reader = Pick<Ui, 'store' | 'swarm'>;
type Reading = Omit<ActionRequest, 'actor'>;

const OUTPUT_LINES = 1000;
const LAST_TURNS = 30;
/** The cursor must rest this long on a row before its tab is read, so that a held key starts no program. */
const REST_MS = 100;
/** The same, for the size of a diff that only the report mentions. */
const LONG_REST_MS = 500;

/** A task's agent may run in a pane although the task's own source does not list it, as when it has left the roster. */
function withRunningAgent({ snapshotViews }: Swarm, selection: Selection): Selection {
  const { task, agent, view } = selection;
  const running = task?.agent && !agent?.pane ? recipientOf(task.agent, view, snapshotViews) : undefined;
  const itsView = running && snapshotViews.find(({ source }) => source.id === running.source);
  return itsView ? selectionOf(itsView, running) : selection;
}

const rememberRunningAgent = memoizeLast(withRunningAgent);

/** The running agent whose work the detail shows, and who can therefore be sent comments on it. */
export function reviewed({ store, swarm }: Reader): Selection | undefined {
  const selection = store.inspected && rememberRunningAgent(swarm, store.inspected);
  return selection?.agent?.program && selection.agent.folder ? selection : undefined;
}

const readingsOf = memoizeLast((swarm: Swarm, selection: Selection | undefined, pick: string | null) => {
  const inputs = {
    diff: pick === null ? {} : { pick },
    turns: { last: LAST_TURNS },
    output: { lines: OUTPUT_LINES },
    history: {},
  };
  const readings: Partial<Record<EvidenceTab, Reading>> = {};
  for (const tab of EVIDENCE_TABS) {
    const action = ACTIONS.find((each) => each.tab === tab);
    const about = selection && followsEnd(tab) ? withRunningAgent(swarm, selection) : selection;
    if (!action || !about || !isOffered(swarm, action, about)) continue;
    const target = targetOf(action, about)?.ref ?? null;
    readings[tab] = { action: action.name, source: about.view.source.id, target, inputs: inputs[tab] };
  }
  return readings;
});

const readingFor = ({ store, swarm }: Reader, tab: EvidenceTab) =>
  readingsOf(swarm, store.inspected, store.state.detail.pick)[tab];
const subjectOf = ({ source, target, inputs }: Reading) => JSON.stringify([source, target, inputs]);

/** The tabs that the selected row has. */
export const tabsOf = (ui: Reader): DetailTab[] => ['report', ...EVIDENCE_TABS.filter((tab) => readingFor(ui, tab))];

export function currentTab(ui: Reader): DetailTab {
  const { tab } = ui.store.state.detail;
  return tab !== 'report' && readingFor(ui, tab) ? tab : 'report';
}

/** What has been read for a tab, if it was read for the row that is selected now. */
export function evidenceFor(ui: Reader, tab: EvidenceTab): Evidence | undefined {
  const reading = readingFor(ui, tab);
  const evidence = ui.store.state.evidence[tab];
  return reading && evidence?.subject === subjectOf(reading) ? evidence : undefined;
}

export function readyEvidence(ui: Reader, tab: EvidenceTab): LoadedEvidence | undefined {
  const evidence = evidenceFor(ui, tab);
  return evidence?.status === 'ready' ? evidence : undefined;
}

/** Reads whatever the detail needs, in the background. A reading is cancelled when the cursor leaves its row. */
export class EvidenceLoader {
  private readonly loads = new Map<EvidenceTab, { subject: string; controller: AbortController }>();

  constructor(private readonly ui: () => Ui) {}

  /** Call it after every change of state. */
  update(): void {
    for (const tab of EVIDENCE_TABS) {
      const delay = this.delayFor(tab);
      const reading = delay === null ? undefined : readingFor(this.ui(), tab);
      const load = this.loads.get(tab);
      if (load?.subject === (reading && subjectOf(reading))) continue;
      load?.controller.abort();
      this.loads.delete(tab);
      if (reading && delay !== null) this.start(tab, reading, delay);
    }
  }

  /** Cancels every reading. The next `update` starts those that are needed again. */
  cancel(): void {
    for (const { controller } of this.loads.values()) controller.abort();
    this.loads.clear();
  }

  /** How long to wait before reading a tab; `null` if the screen does not need it. */
  private delayFor(tab: EvidenceTab): number | null {
    const ui = this.ui();
    const { layout, state, selection } = ui.store;
    if (!layout.detail || !selection) return null;
    const shown = currentTab(ui);
    if (shown === tab) return state.detail.isOpen || state.detail.top !== null ? 0 : REST_MS;
    if (shown !== 'report') return null;
    const { item } = selection;
    if (tab === 'diff') return item && item.tier < 3 && ui.store.group.length === 0 ? LONG_REST_MS : null;
    const isAboutAgent = item
      ? item.subjectType === 'agent' && !item.request && item.kind !== 'finished'
      : state.focus === 'agents';
    return tab === 'output' && isAboutAgent ? REST_MS : null;
  }

  private start(tab: EvidenceTab, reading: Reading, delay: number): void {
    const { store, backend } = this.ui();
    const subject = subjectOf(reading);
    const controller = new AbortController();
    const { signal } = controller;
    const read = async () => {
      if (signal.aborted) return;
      const evidence = await backend.perform(reading, quietChannel(signal)).then(
        (outcome) => evidenceOf(subject, outcome),
        (error): Evidence => ({ subject, status: 'failed', message: messageOf(error) }),
      );
      if (signal.aborted) return;
      if (!isDeepStrictEqual(store.state.evidence[tab], evidence) && !this.isScrolledBack(tab)) {
        store.set({ evidence: { ...store.state.evidence, [tab]: evidence } });
      }
      if (followsEnd(tab)) setTimeout(read, SECOND).unref();
    };
    this.loads.set(tab, { subject, controller });
    // A reading that need not wait starts before the next frame, so that its programs run while that is drawn.
    if (delay === 0) void read();
    else setTimeout(read, delay).unref();
  }

  /** New output would move the lines that the owner has scrolled back to read. */
  private isScrolledBack(tab: EvidenceTab): boolean {
    const ui = this.ui();
    const isShown = followsEnd(tab) && currentTab(ui) === tab && evidenceFor(ui, tab) !== undefined;
    return isShown && ui.store.state.detail.top !== null;
  }
}

export function evidenceOf(
  subject: string,
  { summary, text = '', markdown, warnings = [], data }: Outcome,
): LoadedEvidence {
  // `data` may come from another machine, where no schema has checked it.
  const listed = Array.isArray(data?.choices) ? data.choices.filter(isRecord) : [];
  const choices = listed.map(({ value, note }) => ({ value: String(value), note: String(note ?? '') }));
  return {
    subject,
    status: 'ready',
    summary,
    text,
    isMarkdown: Boolean(markdown),
    notes: warnings,
    choices,
    shown: textOf(data?.shown),
    isCertain: data?.certain !== false,
  };
}
