/** Works out which steps `swarmtop init` takes, from its arguments or by asking. */
import { SwarmError } from '../../model/errors.ts';
import { SYSTEMS } from '../../sources/registry.ts';
import type { SetupInputs } from '../../sources/shared/setup.ts';
import { ACTIONS } from '../actions.ts';
import { canUsePlugin, PLUGIN, pluginStep } from './plugin.ts';
import { isOnPath, skillStep } from './skill-step.ts';
import type { SetupStep } from './step.ts';
import { hasSystem, type SetupSession, type SystemWithSetup, systemStep } from './system-step.ts';
import { tmuxStep } from './tmux-step.ts';

interface InitRequest extends SetupInputs {
  /** The words after `init`. With none, the user is asked. */
  parts: string[];
  /** The text of the skill, or `null` to install none. */
  skill: string | null;
}

/** Asks the user for a line of text. */
export type Prompt = (question: string) => Promise<string>;

const STARTABLE: SystemWithSetup[] = await Promise.all(
  SYSTEMS.flatMap((system) => system.loadSetup?.().then((setup) => ({ ...system, ...setup })) ?? []),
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
  const remotes = await session.context.run('git', ['remote'], { cwd: session.project, timeoutMs: 5000 });
  const fitting = STARTABLE.filter(({ needsRemote }) => !needsRemote || remotes.stdout.trim() !== '');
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
