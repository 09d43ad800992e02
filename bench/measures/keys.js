import { setTimeout as sleep } from 'node:timers/promises';
import { figure } from '../report.js';
import { interleaved } from '../sampling.js';
import { DOWN, UP } from '../terminal.js';

const HELD = { keys: 90, everyMs: 33, bytesPerSecond: 4000 };

/** In the first column of tasks, with the detail following the cursor. */
export async function openOnTasks(swarm) {
  const terminal = await swarm.open();
  terminal.press('2');
  await terminal.shows(/ 1\/\d+ ─╯/);
  await terminal.quiet(300);
  return terminal;
}

/** A redraw is finished at the last byte before a silence, as lazygit's diff follows its cursor. */
async function move(terminal, key) {
  const { bytes, text } = terminal;
  const pressedAt = terminal.press(key);
  while (terminal.text === text && performance.now() - pressedAt < 10_000) await sleep(30);
  if (terminal.text === text) throw new Error(`A key changed nothing:\n${text}`);
  return { ms: (await terminal.quiet(80)) - pressedAt, bytes: terminal.bytes - bytes };
}

export async function* keys(stage, { sizes, repeats }) {
  const terminals = [await stage.lazygit().open()];
  for (const size of sizes) terminals.push(await openOnTasks(stage.swarm(size)));
  // Always downward, so that no row has been drawn before.
  const [theirs, ...ours] = await interleaved(
    Math.min(90, repeats * 6),
    terminals.map((terminal) => () => move(terminal, DOWN)),
  );
  await Promise.all(terminals.map((terminal) => terminal.close()));
  for (const [index, size] of sizes.entries()) {
    yield {
      measure: `Key to finished redraw, ${figure(size)} tasks`,
      unit: 'ms',
      ours: ours[index].ms,
      against: 'lazygit',
      theirs: theirs.ms,
      reach: 0.8,
    };
  }
  yield {
    measure: 'Output for a cursor move',
    unit: 'bytes',
    ours: Math.max(...ours.map(({ bytes }) => bytes)),
    against: 'lazygit',
    theirs: theirs.bytes,
    reach: 3,
  };
}

/** How far the screen is behind when a held key is let go, on a link too slow for every frame. */
export async function* held(stage, { sizes, repeats }) {
  const terminals = [await openOnTasks(stage.swarm(sizes.at(-1))), await stage.lazygit().open()];
  const hold = (terminal) => async (round) => {
    terminal.bytesPerSecond = HELD.bytesPerSecond;
    let releasedAt = 0;
    for (let count = 0; count < HELD.keys; count++) {
      releasedAt = terminal.press(round % 2 ? UP : DOWN);
      await sleep(HELD.everyMs);
    }
    const ms = (await terminal.quiet(500)) - releasedAt;
    const position = round % 2 ? 1 : HELD.keys + 1;
    if (terminal === terminals[0] && !terminal.text.includes(` ${position}/`))
      throw new Error(`Keys were lost:\n${terminal.text}`);
    return { ms };
  };
  const [ours, theirs] = await interleaved(Math.ceil(repeats / 3), terminals.map(hold));
  await Promise.all(terminals.map((terminal) => terminal.close()));
  yield {
    measure: 'Lag after a key held for 3 s, at 4 kB/s',
    unit: 'ms',
    ours: ours.ms,
    against: 'lazygit',
    theirs: theirs.ms,
    reach: 1,
  };
}
