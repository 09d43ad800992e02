/** Starting an agent program in a new tmux window, as the user would start it from their shell. */
import { randomUUID } from 'node:crypto';
import { basename, isAbsolute, join } from 'node:path';
import { tryStat } from '../../../files/try-stat.ts';
import { tryRemove, writePrivately } from '../../../files/write-file.ts';
import { SwarmError } from '../../../model/errors.ts';
import { escapeControls, shellQuote } from '../../../model/text.ts';
import { GIT_LOCATION_UNSET } from '../../../programs/git/git.ts';
import type { Environment } from '../../../programs/run.ts';
import { closeFailedPanes, type OpenedPane, openWindow } from '../../../programs/tmux/tmux-window.ts';
import type { NewAgent } from '../../shared/agent-lifecycle.ts';
import type { Context } from '../../system.ts';
import { asPrompt } from '../keys/send-prompt.ts';
import { optionsAmong } from '../programs/arguments.ts';
import { type AgentProgram, BUILT_IN, knownPrograms } from '../programs/index.ts';
import { commandOf, findExecutable } from './installed.ts';

/** Linux takes at most 128 KiB in one argument. */
const MOST_PROMPT_BYTES = 120 * 1024;
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,79}$/u;

/** These would make the new agent, or the owner's next shell in a new server, pass for another agent's command. */
const NOT_INHERITED: Environment = {
  ...GIT_LOCATION_UNSET,
  ...Object.fromEntries(
    [...BUILT_IN.flatMap(({ about }) => about?.variables ?? []), 'SWARMTOP_AS', 'SWARMTOP_POPUP'].map((name) => [
      name,
      undefined,
    ]),
  ),
};
/** These describe the terminal or the connection that swarmtop runs in. The new pane gets its own from tmux. */
const OF_THIS_TERMINAL = /^(TERM(_\w+|INFO)?|COLORTERM|TMUX|TMUX_PANE|SSH_\w+|(OLD)?PWD|SHLVL|LINES|COLUMNS|_)$/;

/** The program's whole command line. It throws for whatever would keep the program from starting. */
export function commandLineOf(context: Context, agent: NewAgent, newSession = ''): string[] {
  const { name, program: wanted } = agent;
  if (!NAME.test(name)) {
    const rule =
      'A name starts with a letter or a digit, and has at most 80 letters, digits, dots, dashes and underscores';
    throw new SwarmError('usage', `"${name}" cannot name an agent. ${rule}.`);
  }
  if (!context.settings.tmux.enabled) throw new SwarmError('refused', 'tmux.enabled is off, and agents run in tmux.');
  const programs = knownPrograms(context.settings);
  const program = programs.find((each) => each.name === wanted);
  if (!program) {
    const known = programs.map((each) => each.name).join(', ');
    throw new SwarmError('usage', `There is no program "${wanted}". swarmtop knows ${known}.`);
  }
  const [file = '', ...flags] = commandOf(context, program);
  const executable = findExecutable(file, context.env);
  if (!executable) {
    const cause = `${wanted} is not installed: ${file} was not found${isAbsolute(file) ? '' : ' on the PATH'}`;
    throw new SwarmError('failed', `${cause}. Install it, or give its command in start.commands.${wanted}.`);
  }
  if (!findExecutable('tmux', context.env)) {
    throw new SwarmError('failed', 'tmux is not installed, and agents run in its windows.');
  }
  const { options = [] } = agent;
  // The words after a wrapper, such as `npx`, may be the wrapper's own.
  const configured = program.commands.includes(basename(file)) ? withoutOptionsOf(options, flags, program) : flags;
  return [executable, ...configured, ...options, ...argumentsFor(program, agent, newSession)];
}

/** Some programs refuse an option that is given twice. */
function withoutOptionsOf(own: readonly string[], flags: readonly string[], { launch }: AgentProgram): string[] {
  const given = optionsAmong(own, launch?.keeps ?? []).map(({ entry }) => entry);
  const twice = optionsAmong(flags, given);
  return flags.filter((_, index) => !twice.some(({ at, words }) => index >= at && index < at + words.length));
}

function argumentsFor({ name, launch }: AgentProgram, { prompt, resume }: NewAgent, newSession: string): string[] {
  if (!launch && (prompt || resume)) {
    throw new SwarmError(
      'refused',
      `swarmtop does not know how ${name} ${resume ? 'resumes' : 'takes a first prompt'}.`,
    );
  }
  const text = prompt && asPrompt(escapeControls(prompt).trim());
  if (text && Buffer.byteLength(text) > MOST_PROMPT_BYTES) {
    throw new SwarmError(
      'usage',
      `A first prompt holds at most ${MOST_PROMPT_BYTES / 1024} KB. Put the rest in a file.`,
    );
  }
  const earlier = resume === true ? launch?.resumeLatest : resume && launch?.resume(resume);
  const session = earlier || launch?.newSession?.(newSession);
  return [...(session ?? []), ...((text && launch?.prompt(text)) || [])];
}

/**
 * tmux takes no long command, and its arguments are public. So the environment and the program's last argument, which is
 * the prompt if there is one, travel in two private files, which the pane removes as it starts. The prompt is only ever
 * the value of a quoted variable.
 */
const LAUNCHER = `. "$0"; last=$(cat "$0.last"); rm -f "$0" "$0.last"; cd "$1" && shift && exec "$@" \${last:+"$last"}`;

function environmentScript(inherited: Environment, extra: Environment): string {
  const own = Object.entries(inherited).filter(([name]) => !OF_THIS_TERMINAL.test(name));
  const all = Object.entries({ ...Object.fromEntries(own), ...NOT_INHERITED, ...extra });
  // With `command`, a variable that the shell keeps for itself is skipped instead of ending the script.
  return all
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => (value === undefined ? `unset ${name}` : `command export ${name}=${shellQuote(value)}`))
    .map((line) => `${line} 2>/dev/null\n`)
    .join('');
}

/** Opens the window, and returns without waiting for the program. `session` is the conversation's id, if it is known. */
export async function launch(context: Context, agent: NewAgent): Promise<OpenedPane & { session?: string }> {
  const { name, tag = name, folder, env = {} } = agent;
  const id = typeof agent.resume === 'string' ? agent.resume : randomUUID();
  const words = commandLineOf(context, agent, id);
  const session = words.some((word) => word.endsWith(id)) ? id : undefined;
  if (!tryStat(folder)?.isDirectory()) throw new SwarmError('failed', `The folder ${folder} does not exist.`);
  const script = join(context.stateFolder, 'agents', 'starting', randomUUID());
  try {
    writePrivately(script, environmentScript(context.env, env));
    writePrivately(`${script}.last`, (words.length > 1 && words.pop()) || '');
    const command = ['/bin/sh', '-c', LAUNCHER, script, folder, ...words];
    const pane = await openWindow(context, { name, tag, folder, command }, NOT_INHERITED);
    await closeFailedPanes(pane.server, tag, pane.id);
    return { ...pane, session };
  } catch (error) {
    for (const path of [script, `${script}.last`]) tryRemove(path);
    throw error;
  }
}
