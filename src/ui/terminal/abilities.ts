import { readFileSync } from 'node:fs';
import type { Environment } from '../../programs/run.ts';

/** As chalk counts: 1 is sixteen colours, 2 is 256, 3 is any. */
export function colourLevel(env: Environment): 1 | 2 | 3 {
  if (/^(truecolor|24bit)$/.test(env.COLORTERM ?? '') || /direct|kitty|ghostty/.test(env.TERM ?? '')) return 3;
  return env.TMUX || env.COLORTERM || /256|alacritty|foot|wezterm/.test(env.TERM ?? '') ? 2 : 1;
}

/** A locale that is not set says nothing: containers and SSH sessions often have none, on terminals that do UTF-8. */
export function lacksUtf8(env: Environment): boolean {
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG;
  return /^vt\d/.test(env.TERM ?? '') || (Boolean(locale) && !/utf-?8/i.test(locale ?? ''));
}

export const hasLightBackground = (env: Environment): boolean => /;(7|15)$/.test(env.COLORFGBG ?? '');

/** `TMUX` does not cross SSH; `TERM` does. */
export const isInsideTmux = (env: Environment): boolean => Boolean(env.TMUX) || /^(tmux|screen)/.test(env.TERM ?? '');

/** Whether another job has the terminal. Only Linux says. */
export function isInBackground(): boolean {
  try {
    const [, , group, , , foreground] = readFileSync('/proc/self/stat', 'latin1')
      .replace(/^.*\) /s, '')
      .split(' ');
    return Number(foreground) > 0 && foreground !== group;
  } catch {
    return false;
  }
}
