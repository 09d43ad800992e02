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

const actions = OWNER_ACTIONS.toSorted((a, b) => Number(!a.key) - Number(!b.key)).map(({ key, name, help, kinds }) => [
  spell(key ? [key] : []),
  `\`${name}\``,
  help,
  kinds.length === SYSTEMS.length ? 'all' : kinds.join(', '),
]);
const commandsIn = (group) =>
  COMMANDS.filter((command) => command.group === group).map(({ keys, name, help }) => [
    spell(keys),
    `\`${name}\``,
    help,
  ]);
const tables = [
  table('Decide', ['Key', 'Name', 'Does', 'In'], actions),
  ...['Act', 'Look', 'Move', 'Program'].map((group) => table(group, ['Key', 'Name', 'Does'], commandsIn(group))),
];

const page = new URL('../docs/keys.md', import.meta.url);
const MARK = '<!-- The rest is written by `node scripts/key-table.js`. -->';
const text = `${readFileSync(page, 'utf8').split(MARK)[0]}${MARK}\n\n${tables.join('\n')}`;
if (process.argv.includes('--print')) process.stdout.write(text);
else writeFileSync(page, text);
