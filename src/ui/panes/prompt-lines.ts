import { widthOf } from '../../model/width.ts';
import { listRow } from '../draw/ListPanel.tsx';
import type { Hint } from '../input/hints.ts';
import type { Field, Palette, Prompt } from '../state/mode.ts';
import { bold, clip, fit, gap, type Line, muted, plainLines, span, spread } from '../text/line.ts';
import { fieldLines } from './field-lines.ts';

const shownFields = (prompt: Prompt) => (prompt.stage === 'confirm' ? [] : prompt.fields);

const errorLines = ({ error }: Prompt, width: number, height: number) =>
  error ? shorten(plainLines(error, width, 'warn'), Math.max(1, Math.min(4, height - 2)), width) : [];

/** All the lines of the effect, and how many of them show at once. */
export function effectOf(prompt: Prompt, width: number, height: number): { lines: Line[]; rows: number } {
  const lines = plainLines(prompt.effect, width);
  const room = height - errorLines(prompt, width, height).length - Math.min(shownFields(prompt).length * 2, 4);
  return { lines, rows: Math.max(1, lines.length <= room ? room : room - 1) };
}

/** At most `height` lines. The field being filled is the last thing to give way. */
export function promptLines(prompt: Prompt, width: number, height: number): Line[] {
  const shown = shownFields(prompt);
  const labelWidth = Math.max(0, ...shown.map(({ input }) => input.name.length)) + 2;
  const error = errorLines(prompt, width, height);
  const { lines, rows } = effectOf(prompt, width, height);
  const top = Math.max(0, Math.min(prompt.top, lines.length - rows));
  const more = lines.length > rows ? [[span(`${top + rows} of ${lines.length} lines; PageDown for more`, 'warn')]] : [];
  const effect = [...lines.slice(top, top + rows), ...more];
  const spare = height - effect.length - error.length;
  const isAiry = spare >= shown.length + 4;
  const most = Math.max(1, Math.min(8, spare - shown.length + (isAiry ? -1 : 1)));
  const fields = shown.map((field, index) => {
    const focused = index === prompt.field && prompt.stage === 'fields';
    const label = fit([focused ? bold(field.input.name, 'focus') : muted(field.input.name)], labelWidth);
    return bodyOf(field, width - labelWidth, focused ? most : 1, focused).map((line, row) => [
      ...(row === 0 ? label : [gap(labelWidth)]),
      ...line,
    ]);
  });
  const first = Math.max(0, prompt.field - Math.max(1, spare) + 1);
  const air: Line[] = isAiry ? [[]] : [];
  return [
    ...effect,
    ...(shown.length > 0 ? air : []),
    ...fields.slice(first).flat().slice(0, Math.max(1, spare)),
    ...(error.length > 0 ? [...air, ...error] : []),
  ];
}

function shorten(lines: Line[], most: number, width: number): Line[] {
  return lines.length <= most
    ? lines
    : [
        ...lines.slice(0, Math.max(0, most - 1)),
        clip(
          lines.slice(most - 1, most + 1).flatMap((line) => [...line, gap(1)]),
          width,
        ),
      ].slice(0, most);
}

function bodyOf(field: Field, width: number, most: number, focused: boolean): Line[] {
  if (field.kind === 'text') {
    if (field.text.value !== '') return fieldLines(field.text, width, most, focused);
    return [[{ ...muted(`${field.input.help}${field.input.required ? '' : ' (optional)'}`), caret: focused }]];
  }
  const nameWidth = Math.min(Math.floor(width / 2), Math.max(...field.choices.map(({ value }) => widthOf(value))));
  const top = Math.max(0, field.index - most + 1);
  return field.choices.slice(top, top + most).map(({ value, note }, offset) => {
    const line = [...fit([span(value || '-')], Math.max(1, nameWidth)), muted(`  ${note}`)];
    return focused ? listRow([gap(1), ...line], width, top + offset === field.index, false) : line;
  });
}

export function promptHints({ stage, fields, field, operation }: Prompt, width: number): Hint[] {
  if (stage === 'working') return [['', 'working…']];
  if (stage === 'confirm')
    return [
      ['y', 'yes'],
      ['Esc', 'cancel'],
    ];
  const current = fields[field];
  const extra: Hint[] = [];
  if (current?.kind === 'choice') extra.push(['↑↓', 'choose']);
  if (current?.input.type === 'long') extra.push(['Ctrl-j', 'new line']);
  if (fields.length > 1) extra.push(['Tab', 'next']);
  const enter: Hint = ['Enter', operation.type === 'action' && operation.action.confirm ? 'go on' : 'do it'];
  return [enter, ...(width >= 64 ? extra : []), ['Esc', 'cancel']];
}

export function paletteLines({ query, matches, index }: Palette, width: number, height: number): Line[] {
  const rows = Math.max(1, height - 1);
  const top = Math.max(0, index - rows + 1);
  const nameWidth = Math.min(24, width - 8);
  const entries = matches.slice(top, top + rows).map(({ name, help, key, refusal }, offset) => {
    const line = [
      gap(1),
      ...fit([span(name, refusal ? 'muted' : 'text')], nameWidth),
      muted(width > 50 ? ` ${refusal ?? help}` : ''),
    ];
    return listRow(spread(line, [bold(key, 'accent')], width - 2), width, top + offset === index, false);
  });
  return [
    [bold(': ', 'accent'), ...(fieldLines(query, width - 2, 1, true)[0] ?? [])],
    ...(entries.length > 0 ? entries : [[muted('  Nothing matches.')]]),
  ];
}
