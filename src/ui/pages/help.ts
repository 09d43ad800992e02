import type { Snapshot } from '../../model/snapshot.ts';
import type { Command } from '../control/commands.ts';
import type { Keymap } from '../control/keymap.ts';
import { OWNER_ACTIONS } from '../control/offers.ts';
import { bold, fit, gap, hang, joined, type Line, span, wrap } from '../text/line.ts';
import { AGENT_LOOKS, type Look, TASK_LOOKS } from '../text/looks.ts';
import { sections } from './report.ts';

const TWO_COLUMNS = 130;

export function helpPage(commands: readonly Command[], keymap: Keymap, { sources }: Snapshot, width: number): Line[] {
  const column = width >= TWO_COLUMNS ? Math.floor((width - 4) / 2) : width;
  const group = (title: string, entries: readonly { name: string; help: string }[]): Line[] => [
    [bold(title)],
    ...entries
      .filter(({ name }) => keymap.keyOf(name) !== '')
      .flatMap(({ name, help }) => {
        const keys = column < 60 ? keymap.keyOf(name) : keymap.keysOf(name).join(' ');
        return hang(fit([bold(keys, 'accent')], column < 60 ? 10 : 17), [span(help)], column);
      }),
  ];
  const named = (title: Command['group']) =>
    group(
      title,
      commands.filter((command) => command.group === title),
    );
  const present = OWNER_ACTIONS.filter(
    ({ kinds }) => sources.length === 0 || sources.some(({ kind }) => kinds.includes(kind)),
  );
  const actions = present.map(({ name, label, help }) => ({
    name,
    help: `${label}: ${help.charAt(0).toLowerCase()}${help.slice(1)}`,
  }));
  const legend = (looks: Record<string, Look>) =>
    wrap(
      joined(
        Object.entries(looks).map(([word, { glyph, tone }]) => [span(`${glyph}\u00a0${word}`, tone)]),
        gap(2),
      ),
      column,
    );

  const left = sections(group('Decide (each asks first)', actions), named('Act'));
  const right = sections(
    named('Look'),
    named('Move'),
    named('Program'),
    [[bold('Tasks')], ...legend(TASK_LOOKS)],
    [[bold('Agents')], ...legend(AGENT_LOOKS)],
  );
  if (column === width) return sections(left, right);
  return Array.from({ length: Math.max(left.length, right.length) }, (_, row) => [
    ...fit(left[row] ?? [], column + 4),
    ...(right[row] ?? []),
  ]);
}
