import { createContext, useContext } from 'react';
import type { Size } from '../state/geometry.ts';
import { DARK, type Theme } from '../theme.ts';

export const ThemeContext = createContext<Theme>(DARK);
export const useTheme = (): Theme => useContext(ThemeContext);

export const TerminalSizeContext = createContext<Size>({ width: 80, height: 24 });
export const useTerminalSize = (): Size => useContext(TerminalSizeContext);

/** How the row around a label changes it: reverse video for a theme with no selection colour, grey if out of date. */
export const RowLookContext = createContext<'plain' | 'inverse' | 'stale'>('plain');
