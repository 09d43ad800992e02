/** Works out what the detail pane shows now. Each step is remembered, so scrolling lays nothing out again. */

import type { Selection } from '../../model/action.ts';
import { memoizeLast } from '../../model/memoize.ts';
import type { Agent, InboxItem } from '../../model/snapshot.ts';
import { localTime } from '../../model/time.ts';
import { currentTab, evidenceFor, readyEvidence, reviewed, tabsOf } from '../actions/evidence.ts';
import type { ReviewComment } from '../state/comments.ts';
import { clamp, type Size } from '../state/geometry.ts';
import type { ChatRow } from '../state/lists.ts';
import { type DetailState, type DetailTab, type Evidence, type EvidenceTab, followsEnd } from '../state/state.ts';
import type { Row, Store } from '../state/store.ts';
import { agentTitle } from '../text/agents.ts';
import { type Document, matchingLines, type Viewport, viewportOf } from '../text/document.ts';
import { type Line, muted, plainLines } from '../text/line.ts';
import { markdownLines } from '../text/markdown.ts';
import { parseDiff } from '../text/parse-diff.ts';
import type { Ui } from '../ui.ts';
import { agentReport, chatReport, messageReport, taskReport } from './detail.ts';
import { changesLine, diffDocument } from './diff.ts';
import { itemReport } from './item-report.ts';
import { type ReportOptions, shortId } from './report.ts';

const dotted = (...parts: (string | null | undefined)[]) => [...new Set(parts)].filter(Boolean).join(' · ');

/** The detail's title for a row. `members` is the number of identical requests that the row stands for. */
function detailTitle(row: Row, { item, agent, task, message }: Selection, members: number): string {
  if (row.is === 'chat') return chatTitle(row);
  if (members > 1) return dotted(`${members} agents`, item?.project);
  if (agent && (item?.subjectType ?? row.is) === 'agent') return agentHeading(agent);
  // A UUID names nothing to a person, so such a task goes by its title.
  if (task) return shortId(task.id) === task.id ? task.id : task.title;
  if (item?.request) return dotted(item.agent ?? 'A script', item.project);
  // Some ids are paths, which say less than who wrote to whom.
  if (message) return message.id.includes('/') ? `${message.from} → ${message.to}` : message.id;
  return shortId(item?.subject ?? '');
}

function agentHeading(agent: Agent): string {
  const { program, project, branch } = agent;
  return dotted(agentTitle(agent), program, project && branch ? `${project}/${branch}` : project);
}

function chatTitle(row: ChatRow): string {
  if (row.kind !== 'entry') return row.source;
  const { author, at } = row.entry;
  return at ? `${author}, ${localTime(Date.parse(at))}` : author;
}

type Seen = Pick<Ui, 'store' | 'swarm' | 'keymap' | 'comments'>;

export interface Detail extends Viewport {
  title: string;
  tabs: readonly DetailTab[];
  tab: DetailTab;
  /** Whether the first tab is an agent's request, and not a report. */
  isRequest: boolean;
  /** The line that a comment would be on. Only the open diff of a running agent has a cursor. */
  cursor: number | null;
  search: string;
  /** The lines that hold the text searched for. */
  matches: readonly number[];
}

/** The columns that a pane's border and padding take. */
export const PANE_MARGINS = 4;

const parsed = memoizeLast(parseDiff);
const matchesOf = memoizeLast(matchingLines);

const evidenceDocument = memoizeLast(
  (tab: EvidenceTab, evidence: Evidence | undefined, width: number, comments?: readonly ReviewComment[]): Document => {
    if (!evidence) return [[muted('Reading…')]];
    if (evidence.status === 'failed') return plainLines(evidence.message, width, 'warn');
    const { text, notes, isMarkdown } = evidence;
    if (tab === 'diff') return diffDocument(parsed(text), evidence, width, comments);
    const remarks = notes.flatMap((note) => plainLines(note, width, 'warn'));
    if (text.trim() === '') return remarks.length > 0 ? remarks : [[muted('There is nothing to show.')]];
    return remarks.concat(isMarkdown ? markdownLines(text, width) : plainLines(text.trimEnd(), width));
  },
);

export function currentDetail(ui: Seen, size: Size): Detail | null {
  const { store } = ui;
  const { selection, row, lists, state } = store;
  if (!row || !selection) return null;
  const tabs = tabsOf(ui);
  const tab = currentTab(ui);
  const width = Math.max(4, size.width - PANE_MARGINS);
  const rows = size.height - 2 - (tabs.length > 1 ? 1 : 0);
  const { top, search } = state.detail;
  const author = tab === 'diff' ? reviewed(ui) : undefined;
  const document: Document =
    tab === 'report'
      ? rememberedReport(ui, row, selection, width, rows)
      : evidenceDocument(tab, evidenceFor(ui, tab), width, author && ui.comments.on(author));
  const title = detailTitle(row, selection, store.group.length);
  const viewport = viewportOf(document, rows, top ?? (followsEnd(tab) ? 'end' : 0));
  return {
    ...viewport,
    cursor: author && state.detail.isOpen && document.placeAt ? cursorIn(viewport, state.detail) : null,
    title: tab === 'report' || store.group.length === 0 ? lists.origins.withProject(title, row) : memberTitle(store),
    tabs,
    tab,
    isRequest: Boolean(selection.item?.request),
    search,
    matches: matchesOf(document, search),
  };
}

/** Until it is moved, the cursor is on the first line of code from where the diff was scrolled to. */
function cursorIn({ document, top, rows }: Viewport, detail: DetailState): number {
  const last = Math.min(document.length, top + rows) - 1;
  const wanted = clamp(detail.line ?? detail.top ?? 0, top, last);
  for (let index = wanted; detail.line === null && index <= last; index++) if (document.placeAt?.(index)) return index;
  return wanted;
}

function memberTitle({ group, state, inspected }: Store): string {
  const name = inspected?.agent ? agentTitle(inspected.agent) : (inspected?.item?.agent ?? 'a script');
  return `${(state.detail.member % group.length) + 1} of ${group.length}: ${name}`;
}

/** The last report, with everything that it depends on. */
let lastReport: { inputs: unknown[]; lines: Line[] } | undefined;

function rememberedReport(ui: Seen, row: Row, selection: Selection, width: number, rows: number): Line[] {
  const { now, lists, group, state } = ui.store;
  const { isOpen } = state.detail;
  const [output, diff] = [readyEvidence(ui, 'output')?.text ?? null, readyEvidence(ui, 'diff')];
  const inputs = [row, selection, lists, width, rows, now, isOpen, output, diff];
  if (lastReport?.inputs.every((input, index) => input === inputs[index])) return lastReport.lines;
  const changes = diff && group.length === 0 ? changesLine(parsed(diff.text), diff) : null;
  lastReport = {
    inputs,
    lines: reportOf(ui, row, selection, { width, rows, now, isOpen, output, changes, agentsByRef: lists.agentsByRef }),
  };
  return lastReport.lines;
}

function reportOf({ store, keymap }: Seen, row: Row, selection: Selection, options: ReportOptions): Line[] {
  const reportOn = (item: InboxItem) =>
    itemReport(item, selection, { ...options, keymap, members: store.membersOf(selection) });
  switch (row.is) {
    case 'item':
      return reportOn(row);
    case 'agent':
      return selection.item ? reportOn(selection.item) : agentReport(row, selection, options);
    case 'task':
      return taskReport(row, selection, options);
    case 'message':
      return messageReport(row, options);
    case 'chat':
      return chatReport(row, options);
  }
}
