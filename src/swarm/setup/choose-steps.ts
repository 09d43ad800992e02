/** Works out which steps `swarmtop init` takes, from its arguments or by asking. */
import { join } from 'node:path';
import { FreshFiles } from '../../files/fresh.ts';
import { tryStat } from '../../files/try-stat.ts';
import { SwarmError } from '../../model/errors.ts';
import { lineEndOf, shellQuote } from '../../model/text.ts';
import { readWithGit } from '../../programs/git/git.ts';
import { SYSTEMS } from '../../sources/registry.ts';
import type { SetupInputs } from '../../sources/shared/setup.ts';
import type { Context } from '../../sources/system.ts';
import { ACTIONS } from '../actions.ts';
import { canUsePlugin, PLUGIN, pluginStep } from './plugin.ts';
import { isOnPath, skillStep } from './skill-step.ts';
import { planFiles, type SetupStep } from './step.ts';
import { hasSystem, type SetupSession, type SystemWithSetup, systemStep } from './system-step.ts';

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
function tmuxStep({ env, home }: Context): SetupStep {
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

interface InitRequest extends SetupInputs {
  /** The words after `init`. With none, the user is asked. */
  parts: string[];
  /** The text of the skill, or `null` to install none. */
  skill: string | null;
}

/** Asks the user for a line of text. */
export type Prompt = (question: string) => Promise<string>;

const STARTABLE: SystemWithSetup[] = await Promise.all(
  SYSTEMS.flatMap((system) => system.init?.loadSetup?.().then((setup) => ({ ...system, ...setup })) ?? []),
);

const EXTRAS = {
  skill: 'the instructions that teach an agent program the commands; each of the above brings it',
  plugin: `${PLUGIN}, in your home folder`,
  tmux: "the count in tmux's status line and the popup, in your tmux config",
};

const PARTS = [...STARTABLE.map(({ kind, name, purpose }) => [kind, `${name}: ${purpose}`]), ...Object.entries(EXTRAS)];
const PART_LIST = PARTS.map(([word = '', text]) => `  ${word.padEnd(9)} ${text}`).join('\n');

/** Throws a usage error, before anything is written, for arguments that cannot be carried out. */
export async function chooseSteps(request: InitRequest, session: SetupSession, prompt?: Prompt): Promise<SetupStep[]> {
  const { context, project } = session;
  const { parts, skill } = request;
  const systems = parts.length === 0 && prompt ? await askForSystems(session, prompt) : namedSystems(request);
  const steps: SetupStep[] = [];
  for (const setup of systems) steps.push(systemStep(setup, await inputsFor(setup, request, session, prompt), session));

  const isOffering = parts.length === 0;
  if (skill !== null && (isOffering || systems.length > 0 || parts.includes('skill'))) {
    steps.push(await skillStep(skill, project, context));
  }
  if (isOffering ? canUsePlugin(context) : parts.includes('plugin')) steps.push(pluginStep(context));
  if (isOffering ? isOnPath('tmux', context) : parts.includes('tmux')) steps.push(tmuxStep(context));
  return steps;
}

function namedSystems({ parts, agents, flags }: InitRequest): SystemWithSetup[] {
  const unknown = parts.find((part) => !PARTS.some(([word]) => word === part));
  if (unknown !== undefined || parts.length === 0) {
    const fault = unknown === undefined ? 'Say what to set up' : `"${unknown}" is not something that init sets up`;
    throw new SwarmError('usage', `${fault}. The choices are:\n${PART_LIST}`);
  }
  const systems = STARTABLE.filter(({ kind }) => parts.includes(kind));
  const creators = ACTIONS.filter(
    ({ target, kinds }) => target === 'folder' && kinds.some((kind) => parts.includes(kind)),
  );
  const known = creators.flatMap(({ inputs }) => inputs.map(({ name }) => name));
  const stray = Object.keys(flags).find((flag) => !known.includes(flag));
  const hasStrayAgents = agents.length > 0 && !systems.some(({ agentsQuestion }) => agentsQuestion);
  if (stray === undefined && !hasStrayAgents) return systems;
  throw new SwarmError('usage', `--${stray ?? 'agents'} does not apply to ${parts.join(' or ')}.`);
}

async function askForSystems(session: SetupSession, prompt: Prompt): Promise<SystemWithSetup[]> {
  const remotes = await readWithGit(session.context.run, session.project, ['remote']);
  const fitting = STARTABLE.filter(({ needsRemote }) => !needsRemote || remotes);
  const rows = fitting.map((setup, index) => {
    const found = hasSystem(setup, session) ? ' (already here)' : '';
    return `  ${index + 1}  ${setup.name}${found}: ${setup.purpose}`;
  });
  const unfit = STARTABLE.filter((setup) => !fitting.includes(setup));
  rows.push(...unfit.map(({ name }) => `     (${name} needs a git remote, which this project does not have)`));
  let question = `swarmtop shows the agents that you run with no set-up. To make them work together, add:\n${rows.join('\n')}\n`;
  for (;;) {
    const words = wordsIn(await prompt(`${question}Type one or more numbers, or Enter for none:`));
    const chosen = words.map((word) => fitting.find(({ kind }, index) => word === kind || word === String(index + 1)));
    if (chosen.every((setup) => setup !== undefined)) return [...new Set(chosen)];
    question = `The choices are 1 to ${fitting.length}. `;
  }
}

async function inputsFor(
  setup: SystemWithSetup,
  given: SetupInputs,
  session: SetupSession,
  prompt?: Prompt,
): Promise<SetupInputs> {
  const isFound = hasSystem(setup, session);
  const question = given.agents.length === 0 && !isFound ? setup.agentsQuestion : undefined;
  for (let fault = ''; ; ) {
    const typed = question && prompt ? [await prompt(fault + question)] : null;
    const inputs = { agents: (typed ?? given.agents).flatMap(wordsIn), flags: given.flags };
    const cause = setup.check?.(inputs, isFound);
    if (!cause) return inputs;
    if (!typed) throw new SwarmError('usage', cause);
    fault = `${cause}\n`;
  }
}

const wordsIn = (text: string) => text.split(/[\s,]+/).filter(Boolean);
