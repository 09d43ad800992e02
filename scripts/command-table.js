// Rewrites the command tables of docs/commands.md from the declarations. With --print, prints the page instead.
import { readFileSync, writeFileSync } from 'node:fs';
import { importSource } from './import-source.js';

const { createProgram, ACTIONS } = await importSource(`
  export { createProgram } from './src/cli/program.ts';
  export { ACTIONS } from './src/swarm/actions.ts';`);

const WHO = { owner: 'owner', person: 'owner, never from an agent', leader: 'owner, leader' };
const program = createProgram();
const help = program.createHelp();

function row(words, command) {
  const action = ACTIONS.find((candidate) => candidate.command === words);
  const inputOf = (name) => action?.inputs.find((input) => input.name === name);
  const spell = (name, choices, many) => (choices?.join('\\|') ?? name.toUpperCase()) + (many ? '...' : '');
  const optional = (text, isRequired) => (isRequired ? text : `[${text}]`);
  const isMany = (value) => value.variadic || (value.name() === 'ref' && action?.takesSeveral);
  const values = command.registeredArguments.map((value) =>
    optional(spell(value.name(), value.argChoices ?? inputOf(value.name())?.choices, isMany(value)), value.required),
  );
  const flags = command.options
    .filter(({ hidden }) => !hidden)
    .map((option) => {
      // An action's values are all `<text>`, so the flag's own name says more.
      const placeholder = option.flags.match(/<(\w+)/)?.[1];
      const name = action || (words === 'init' && placeholder === 'text') ? option.name() : placeholder;
      const value = option.required ? ` ${spell(name, inputOf(name)?.choices, option.variadic)}` : '';
      return optional(option.long + value, inputOf(option.name())?.required);
    });
  const limits = [WHO[action?.who], (action?.confirm || words === 'undo') && 'confirms'].filter(Boolean);
  return `| \`${[words, ...values, ...flags].join(' ')}\` | ${command.description()} | ${limits.join('; ')} |`;
}

const table = (title, rows) => `### ${title}\n\n| Command | Does | Limits |\n|---|---|---|\n${rows.join('\n')}\n`;
const commands = help.visibleCommands(program);
const isAction = (command) => ACTIONS.some((action) => action.command === command.name());
const single = commands.filter((command) => command.commands.length === 0 || isAction(command));
const groups = commands.filter((command) => command.commands.length > 0);
const tables = [
  table(
    'On their own',
    single.map((command) => row(command.name(), command)),
  ),
  ...groups.map((group) =>
    table(
      `\`${group.name()}\`: ${group.description()}`,
      group.commands.map((command) => row(`${group.name()} ${command.name()}`, command)),
    ),
  ),
];

const page = new URL('../docs/commands.md', import.meta.url);
const MARK = '<!-- The rest is written by `node scripts/command-table.js`. -->';
const text = `${readFileSync(page, 'utf8').split(MARK)[0]}${MARK}\n\n${tables.join('\n')}`;
if (process.argv.includes('--print')) process.stdout.write(text);
else writeFileSync(page, text);
