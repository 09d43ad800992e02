// Writes docs/reference.md and config.schema.json from the declarations. With --check, names those that are stale instead.
import { readFileSync, writeFileSync } from 'node:fs';
import { importSource } from './import-source.js';

const { createProgram, ACTIONS, COMMANDS, OWNER_ACTIONS, SYSTEMS, toJSONSchema, configSchema, ALL_DEFAULTS } =
  await importSource(`
  export { createProgram } from './src/cli/program.ts';
  export { ACTIONS } from './src/swarm/actions.ts';
  export { COMMANDS } from './src/ui/input/commands.ts';
  export { OWNER_ACTIONS } from './src/ui/actions/offers.ts';
  export { SYSTEMS } from './src/swarm/index.ts';
  export { toJSONSchema } from 'zod/mini';
  export { configSchema, ALL_DEFAULTS } from './src/swarm/config/check-config.ts';`);

const code = (...words) => words.map((word) => `\`${word}\``).join(' ');
const table = (columns, rows) =>
  [columns, columns.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

const WHO = { owner: 'owner', person: 'owner, never from an agent', leader: 'owner, leader' };

function commandRow(words, command) {
  const action = ACTIONS.find((candidate) => candidate.command === words);
  const inputOf = (name) => action?.inputs.find((input) => input.name === name);
  const spell = (name, choices, many) => (choices?.join('|') ?? name.toUpperCase()) + (many ? '...' : '');
  const optional = (text, isRequired) => (isRequired ? text : `[${text}]`);
  const isMany = (value) => value.variadic || (value.name() === 'ref' && action?.takesSeveral);
  const values = command.registeredArguments.map((value) =>
    optional(spell(value.name(), value.argChoices ?? inputOf(value.name())?.choices, isMany(value)), value.required),
  );
  const flags = command.options
    .filter(({ hidden }) => !hidden)
    .map((option) => {
      // An action's values are all `<text>`, so the flag's own name says more.
      const placeholder = option.flags.match(/[<[](\w+)/)?.[1];
      const name = action || (words === 'init' && placeholder === 'text') ? option.name() : placeholder;
      const value = option.required ? ` ${spell(name, inputOf(name)?.choices, option.variadic)}` : '';
      const maybeValue = option.optional ? ` [${spell(placeholder)}]` : '';
      return optional(option.long + value + maybeValue, inputOf(option.name())?.required);
    });
  const limits = [WHO[action?.who], (action?.confirm || words === 'undo') && 'confirms'].filter(Boolean);
  return [code([words, ...values, ...flags].join(' ')), command.description(), limits.join('; ')];
}

function commandSections() {
  const program = createProgram();
  const help = program.createHelp();
  const commands = help.visibleCommands(program);
  const isAction = (command) => ACTIONS.some((action) => action.command === command.name());
  const section = (title, rows) => [`### ${title}`, table(['Command', 'Does', 'Limits'], rows)];
  return [
    '## Flags on any command',
    table(
      ['Flag', 'Meaning'],
      help.visibleOptions(program).map(({ flags, description }) => [code(flags), description]),
    ),
    '## All commands',
    '`swarmtop help COMMAND` explains each flag. [Who acts](scripting.md#who-acts) explains the limits, and `--yes` skips a confirmation.',
    ...section(
      'On their own',
      commands
        .filter((command) => command.commands.length === 0 || isAction(command))
        .map((command) => commandRow(command.name(), command)),
    ),
    ...commands
      .filter((group) => group.commands.length > 0)
      .flatMap((group) =>
        section(
          `${code(group.name())}: ${group.description()}`,
          group.commands.map((command) => commandRow(`${group.name()} ${command.name()}`, command)),
        ),
      ),
  ];
}

function keySections() {
  const actions = OWNER_ACTIONS.filter(({ key }) => key).map(({ key, name, command, kinds }) => [
    code(key),
    code(name),
    code(command),
    kinds.length === SYSTEMS.length ? 'all' : kinds.join(', '),
  ]);
  const isMove = ({ group }) => group === 'Move';
  const own = COMMANDS.filter((command) => command.keys.length > 0 && !isMove(command));
  const moves = COMMANDS.filter(isMove).map(({ name, keys }) => `${code(name)} (${keys.join(', ')})`);
  const keyless = [...OWNER_ACTIONS.filter(({ key }) => !key), ...COMMANDS.filter(({ keys }) => keys.length === 0)];
  return [
    '## Keys',
    'The names are those that `keys` takes in the [config](config.md#changing-a-key). Ctrl-z suspends.',
    '### Actions',
    table(['Key', 'Name', 'Command', 'In'], actions),
    "### The dashboard's own",
    table(
      ['Key', 'Name', 'Does'],
      own.map(({ keys, name, help }) => [code(...keys), code(name), help]),
    ),
    `Moving: ${moves.join(', ')}.`,
    `Only in the palette: ${keyless.map(({ name }) => code(name)).join(', ')}.`,
  ];
}

/** Puts each default into the schema, and gives a row for each setting. */
function addDefaults({ properties }, defaults, prefix = '') {
  return Object.entries(defaults).flatMap(([name, value]) => {
    const setting = properties[name];
    if (setting.properties) return addDefaults(setting, value, `${name}.`);
    setting.default = value;
    return [[code(prefix + name), code(JSON.stringify(value)), setting.description]];
  });
}

const schema = { title: 'swarmtop config', ...toJSONSchema(configSchema, { target: 'draft-7' }) };
const settings = addDefaults(schema, ALL_DEFAULTS);
const files = {
  'config.schema.json': JSON.stringify({ ...schema, allowComments: true, allowTrailingCommas: true }, null, 2),
  'docs/reference.md': [
    '# Reference',
    '<!-- This page is written by `npm run reference`. -->',
    'This page lists every [command](#all-commands), [key](#keys) and [setting](#settings).',
    ...commandSections(),
    ...keySections(),
    '## Settings',
    'These go in the [config](config.md).',
    table(['Setting', 'Default', 'Meaning'], settings),
  ].join('\n\n'),
};

for (const [name, text] of Object.entries(files)) {
  const path = new URL(`../${name}`, import.meta.url);
  if (!process.argv.includes('--check')) writeFileSync(path, `${text}\n`);
  else if (readFileSync(path, 'utf8') !== `${text}\n`) {
    console.error(`${name} is stale. Run "npm run reference".`);
    process.exitCode = 1;
  }
}
