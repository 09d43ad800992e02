/** One dashboard, with an empty config, shows every real program, and settles what each asks by keys alone. */
import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard.ts';
import { eventually } from '../support/scratch.ts';
import { aMachine, run, say } from './support/index.ts';
import { PROGRAMS } from './support/programs.ts';

/** In a wide dashboard an item has two lines. */
const FINISHED = /✓ finished.*\n?.*Tidied/;

test('each of the seven is denied with a note and allowed once, at 80x24 and in a wide pane', async () => {
  const machine = aMachine({ columns: 80, rows: 24 });
  const agents = await Promise.all(Object.keys(PROGRAMS).map((name) => machine.start(name, { project: `in${name}` })));
  const screen = await openDashboard(machine.scratch);
  await screen.shows(...agents.map(({ program }) => `${program}-in${program}`));

  /** Opens the top item's prompt. */
  const open = async (item, key, prompt) => {
    await screen.shows(item);
    await screen.pressUntil(['Esc', key], prompt);
  };

  /** A request changes once if its call is written down after its dialog is drawn. The owner then looks again. */
  const decide = async (item, key, prompt, note = '') => {
    const whole = { request: { text: expect.stringContaining(item), folder: expect.any(String) } };
    await eventually(() => machine.scratch.json('inbox', 'list')).toMatchObject([whole]);
    await screen.shows(item);
    await screen.hides('Allow execution of');
    const changed = /has changed|changed while/;
    do {
      await screen.press('Esc');
      await open(item, key, prompt);
      if (note) await screen.paste(note);
      await screen.press('Enter');
      await eventually(() => !prompt.test(screen.words()) || changed.test(screen.words())).toBe(true);
    } while (changed.test(screen.words()));
  };

  for (const [columns, rows] of [
    [80, 24],
    [200, 50],
  ]) {
    screen.resize(columns, rows);
    for (const { pane } of agents)
      machine.tmux.run('resize-window', '-t', pane.id, '-x', `${columns}`, '-y', `${rows}`);

    for (const agent of agents) {
      const [denied, allowed, note] = [`no${columns}`, `yes${columns}`, `Leave it alone at ${columns}`];
      const [first, afterNote] = [[run(`touch ${denied}`)], [run(`touch ${allowed}`)]];
      agent.model.follows(
        (told) => first.shift() ?? (told.includes(note) ? (afterNote.shift() ?? say('Tidied.')) : say('Waiting.')),
      );
      await agent.prompt(`Tidy up at ${columns}`);
      if (columns > 80) await screen.shows('Wants to run');
      await decide(`touch ${denied}`, 'n', /\[Deny/, note);
      await agent.model.receives(note);

      await decide(`touch ${allowed}`, 'y', new RegExp(`\\[Allow once.*touch ${allowed}`));

      await open(FINISHED, 'D', /Hide "/);
      await screen.press('Enter');
      await screen.hides(FINISHED);
      expect([agent.program, agent.has(denied), agent.has(allowed)]).toEqual([agent.program, false, true]);
    }
  }
});
