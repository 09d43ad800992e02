/** The commands that are not actions on a source. Each loads its code only when it runs. */
import { Argument, type Command } from 'commander';
import { SwarmError } from '../model/errors.ts';
import { loadLinkServer } from '../swarm/index.ts';
import { declareCommand } from './declare.ts';
import type { Flags } from './session.ts';

export function addBuiltIns(program: Command): void {
  const flags = () => program.opts<Flags>();
  const add = (words: string, help: string, example: string) => declareCommand(program, words, help, example);
  const listing = () => import('./listings.ts');
  const dashboard = () => import('./dashboard.ts');

  program
    .argument('[dir...]', 'folders to look in, as with --dir')
    .addHelpText('after', '\nWith no command it opens the dashboard.\n\nExample:\n  swarmtop ~/shop')
    .action(async (folders: string[]) => {
      const all = { ...flags(), dir: [...(flags().dir ?? []), ...folders] };
      const interactive = process.stdin.isTTY && process.stdout.isTTY && !all.json && process.env.TERM !== 'dumb';
      // tmux reports this as the pane's command, which is how other swarmtops know to pass the pane over.
      if (interactive) process.title = 'swarmtop';
      try {
        await (interactive ? (await dashboard()).openDashboard(all) : (await listing()).showStatus(all));
      } catch (error) {
        const mistyped = error instanceof SwarmError && error.message === `${folders[0]} is not a folder.`;
        throw mistyped
          ? new SwarmError('usage', `"${folders[0]}" is neither a command nor a folder. See swarmtop --help.`)
          : error;
      }
    });

  add('demo', 'Open the dashboard on a scripted swarm in a scratch folder', 'demo')
    .option('--keep <dir>', 'put the swarm here, and leave it afterwards')
    .action(async ({ keep }: { keep?: string }) => (await dashboard()).openDemo(flags(), keep));

  add('status', 'Summarise the swarm; with --json, print the snapshot', 'status --line')
    .option('--line', "one line for tmux's status bar")
    .action(async ({ line }: { line?: boolean }) =>
      line && !flags().json
        ? (await import('./status-line.ts')).showStatusLine(flags())
        : (await listing()).showStatus(flags()),
    );

  add('watch', 'Print the snapshot as a line of JSON after every change', 'watch --json').action(async () =>
    (await import('./watch.ts')).watch(flags()),
  );

  add('doctor', 'List every problem with its remedy, and finish any change that was cut short', 'doctor').action(
    async () => (await import('./doctor.ts')).showDiagnosis(flags()),
  );

  add('log', 'Show who changed what', 'log --limit 20')
    .option('--limit <number>', 'how many of the latest changes', '50')
    .action(async ({ limit }: { limit: string }) => (await import('./log.ts')).showLog(flags(), limit));

  add('undo', 'Take back your last change, or an earlier one', 'undo --yes')
    .argument('[id]', 'the change, as log shows it')
    .action(async (id?: string) => (await import('./run-action.ts')).runUndo(flags(), id));

  add('skill', 'Print the instructions that teach an agent these commands', 'skill --install .agents/skills')
    .option('--install <dir>', 'write them to <dir>/swarmtop/SKILL.md')
    .action(async ({ install }: { install?: string }) => (await import('./skill.ts')).showSkill(flags(), install));

  add('completion', 'Print the script that completes these commands in a shell', 'completion bash')
    .addArgument(new Argument('<shell>', 'the shell').choices(['bash', 'zsh', 'fish']))
    .action(async (shell: 'bash' | 'zsh' | 'fish') =>
      (await import('./completion.ts')).printScript(shell, flags().json),
    );

  add('help', "Show a command's flags and an example", 'help task retry')
    .argument('[command...]', 'its words')
    .action((words: string[]) => {
      const command = words.reduce<Command | undefined>(
        (parent, word) => parent?.commands.find((child) => child.name() === word),
        program,
      );
      if (!command) throw new SwarmError('usage', `There is no command "${words.join(' ')}". See swarmtop --help.`);
      command.outputHelp();
    });

  program
    .command('complete', { hidden: true })
    .description("List what can follow these words, for the shells' completion scripts")
    .argument('[word...]')
    .action(async (words: string[]) => (await import('./completion.ts')).printCompletions(program, words));

  program
    .command('link', { hidden: true })
    .description('Serve the swarmtop of another machine, which starts this over ssh')
    .action(async () => (await loadLinkServer()).serveLink());

  add('task list', 'List the tasks', 'task list --status failed')
    .option('--status <status>', 'only those with this status')
    .option('--agent <name>', "only this agent's")
    .action(async (filter: { status?: string; agent?: string }) => (await listing()).listTasks(flags(), filter));

  add('task show', 'Show one task', 'task show 02-payment-api')
    .argument('<ref>', 'the task: its id, or the start of it')
    .action(async (ref: string) => (await listing()).showTask(flags(), ref));

  add('agent list', 'List the agents, with their state and tmux pane', 'agent list').action(async () =>
    (await listing()).listAgents(flags()),
  );

  add('inbox list', 'List what waits for the owner, most urgent first', 'inbox list')
    .option('--all', 'with the snoozed and dismissed items')
    .action(async ({ all }: { all?: boolean }) => (await listing()).listInbox(flags(), all));

  add('inbox show', "Show an item's report: where, why, who waits, and the options", 'inbox show 02-payment-api')
    .argument('<ref>', 'the item: its id, or the start of it')
    .action(async (ref: string) => (await listing()).showItem(flags(), ref));
}
