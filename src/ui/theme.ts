import { join } from 'node:path';
import sixteen from '../../themes/16-colour.json';
import colourBlind from '../../themes/colour-blind.json';
import dark from '../../themes/dark.json';
import ember from '../../themes/ember.json';
import glacier from '../../themes/glacier.json';
import highContrast from '../../themes/high-contrast.json';
import highContrastLight from '../../themes/high-contrast-light.json';
import light from '../../themes/light.json';
import { parseJsonTree } from '../files/json.ts';
import { Reader } from '../files/reader.ts';
import { ParseError } from '../model/errors.ts';
import { isRecord } from '../model/json-value.ts';
import { LIMITS } from '../model/limits.ts';
import type { Problem } from '../model/snapshot.ts';
import { lineAt } from '../model/text.ts';
import type { Tone } from './text/line.ts';

/** A name, `#rrggbb`, or a number from the 256-colour palette. `null` is the terminal's own. */
type Colour = string | number | null;

/** With no `selection` colour, the selected row is shown in reverse. */
export type Theme = Record<Tone | 'selection', Colour>;

export const THEMES: Record<string, Theme> = {
  dark: dark.colors,
  light: light.colors,
  'high-contrast': highContrast.colors,
  'high-contrast-light': highContrastLight.colors,
  'colour-blind': colourBlind.colors,
  '16-colour': sixteen.colors,
  ember: ember.colors,
  glacier: glacier.colors,
};

export const DARK: Theme = dark.colors;
export const COLOURLESS = Object.fromEntries(Object.keys(DARK).map((role) => [role, null])) as Theme;

const NAMED = /^(gray|(black|red|green|yellow|blue|magenta|cyan|white)(Bright)?|#[0-9a-fA-F]{6})$/;

const isColour = (value: unknown): value is Colour =>
  typeof value === 'number'
    ? Number.isInteger(value) && value >= 0 && value < 256
    : value === null || NAMED.test(String(value));

/** A colour that the file leaves out is the dark theme's. */
function parseTheme(text: string): Theme {
  const theme = { ...DARK };
  const colors = parseJsonTree(text).children?.find((member) => member.children?.[0]?.value === 'colors')
    ?.children?.[1];
  if (colors?.type !== 'object') throw new ParseError(1, 'colors: an object of colours is needed');
  for (const { children: [key, value] = [], offset } of colors.children ?? []) {
    const fault = (cause: string) => new ParseError(lineAt(text, offset), `colors.${key?.value}: ${cause}`);
    if (!Object.hasOwn(DARK, key?.value)) throw fault(`no such key; the keys are ${Object.keys(DARK).join(', ')}`);
    const colour: unknown = value?.value;
    if (isRecord(colour) || !isColour(colour))
      throw fault('a colour is a name such as "cyan", "#rrggbb", 0 to 255, or null');
    theme[key?.value as Tone] = colour;
  }
  return theme;
}

/** The user's own file comes before a built-in theme of the same name. `null` when there is neither. */
export async function findTheme(
  name: string,
  configFolder: string,
): Promise<{ theme: Theme | null; problems: Problem[] }> {
  const reader = new Reader(null);
  const path = join(configFolder, 'themes', `${name}.json`);
  for (;;) {
    const own = reader.readAll(() => reader.file(path, parseTheme, LIMITS.smallFileBytes));
    const builtIn = Object.hasOwn(THEMES, name) ? THEMES[name] : undefined;
    if (!reader.unsettled) return { theme: own?.value ?? builtIn ?? null, problems: reader.problems };
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** As Ink's `color` takes it. */
export const inkColour = (colour: Colour): string | undefined =>
  typeof colour === 'number' ? `ansi256(${colour})` : (colour ?? undefined);
