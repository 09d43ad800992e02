/** The report on an inbox item: what happened or what is asked, and what each key would do about it. */
import type { Action, Selection } from '../../model/action.ts';
import type { AgentRequest } from '../../model/agent-request.ts';
import { blockedBy } from '../../model/inbox.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import { listSome } from '../../model/text.ts';
import { ago } from '../../model/time.ts';
import { labelFor, optionsOf, recommendedFor } from '../actions/offers.ts';
import type { Keymap } from '../input/keymap.ts';
import { itemNews } from '../text/agents.ts';
import { bold, fit, gap, type Line, muted, span, wrap, wrapWithHangingIndent } from '../text/line.ts';
import { askerOf, choiceLine, hasSeveralQuestions, REQUEST_VERBS, requestLines } from '../text/requests.ts';
import { conversationEntries } from './detail.ts';
import {
  bodyLines,
  type Entry,
  headingLines,
  outputLines,
  type ReportOptions,
  reportLines,
  sections,
  shortId,
  sourceName,
} from './report.ts';

interface ItemOptions extends ReportOptions {
  keymap: Keymap;
  /** Every item that the row stands for. There are several when agents ask the same thing. */
  members: readonly Selection[];
}

export function itemReport(item: InboxItem, selection: Selection, options: ItemOptions): Line[] {
  return item.request ? requestReport(item, item.request, selection, options) : eventReport(item, selection, options);
}

const blocksEntry = (item: InboxItem, { view }: Selection): Entry => [
  'Blocks',
  item.holds > 0 ? listSome(blockedBy(item, view.tasks), 6) : null,
  'warn',
];

function eventReport(item: InboxItem, selection: Selection, options: ItemOptions): Line[] {
  const { width, now } = options;
  const agent = item.subjectType === 'agent' ? selection.agent : undefined;
  const from = agent ? null : (selection.agent?.name ?? item.agent);
  const facts = reportLines(
    [
      ['Why', item.kind === 'finished' ? null : item.why],
      blocksEntry(item, selection),
      ['Changes', options.changes],
      ['Message', item.tier === 3 ? item.line : null, 'info'],
      ...conversationEntries(agent, options),
      [from ? 'From' : 'Since', [from, item.since && ago(item.since, now)].filter(Boolean).join(', ')],
      ['Source', agent?.program ? null : sourceName(selection)],
    ],
    width,
  );
  const heading = headingLines(agent ? itemNews(item, agent) : item.title, width);
  const keys = optionLines(item, selection, options);
  const body = bodyLines(item.body || (selection.task?.body ?? selection.message?.body ?? ''), options);
  // The last words of a finished turn are what the owner replies to, so they come before the keys.
  if (item.kind === 'finished') return sections(body.length > 0 ? body : heading, facts, keys);
  const above = sections([...heading, ...facts], keys);
  return sections(above, options.output ? outputLines(above, options) : body);
}

function optionLines(item: InboxItem, selection: Selection, { keymap, width }: ItemOptions): Line[] {
  const actions = optionsOf(selection);
  const recommended = recommendedFor(selection);
  const labelWidth = Math.max(0, ...actions.map((action) => labelFor(action, selection).length)) + 2;
  return actions.flatMap((action) => {
    const label = labelFor(action, selection);
    const key = keymap.keyOf(action.name) || keymap.keyOf(action === recommended ? 'recommended' : 'palette');
    const advice = item.advice[action.name] ?? '';
    const mark = action === recommended && item.tier < 3 ? `recommended${advice && ': '}` : '';
    const lead = fit([bold(key, 'accent')], Math.max(1, key.length) + 1);
    const rest = [span(mark, 'good'), span(advice)];
    const hasColumns = width - labelWidth > 28;
    return hasColumns
      ? wrapWithHangingIndent([...lead, ...fit([bold(label)], labelWidth)], rest, width)
      : wrapWithHangingIndent(lead, [bold(`${label}  `), ...rest], width);
  });
}

function requestReport(item: InboxItem, request: AgentRequest, selection: Selection, options: ItemOptions): Line[] {
  const { width, now, members } = options;
  const { agent } = selection;
  const task = selection.view.tasks.find(({ id }) => id === agent?.task);
  const isShared = members.length > 1;
  const folder = isShared ? null : (request.folder ?? agent?.folder);
  const askers = members.map(askerOf);
  const facts = reportLines(
    [
      ['Note', optionsOf(selection).some(({ settles }) => settles) ? null : item.why, 'warn'],
      ['Agents', isShared ? askers.join('\n') : null],
      ['Task', task && `${shortId(task.id)} ${task.title}`],
      blocksEntry(item, selection),
      ['Changes', options.changes],
      ...conversationEntries(isShared ? undefined : agent, options),
      ['Since', item.since && ago(item.since, now)],
    ],
    width,
  );
  const heading = [bold(REQUEST_VERBS[request.type]), muted(folder ? `, in ${folder}` : '')];
  const asked = [...wrap(heading, width), ...requestLines(request, width)];
  return sections(asked, requestKeys(selection, request, options), facts);
}

/** No choice is recommended: that would be to decide for the owner. */
function requestKeys(selection: Selection, request: AgentRequest, { keymap, width }: ItemOptions): Line[] {
  const keyLine = (isMeant: (action: Action) => unknown, words: string, command?: string) => {
    const action = optionsOf(selection).find(isMeant);
    const key = action && (keymap.keyOf(command ?? action.name) || keymap.keyOf('palette'));
    return action ? wrapWithHangingIndent([bold(`${key} `, 'accent')], [span(words)], width) : [];
  };
  const takesText = request.questions?.[0]?.freeText;
  const picking = request.choices.length > 0 ? 'Pick a choice' : 'Type an answer';
  const answering = takesText && request.choices.length > 0 ? `${picking}, or type an answer` : picking;
  // The choices of several questions are listed with each of them.
  const choices = (hasSeveralQuestions(request) ? [] : request.choices).flatMap((choice, index) =>
    wrapWithHangingIndent([gap(2), muted(`${index + 1} `)], choiceLine(choice), width),
  );
  return [
    ...keyLine(({ settles }) => settles === 'allows', 'Allow once'),
    ...keyLine(({ settles }) => settles === 'denies', 'Deny, with a note'),
    ...keyLine(({ settles }) => settles === 'answers', answering, 'recommended'),
    ...choices,
    ...keyLine(({ movesOwner }) => movesOwner, "Jump to the agent's pane"),
  ];
}
