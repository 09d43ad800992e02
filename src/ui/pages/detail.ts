/** The report on a selected task, agent, message or chat row. `item-report.ts` has the one on an inbox item. */
import type { Selection } from '../../model/action.ts';
import { graphOf } from '../../model/graph.ts';
import type { Agent, Fact, Message, Task, Tokens } from '../../model/snapshot.ts';
import { listSome } from '../../model/text.ts';
import { ago } from '../../model/time.ts';
import type { ChatRow } from '../state/lists.ts';
import { agentDoing, agentTitle, contextPercent, OVERLAP_MARK, shortCount } from '../text/agents.ts';
import { bold, type Line, muted, span } from '../text/line.ts';
import { agentLook, type StateStyle, TASK_STYLES } from '../text/state-styles.ts';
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

const stated = ({ glyph, tone }: StateStyle, word: string): Line => [span(`${glyph} ${word}`, tone)];
const factEntries = (facts: readonly Fact[]) => facts.map(({ label, value }): Entry => [label, value]);
const since = (time: string | null, now: number) => time && ago(time, now);

export function taskReport(task: Task, selection: Selection, options: ReportOptions): Line[] {
  const { width, now } = options;
  const graph = graphOf(selection.view.tasks);
  const native = task.nativeStatus && task.nativeStatus !== task.status ? [muted(` (${task.nativeStatus})`)] : [];
  const blocked = graph.countHeldUpBy(task.id);
  const next = graph.dependents(task.id).slice(0, 3);
  const others = blocked > next.length ? ` and ${blocked - next.length} more` : '';
  const report = reportLines(
    [
      ['Status', [...stated(TASK_STYLES[task.status], task.status), ...native]],
      ['Agent', task.agent],
      ['Reason', task.reason],
      ['Attempts', task.attempts ? String(task.attempts) : null],
      ['After', listSome(task.dependsOn, 6)],
      ['Blocks', blocked > 0 ? next.map(({ id }) => id).join(', ') + others : null],
      ...factEntries(task.facts),
      ['Updated', since(task.updatedAt, now)],
      ['Id', shortId(task.id) === task.id ? null : shortId(task.id)],
      ['Source', sourceName(selection)],
    ],
    width,
  );
  return sections(headingLines(task.title, width), report, bodyLines(task.body, options));
}

/** What an agent was asked, whom it may collide with, and what it has used. The reports on its items show these too. */
export function conversationEntries(agent: Agent | undefined, { agentsByRef }: ReportOptions): Entry[] {
  if (!agent) return [];
  const overlaps = (agent.overlaps ?? []).map(({ agent: ref, files }) => {
    const other = agentsByRef.get(ref);
    return `${OVERLAP_MARK} Also changed by "${other ? agentTitle(other) : ref}": ${listSome(files, 5)}`;
  });
  return [
    ['Overlap', overlaps.join('\n'), 'warn'],
    // A run writes its workers' prompts, which are long enough to push a question off the screen.
    ['You asked', agent.isWorker === undefined ? agent.prompt : null],
    ['Model', agent.model],
    ['Tokens', agent.tokens && describeTokens(agent.tokens)],
  ];
}

function describeTokens(tokens: Tokens): string {
  const { input, output, context, window } = tokens;
  const share = window ? ` of ${shortCount(window)} (${contextPercent(tokens)}%)` : '';
  return [
    input && `${shortCount(input)} in`,
    output && `${shortCount(output)} out`,
    context && `context ${shortCount(context)}${share}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function agentReport(agent: Agent, selection: Selection, options: ReportOptions): Line[] {
  const { width, now } = options;
  const began = agent.since ? [muted(`, since ${ago(agent.since, now)}`)] : [];
  const itemOf = (wanted: string) =>
    selection.view.inbox.find(({ kind, subject }) => kind === wanted && subject === agent.id);
  const unread = itemOf('finished');
  const look = agentLook(agent, itemOf('crashed') !== undefined);
  const present: Entry[] = [
    ['State', [...stated(look, look.word), ...began]],
    ['Doing', unread && agent.state === 'idle' ? null : agentDoing(agent)],
    ['Task', agent.task && shortId(agent.task)],
    ...conversationEntries(agent, options),
  ];
  const background: Entry[] = [
    ['Id', agent.id === agentTitle(agent) ? null : agent.id],
    ['Branch', agent.project ? null : agent.branch],
    ['Folder', agent.folder],
    ['Role', agent.role],
    ...factEntries(agent.facts),
    ['Seen', agent.lastSeen === agent.since ? null : since(agent.lastSeen, now)],
    ['Source', sourceName(selection)],
  ];
  if (!options.output && !unread) return reportLines([...present, ...background], width);
  // What the agent has said goes above the facts about the agent, because it matters more.
  const above = reportLines(present, width);
  const said = unread ? bodyLines(unread.body, options) : outputLines(above, options);
  return sections(above, said, reportLines(background, width));
}

export function messageReport(message: Message, options: ReportOptions): Line[] {
  const { width, now } = options;
  const fields = Object.entries(message.fields).map(
    ([name, value]): Entry => [name.charAt(0).toUpperCase() + name.slice(1), value],
  );
  const report = reportLines(
    [
      ['From', message.from],
      ['To', message.to],
      ['Type', message.type],
      ...fields,
      ['Sent', since(message.sentAt, now)],
    ],
    width,
  );
  return sections(headingLines(message.summary, width), report, bodyLines(message.body, options));
}

export function chatReport(row: ChatRow, options: ReportOptions): Line[] {
  const { width, now } = options;
  if (row.kind === 'entry') return bodyLines(row.entry.text, options);
  const { order, lastWrite, locks } = row.queue;
  const members = order.map((name, index): Entry => {
    const last = Object.hasOwn(lastWrite, name) ? lastWrite[name] : null;
    return [
      ['Turn', 'Then'][index] ?? '',
      [bold(name), muted(last ? `  wrote ${ago(last, now)}` : '  has not written')],
    ];
  });
  const held = locks.map(
    ({ agent, since: time, stale }): Entry => [
      'Lock',
      `${agent}, taken ${ago(time, now)}${stale ? ' (stale)' : ''}`,
      stale ? 'warn' : 'text',
    ],
  );
  return sections(reportLines(members, width), reportLines(held, width));
}
