import { join } from 'node:path';
import { FreshFiles } from '../../files/fresh.ts';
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

/** Adds lines to the user's tmux config, and changes none that is there. */
export function tmuxStep({ env, home }: Context): SetupStep {
  const classic = join(home, '.tmux.conf');
  const xdg = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'tmux/tmux.conf');
  const main = !tryStat(classic) && tryStat(xdg) ? xdg : classic;
  const path = sourcesLocalFile(main) ? `${main}.local` : main;
  const plan = () => {
    const planned = planFiles((files) => ({ [path]: withOurLines(files.text(path) ?? '') }));
    return planned.diff === ''
      ? planned
      : { ...planned, next: [`Load the new tmux lines:  tmux source-file ${shellQuote(main)}`] };
  };
  return { part: 'tmux', name: `the status line's count and the popup on Alt-s, in ${path}`, plan };
}

/** A framework such as Oh my tmux! owns the main file, and keeps the user's settings in one beside it. */
function sourcesLocalFile(main: string): boolean {
  try {
    return /^[^#\n]*\bsource(-file)?\b.*(tmux\.conf\.local|TMUX_CONF_LOCAL)/m.test(new FreshFiles().text(main) ?? '');
  } catch {
    // Planning the step says why the file cannot be read.
    return false;
  }
}

function withOurLines(config: string): string {
  const settings = config.split('\n').filter((line) => !line.trimStart().startsWith('#'));
  const missing = LINES.filter(({ unless }) => !settings.some((line) => unless.test(line))).map(({ text }) => text);
  if (!missing.some((line) => line.includes('swarmtop'))) return config;
  const end = lineEndOf(config);
  const added = ['# Added by swarmtop init.', ...missing, ''].join(end);
  // Such a framework also runs the file as a shell script, which skips only what is inside this here-document.
  const skipped = /^# : ?<< ?'?(\w+)'?\r?\n[\s\S]*?^(?=# \1\r?$)/m.exec(config);
  const at = skipped ? skipped.index + skipped[0].length : config.length;
  const gap = at === 0 ? '' : end.repeat(config[at - 1] === '\n' ? 1 : 2);
  return config.slice(0, at) + gap + added + config.slice(at);
}
