// Rewrites the key tables of docs/keys.md from the declarations. With --print, prints the page instead.
import { readFileSync, writeFileSync } from 'node:fs';
import { importSource } from './import-source.js';

const { COMMANDS, OWNER_ACTIONS, SYSTEMS } = await importSource(`
  export { COMMANDS } from './src/ui/input/commands.ts';
  export { OWNER_ACTIONS } from './src/ui/actions/offers.ts';
  export { SYSTEMS } from './src/swarm/index.ts';`);

const spell = (keys) => keys.map((key) => `\`${key}\``).join(' ');
const table = (title, columns, rows) =>
  [
    `### ${title}\n`,
    ...[columns, columns.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`),
    '',
  ].join('\n');

const actions = OWNER_ACTIONS.filter(({ key }) => key).map(({ key, name, command, kinds }) => [
  spell([key]),
  spell([name]),
  spell([command]),
  kinds.length === SYSTEMS.length ? 'all' : kinds.join(', '),
]);
const isMove = ({ group }) => group === 'Move';
const commands = COMMANDS.filter((command) => command.keys.length > 0 && !isMove(command));
const moves = COMMANDS.filter(isMove).map(({ name, keys }) => `\`${name}\` (${keys.join(', ')})`);
const keyless = [...OWNER_ACTIONS.filter(({ key }) => !key), ...COMMANDS.filter(({ keys }) => keys.length === 0)];
const tables = [
  table('Actions', ['Key', 'Name', '[Command](commands.md)', 'In'], actions),
  table(
    "The dashboard's own",
    ['Key', 'Name', 'Does'],
    commands.map(({ keys, name, help }) => [spell(keys).replace('|', '\\|'), spell([name]), help]),
  ),
  `Moving: ${moves.join(', ')}.\n`,
  `Only in the palette: ${keyless.map(({ name }) => spell([name])).join(', ')}.\n`,
];

const page = new URL('../docs/keys.md', import.meta.url);
const MARK = '<!-- The rest is written by `node scripts/key-table.js`. -->';
const text = `${readFileSync(page, 'utf8').split(MARK)[0]}${MARK}\n\n${tables.join('\n')}`;
if (process.argv.includes('--print')) process.stdout.write(text);
else writeFileSync(page, text);
