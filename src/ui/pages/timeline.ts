import { DAY, HOUR, localTime } from '../../model/time.ts';
import { type TimelineEvent, throughput } from '../../model/timeline.ts';
import type { Store } from '../state/store.ts';
import { bar, sparkline } from '../text/charts.ts';
import { bold, fit, gap, type Line, muted, span } from '../text/line.ts';
import { AGENT_STYLES, type StateStyle, TASK_STYLES } from '../text/state-styles.ts';
import { sections } from './report.ts';

const STYLES: Record<TimelineEvent['what'], StateStyle> = {
  ...TASK_STYLES,
  message: { glyph: '→', tone: 'info' },
  said: { glyph: '→', tone: 'info' },
  asked: AGENT_STYLES.waiting,
  replied: TASK_STYLES.done,
  limited: AGENT_STYLES.stalled,
  crashed: AGENT_STYLES.failed,
  ended: AGENT_STYLES.gone,
};

/** Each source's progress, then the events, newest first. */
export function timelinePage(
  { views, now }: Store,
  events: readonly TimelineEvent[],
  unseen: ReadonlySet<TimelineEvent>,
  width: number,
): Line[] {
  const agents = views.flatMap((view) => view.agents);
  const working = views.filter(({ tasks }) => tasks.length > 0);
  const nameWidth = Math.min(Math.floor(width / 3), Math.max(0, ...working.map(({ source }) => source.id.length)));
  const progress = working.map(({ source, tasks }): Line => {
    const doneCount = tasks.filter(({ status }) => status === 'done').length;
    const done = throughput(tasks, now, HOUR, 24);
    const pace = width >= 76 ? [...sparkline(done), muted(` ${done.reduce((sum, count) => sum + count)} in 24h`)] : [];
    const count = fit([span(` ${doneCount}/${tasks.length}`)], 12);
    return [
      ...fit([span(source.id)], nameWidth),
      gap(1),
      ...bar(doneCount, tasks.length, width >= 100 ? 24 : 12),
      ...count,
      ...pace,
    ];
  });
  const rows = (some: readonly TimelineEvent[]) =>
    some.toReversed().map(({ at, what, text, agent, words }): Line => {
      const { glyph, tone } = STYLES[what];
      const topic = agents.find(({ ref }) => ref === agent)?.topic;
      return [
        muted(`${localTime(at, now - at < DAY ? 'HH:mm' : 'MM-dd')} `),
        span(`${glyph} ${what.padEnd(8)}`, tone),
        span(words ?? (topic ? `${topic} · ${text}` : text)),
      ];
    });
  const titled = (title: string, lines: Line[]) => (lines.length > 0 ? [[bold(title)], ...lines] : []);
  return sections(
    titled('Progress', progress),
    titled('While you were away', rows([...unseen])),
    titled(
      unseen.size > 0 ? 'While you were here' : 'What happened',
      rows(events.filter((event) => !unseen.has(event))),
    ),
    events.length === 0 ? [[muted('Nothing has changed since swarmtop first looked.')]] : [],
  );
}
