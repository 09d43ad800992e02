/** A small program that asks from a menu in a real tmux pane, for the tests that need no real agent program. */
import { aScratch } from './scratch.ts';
import { aTmux, TMUXES, useTmux } from './tmux.ts';

/**
 * Asks about each of its arguments in turn, acts on a digit at once, and notes every key that it gets. While the file
 * `stall` exists it draws nothing, as a program does on a machine that is short of memory.
 */
export const MENU_PROGRAM = String.raw`
const { appendFileSync, existsSync } = require('node:fs');
const commands = process.argv.slice(2);
const show = (text) => existsSync('stall') ? setTimeout(show, 50, text) : process.stdout.write('\x1b[2J\x1b[H' + text);
const draw = () => show(commands.length === 0 ? 'All done' :
  ['────────────', commands[0], 'Do you want to proceed?', '❯ 1. Yes', '  2. Yes, and always allow it', '  3. No'].join('\r\n'));
const work = () => existsSync('stall') ? setTimeout(work, 50) : (show('working'), setTimeout(draw, 1000));
process.stdin.setRawMode(true).on('data', (keys) => {
  for (const key of String(keys)) {
    appendFileSync('keys', JSON.stringify([commands[0], key]));
    if (/[123\r]/.test(key)) commands.shift();
  }
  work();
});
draw();`;

/** `program` is its entry in the config, or `null` to leave it unknown. */
export async function aMenu(
  commands,
  { files = {}, server = 'default', on = TMUXES[0], program = { name: 'menu', choose: 'digit' } } = {},
) {
  const scratch = useTmux(aScratch({ ...files, 'menu.cjs': MENU_PROGRAM, keys: '' }), on);
  if (program) scratch.config({ tmux: { programs: [program] } });
  const tmux = aTmux(scratch, { name: server });
  const pane = tmux.open(`exec node menu.cjs ${commands}`, { agent: 'backend' });
  await pane.shows('3. No');
  const ref = async () => (await scratch.json('inbox', 'list'))[0].ref;
  return { scratch, tmux, pane, ref, keys: () => scratch.read('keys') };
}
