import { join } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import { lineEndOf, shellQuote } from '../../model/text.ts';
import type { Context } from '../../sources/system.ts';
import { planFiles, type SetupStep } from './step.ts';

const STATUS_JOB = '#(cd #{q:pane_current_path} && swarmtop status --line)';

/** Each line is left out if the user's config has a line that matches `unless`. */
const LINES = [
  { unless: /\bstatus-interval\b/, text: 'set -g status-interval 5' },
  { unless: /\bstatus-right-length\b/, text: 'set -g status-right-length 140' },
  {
    unless: /\bswarmtop status\b/,
    // The user's own status line stays, and loading the config twice must not add to it twice.
    text: `if -F '#{m:*swarmtop*,#{status-right}}' '' { set -ga status-right ' ${STATUS_JOB}' }`,
  },
  {
    unless: /\bM-s\b|\bSWARMTOP_POPUP\b/,
    text: `bind-key -n M-s display-popup -E -w 90% -h 90% -d '#{pane_current_path}' 'env SWARMTOP_POPUP=1 swarmtop'`,
  },
];

/** Adds lines to the end of the user's tmux config, and changes none that is there. */
export function tmuxStep({ env, home }: Context): SetupStep {
  const classic = join(home, '.tmux.conf');
  const xdg = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'tmux/tmux.conf');
  const path = !tryStat(classic) && tryStat(xdg) ? xdg : classic;
  const plan = () => {
    const planned = planFiles((files) => ({ [path]: withOurLines(files.text(path) ?? '') }));
    return planned.diff === ''
      ? planned
      : { ...planned, next: [`Load the new tmux lines:  tmux source-file ${shellQuote(path)}`] };
  };
  return { part: 'tmux', name: `the status line's count and the popup on Alt-s, in ${path}`, plan };
}

function withOurLines(config: string): string {
  const settings = config.split('\n').filter((line) => !line.trimStart().startsWith('#'));
  const missing = LINES.filter(({ unless }) => !settings.some((line) => unless.test(line))).map(({ text }) => text);
  if (!missing.some((line) => line.includes('swarmtop'))) return config;
  const end = lineEndOf(config);
  const gap = config === '' ? '' : end.repeat(config.endsWith('\n') ? 1 : 2);
  return config + gap + ['# Added by `swarmtop init`.', ...missing, ''].join(end);
}
