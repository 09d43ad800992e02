import { SwarmError } from '../../../model/errors.ts';
import { refuse } from '../../../model/plan.ts';
import { isShellName } from '../../../programs/pane-processes.ts';
import { type ListedPane, listPanes } from '../../../programs/tmux/tmux-list.ts';
import { findSockets, ownSocket, TmuxServer } from '../../../programs/tmux/tmux-server.ts';
import { defineHandler } from '../../handler.ts';
import { optional, text } from '../../inputs.ts';
import type { Context } from '../../system.ts';
import type { RunningAgents } from '../source.ts';

const OPTION = '@swarmtop-agent';
const PROGRAM_OPTION = '@swarmtop-program';

/** A name, perhaps after its source. Anything else could be read by tmux as a flag or a further command. */
const NAME = /^(?:[\p{L}\p{N}][\p{L}\p{N}_.-]*:)?[\p{L}\p{N}][\p{L}\p{N}_.-]*$/u;

type ServedPane = ListedPane & { server: TmuxServer };

export const link = defineHandler(
  {
    name: 'agent-link',
    command: 'agent link',
    label: 'link',
    help: 'Say that this tmux pane, or another, is the agent of this name',
    example: 'agent link backend --pane %3',
    target: 'source',
    inputs: {
      name: text("the agent's name, or SOURCE:NAME", { positional: true }),
      pane: optional(text('the id of its pane, such as %3 (default: the pane that this runs in)')),
      program: optional(text('the agent program that the pane reaches through ssh, a container or another tmux')),
    },
  },
  {
    offer({ agent }) {
      if (!agent?.pane) return refuse('Select a running agent that has a tmux pane');
      const effect = `Say that the pane ${agent.pane}, where ${agent.name} runs, is the agent of this name.`;
      return { effect, basis: [agent.id, agent.pane] };
    },

    async run({ inputs, actor, selection, dryRun, record, checkBasis }, source: RunningAgents) {
      const { name } = inputs;
      const { agent } = selection;
      if (!NAME.test(name)) {
        throw new SwarmError(
          'usage',
          `"${name}" cannot name an agent. Use letters, digits, dots, hyphens and underscores.`,
        );
      }
      const programOption = await programOptionFor(inputs.program, source.context);
      // Decisions are typed to the pane that has the name, so an agent must not move another's.
      if ((inputs.pane ?? agent) && (!actor.isOwner || actor.agentVariable)) {
        throw new SwarmError('refused', 'An agent may link only the pane that it runs in. Leave out --pane.');
      }
      await source.lookAgain();
      checkBasis();
      const pane = agent && !inputs.pane ? source.find(agent.ref)?.pane : await paneNamed(source.context, inputs.pane);
      if (!pane) throw new SwarmError('refused', `${agent?.name} has ended or moved. Nothing was changed.`);

      // No file lists a scheduler, so its name has to say which system it is in.
      const tag = name.toLowerCase() === 'scheduler' ? 'mediator:scheduler' : name;
      const summary = `Linked the pane ${pane.id} to ${name}`;
      const data = { id: name, pane: pane.id };
      const options = [[OPTION, tag], ...programOption];
      const commands = options.map((option) => ['set-option', '-p', '-t', pane.id, ...option]);
      if (dryRun) return { summary, data, diff: commands.map((words) => `tmux ${words.join(' ')}`).join('\n') };
      await pane.server.must(commands);
      record(summary);
      await source.lookAgain();
      const isInNoTeam = source.find(`${selection.view.source.id}:${tag}`) !== undefined;
      const warnings = [
        pane.tag !== '' && pane.tag !== tag && `The pane was linked to ${pane.tag}, which now has no pane.`,
        isInNoTeam && `No team lists ${name}. \`swarmtop agent list\` shows the names that they have.`,
        isShellName(pane.command) && 'The pane is at a shell. Start the agent in it.',
        ...(await sameNameWarnings(pane, tag)),
      ];
      return { summary, data, warnings: warnings.filter((warning) => warning !== false) };
    },
  },
);

async function programOptionFor(name: string | undefined, { settings }: Context): Promise<string[][]> {
  if (name === undefined) return [];
  const { knownPrograms } = await import('../programs/index.ts');
  const names = knownPrograms(settings).map((program) => program.name);
  if (!names.includes(name)) throw new SwarmError('usage', `--program is one of ${names.join(', ')}; not "${name}".`);
  return [[PROGRAM_OPTION, name]];
}

/** Every tmux server starts its pane ids from `%0`, so an id means the pane of the server that this runs in first. */
async function paneNamed(context: Context, given: string | undefined): Promise<ServedPane> {
  const id = given === undefined ? await ownPaneId(context) : given.trim().replace(/^(?=\d)/, '%');
  const servers = findSockets(context.env).map(({ path }) => new TmuxServer(path, context.run));
  const found = (await Promise.all(servers.map(panesOf))).flat().filter((pane) => pane.id === id);
  const own = found.filter(({ server }) => server.socket === ownSocket(context.env));
  const [pane, another] = own.length > 0 || given === undefined ? own : found;
  if (pane && !another) return pane;
  if (!pane) throw new SwarmError('usage', `There is no pane "${id}". \`swarmtop agent list\` shows each agent's.`);
  const names = found.map(({ server }) => server.name).join(', ');
  throw new SwarmError('usage', `Several tmux servers have a pane ${id}: ${names}. Run this inside the one you mean.`);
}

async function ownPaneId(context: Context): Promise<string> {
  const { TMUX_PANE } = context.env;
  if (!TMUX_PANE) throw new SwarmError('usage', "This is not a tmux pane. Name the agent's with --pane, such as %3.");
  const { BUILT_IN } = await import('../programs/index.ts');
  const why = (await Promise.all(BUILT_IN.map((program) => program.whyPaneIsUnknown?.(context)))).find(Boolean);
  if (!why) return TMUX_PANE;
  throw new SwarmError('refused', `${why} Go on without a link, or ask the owner to link it in the dashboard.`);
}

async function panesOf(server: TmuxServer): Promise<ServedPane[]> {
  const list = await listPanes(server);
  return list.is === 'listed' ? list.panes.map((pane) => ({ ...pane, server })) : [];
}

async function sameNameWarnings({ id, folder, server }: ServedPane, tag: string): Promise<string[]> {
  const others = (await panesOf(server)).filter((pane) => pane.id !== id && pane.tag === tag && pane.folder === folder);
  return others.map(
    (other) =>
      `The pane ${other.id} has the same name, so neither is taken for the agent. Clear it with: tmux set -pu -t ${other.id} ${OPTION}`,
  );
}
