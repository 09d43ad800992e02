import type { Action, Selection } from '../../model/action.ts';
import { labelFor } from '../actions/offers.ts';
import type { Command } from '../input/command.ts';
import type { Keymap } from '../input/keymap.ts';
import { bold, fit, gap, joined, type Line, muted, span, wrap, wrapWithHangingIndent } from '../text/line.ts';
import { AGENT_STYLES, ITEM_STYLES, type StateStyle, TASK_STYLES } from '../text/state-styles.ts';
import { sections } from './report.ts';

interface HelpKeys {
  commands: readonly Command[];
  keymap: Keymap;
  selection: Selection | undefined;
  /** What applies to the selection, and the other actions of the sources at hand. */
  here: readonly Action[];
  others: readonly Action[];
}

const TWO_COLUMNS = 130;
/** Said as one line each, as everyone knows them. */
const MOVES = [
  [['down', 'up', 'left', 'right'], 'Move; the arrows too'],
  [['top', 'bottom'], 'To the top, the bottom; PageUp and PageDown by pages'],
  [['inbox', 'tasks', 'agents', 'messages', 'chat'], 'Focus a pane'],
  [['next-pane'], 'Next pane'],
] as const;

export function helpPage({ commands, keymap, selection, here, others }: HelpKeys, width: number): Line[] {
  const column = width >= TWO_COLUMNS ? Math.floor((width - 4) / 2) : width;
  const group = (title: string, entries: readonly { key: string; help: Line }[]): Line[] => {
    const rows = entries.filter(({ key }) => key !== '');
    const gutter = Math.max(3, ...rows.map(({ key }) => key.length)) + 2;
    const lines = rows.flatMap(({ key, help }) =>
      wrapWithHangingIndent(fit([bold(key, 'accent')], gutter), help, column),
    );
    return lines.length > 0 ? [[bold(title)], ...lines] : [];
  };
  const named = (title: Command['group']) =>
    group(
      title,
      commands
        .filter((command) => command.group === title)
        .map(({ name, help }) => ({ key: keymap.keyOf(name), help: [span(help)] })),
    );
  const actions = (title: string, all: readonly Action[], saysWhere: boolean) =>
    group(
      title,
      all.map((action) => {
        const { name, help, kinds } = action;
        const label = saysWhere ? action.label : labelFor(action, selection);
        const words = column < 60 ? label : `${label}: ${help.charAt(0).toLowerCase()}${help.slice(1)}`;
        const where = saysWhere && kinds.length < 3 ? ` (${kinds.join(', ')})` : '';
        return { key: keymap.keyOf(name), help: [span(words), muted(where)] };
      }),
    );
  const legend = (title: string, looks: Record<string, StateStyle>) => {
    const entries = Object.entries(looks).map(([word, { glyph, tone }]) => [span(`${glyph}\u00a0${word}`, tone)]);
    return [[bold(title)], ...wrap(joined(entries, gap(2)), column)];
  };
  const moves = MOVES.map(([names, help]) => ({
    key: names.map((name) => keymap.keyOf(name)).join(''),
    help: [span(help)],
  }));

  const { active, ...agentLooks } = AGENT_STYLES;
  const left = sections(actions('On the selection (a change asks first)', here, false), named('Act'), named('Look'));
  const right = sections(
    group('Move', moves),
    named('Program'),
    actions('On other rows', others, true),
    legend('Inbox', ITEM_STYLES),
    legend('Tasks', TASK_STYLES),
    legend('Agents', { ...agentLooks, working: active }),
  );
  if (column === width) return sections(left, right);
  return Array.from({ length: Math.max(left.length, right.length) }, (_, row) => [
    ...fit(left[row] ?? [], column + 4),
    ...(right[row] ?? []),
  ]);
}
