/** Changes single settings of a `.team-loop.yml` line by line, since the file need not be valid YAML. */
import { ParseError } from '../../../model/errors.ts';
import { lineEndOf } from '../../../model/text.ts';
import { type Outline, parseOutline } from './config-outline.ts';

/** Every value by its key, such as `teams.a`. */
function valuesOf(outline: Outline, prefix = ''): [string, string][] {
  return [...outline].flatMap(([key, { value }]): [string, string][] =>
    value instanceof Map ? valuesOf(value, `${key}.`) : [[prefix + key, String(value)]],
  );
}

export const settingIn = (text: string, key: string): string | undefined =>
  new Map(valuesOf(parseOutline(text))).get(key);

/** The lines of the entry that starts on this one, without the comments and blank lines that follow it. */
function lengthOfEntry(lines: readonly string[], start: number): number {
  const indent = lines[start]?.search(/\S/) ?? 0;
  const rest = lines.slice(start + 1).map((line) => (/^\s*(#|$)/.test(line) ? null : line.search(/\S/)));
  const next = rest.findIndex((depth) => depth !== null && depth <= indent);
  return rest.slice(0, next === -1 ? undefined : next).findLastIndex((depth) => depth !== null) + 2;
}

function withSetting(text: string, key: string, value: string): string {
  const [outer = '', inner] = key.split('.');
  const lines = text.split(/\r\n?|\n/);
  const entry = parseOutline(text).get(outer);
  const siblings = valuesOf(entry?.value instanceof Map ? entry.value : new Map());
  const children = [...new Map([...siblings, [inner, value]])].map(
    ([name, each]) => `  ${name}: ${JSON.stringify(each)}`,
  );
  const written = inner ? [`${outer}:`, ...children] : [`${outer}: ${JSON.stringify(value)}`];
  if (entry) lines.splice(entry.line - 1, lengthOfEntry(lines, entry.line - 1), ...written);
  else lines.splice(lines.findLastIndex((line) => line.trim() !== '') + 1, 0, ...written);
  return lines.join(lineEndOf(text));
}

/** Leaves out the settings that are `undefined`. Throws unless exactly these have changed. */
export function withSettings(text: string, settings: Record<string, string | undefined>): string {
  return Object.entries(settings).reduce((before, [key, value]) => {
    if (value === undefined || settingIn(before, key) === value) return before;
    const after = withSetting(before, key, value);
    const others = (some: string) =>
      JSON.stringify(valuesOf(parseOutline(some)).filter(([name, each]) => each && name !== key));
    if (settingIn(after, key) === value && others(after) === others(before)) return after;
    throw new ParseError(null, `${key} cannot be set without changing other settings, so set it by hand`);
  }, text);
}
