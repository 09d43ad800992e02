/** The report on whatever is selected. */
import type { Selection } from '../../model/action.ts';
import { graphOf } from '../../model/graph.ts';
import { blockedBy } from '../../model/inbox.ts';
import type { Agent, Fact, InboxItem, Message, Task } from '../../model/snapshot.ts';
import { listSome } from '../../model/text.ts';
import { ago, localTime } from '../../model/time.ts';
import { optionsOf } from '../actions/offers.ts';
import type { Keymap } from '../input/keymap.ts';
import type { ChatRow } from '../state/lists.ts';
import type { Row } from '../state/store.ts';
import { bold, clip, fit, hang, type Line, muted, span, wrap } from '../text/line.ts';
import { AGENT_LOOKS, type Look, TASK_LOOKS } from '../text/looks.ts';
import { markdownLines } from '../text/markdown.ts';
import { type Entry, reportLines, sections, shortId } from './report.ts';

export interface DetailOptions {
  width: number;
  /** How many lines show at once. */
  rows: number;
  now: number;
  keymap: Keymap;
  /** The last lines of the agent's tmux pane. */
  tail: string | null;
  /** Until it is opened, only as much of a long body is laid out as could show. */
  isOpen: boolean;
}

export interface Detail {
  title: string;
  lines: Line[];
}

export function detailOf(row: Row, selection: Selection, options: DetailOptions): Detail {
  if ('queue' in row) return chatDetail(row, options);
  if ('tier' in row) return itemDetail(row, selection, options);
  if ('state' in row) return agentDetail(row, selection, options);
  return 'summary' in row ? messageDetail(row, options) : taskDetail(row, selection, options);
}

const heading = (text: string, width: number) => wrap([bold(text.slice(0, 2000))], width);
const stated = ({ glyph, tone }: Look, word: string): Line => [span(`${glyph} ${word}`, tone)];
const facts = (all: readonly Fact[]) => all.map(({ label, value }): Entry => [label, value]);
const since = (time: string | null, now: number) => time && ago(time, now);
const whereOf = ({ view: { source } }: Selection) => `${source.name} (${source.id})`;

/** Some ids are paths, which say less than who wrote to whom. */
const messageTitle = ({ id, from, to }: Message) => (id.includes('/') ? `${from} → ${to}` : id);

function body(text: string, { width, rows, isOpen }: DetailOptions): Line[] {
  return text.trim() === '' ? [] : markdownLines(isOpen ? text : text.slice(0, 2 * width * rows), width);
}

function itemDetail(item: InboxItem, selection: Selection, options: DetailOptions): Detail {
  const { width, now, keymap } = options;
  const actions = optionsOf(selection);
  const labelWidth = Math.max(0, ...actions.map(({ label }) => label.length)) + 2;
  const choices = actions.flatMap(({ name, label }, index) => {
    const key = keymap.keyOf(name) || keymap.keyOf(index === 0 ? 'recommended' : 'palette');
    const mark = span(index === 0 && item.tier < 3 ? 'recommended: ' : '', 'good');
    const advice = item.advice[name] ? [mark, span(item.advice[name])] : [{ ...mark, text: mark.text.slice(0, -2) }];
    const lead = fit([bold(key, 'accent')], 2);
    const isRoomy = width - labelWidth > 28;
    return isRoomy
      ? hang([...lead, ...fit([bold(label)], labelWidth)], advice, width)
      : hang(lead, [bold(`${label}  `), ...advice], width);
  });
  const report = reportLines(
    [
      ['Where', [whereOf(selection), item.agent, since(item.since, now)].filter(Boolean).join(', ')],
      ['Why', item.why],
      ['Holds', item.holds > 0 ? listSome(blockedBy(item, selection.view.tasks), 6) : null, 'warn'],
      ['Say', item.line, 'info'],
    ],
    width,
  );
  const text = item.body || (selection.task?.body ?? selection.message?.body ?? '');
  const above = sections([...heading(item.title, width), ...report], choices);
  return {
    title: selection.message ? messageTitle(selection.message) : shortId(item.subject),
    lines: sections(above, options.tail ? tailLines(above, options) : body(text, options)),
  };
}

function taskDetail(task: Task, selection: Selection, options: DetailOptions): Detail {
  const { width, now } = options;
  const graph = graphOf(selection.view.tasks);
  const native = task.nativeStatus && task.nativeStatus !== task.status ? [muted(` (${task.nativeStatus})`)] : [];
  const held = graph.countHeldUpBy(task.id);
  const next = graph
    .dependents(task.id)
    .slice(0, 3)
    .map(({ id }) => id);
  const report = reportLines(
    [
      ['Status', [...stated(TASK_LOOKS[task.status], task.status), ...native]],
      ['Agent', task.agent],
      ['Reason', task.reason],
      ['Attempts', task.attempts ? String(task.attempts) : null],
      ['After', listSome(task.dependsOn, 6)],
      ['Holds', held > 0 ? `${next.join(', ')}${held > next.length ? ` and ${held - next.length} more` : ''}` : null],
      ...facts(task.facts),
      ['Changed', since(task.updatedAt, now)],
      ['Source', whereOf(selection)],
    ],
    width,
  );
  return { title: shortId(task.id), lines: sections(heading(task.title, width), report, body(task.body, options)) };
}

function agentDetail(agent: Agent, selection: Selection, options: DetailOptions): Detail {
  const now: Entry[] = [
    ['State', stated(AGENT_LOOKS[agent.state], agent.state)],
    ['Doing', agent.activity],
  ];
  const rest: Entry[] = [
    ['Task', agent.task && shortId(agent.task)],
    ['Role', agent.role],
    ...facts(agent.facts),
    ['Seen', since(agent.lastSeen, options.now)],
    ['Pane', agent.pane],
    ['Source', whereOf(selection)],
  ];
  if (!options.tail) return { title: agent.name, lines: reportLines([...now, ...rest], options.width) };
  // What it is printing matters more than what it is, which waits below.
  const above = reportLines(now, options.width);
  return { title: agent.name, lines: sections(above, tailLines(above, options), reportLines(rest, options.width)) };
}

/** As many of the last lines as fit under the report. */
function tailLines(above: readonly Line[], { tail, width, rows }: DetailOptions): Line[] {
  if (!tail) return [];
  const lines = tail
    .trimEnd()
    .split('\n')
    .slice(-Math.max(4, rows - above.length - 1));
  return lines.map((line) => clip([span('│ ', 'border'), span(line)], width));
}

function messageDetail(message: Message, options: DetailOptions): Detail {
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
  return {
    title: messageTitle(message),
    lines: sections(heading(message.summary, width), report, body(message.body, options)),
  };
}

function chatDetail(row: ChatRow, options: DetailOptions): Detail {
  const { width, now } = options;
  if (row.kind === 'entry') {
    const { author, at, text } = row.entry;
    return { title: at ? `${author}, ${localTime(Date.parse(at))}` : author, lines: body(text, options) };
  }
  const { order, lastWrite, locks } = row.queue;
  const members = order.map((name, index): Entry => {
    const last = Object.hasOwn(lastWrite, name) ? lastWrite[name] : null;
    return [
      index === 0 ? 'Turn' : index === 1 ? 'Then' : '',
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
  return { title: row.source, lines: sections(reportLines(members, width), reportLines(held, width)) };
}
