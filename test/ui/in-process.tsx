/** The dashboard inside the test's own process, with a clock, frames and action timing that the test controls. */
import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import { Dashboard } from '../../src/ui/components/Dashboard.tsx';
import { Painter } from '../../src/ui/draw/painter.ts';
import { COMMANDS } from '../../src/ui/input/commands.ts';
import { Keymap } from '../../src/ui/input/keymap.ts';
import { frameWasDrawn, handleInput } from '../../src/ui/input/machine.ts';
import { createUi, showSnapshot } from '../../src/ui/session.ts';
import { InputDecoder } from '../../src/ui/terminal/input.ts';
import { DARK } from '../../src/ui/theme.ts';

const OWNER = { name: 'user', isOwner: true, isCertain: true };
const SHELL = { send() {}, lend: async () => 0, suspend() {}, redraw() {}, toggleMouse() {}, useTheme() {}, quit() {} };

/** What Ink itself renders for an element, with its colours. */
export function inkFrame(element) {
  const { lastFrame, unmount } = render(element);
  const frame = lastFrame();
  unmount();
  return frame;
}

export const inkLines = (element) => stripVTControlCharacters(inkFrame(element)).split('\n');

export function inProcess(
  swarm,
  { size = { width: 100, height: 30 }, theme = DARK, wrapBackend = (real) => real } = {},
) {
  let time = 0;
  const keymap = new Keymap(COMMANDS, {});
  const ui = createUi(swarm, {
    actor: OWNER,
    dryRun: false,
    keymap,
    shell: SHELL,
    size,
    onChange() {},
    clock: () => time,
  });
  ui.backend = wrapBackend(ui.backend);
  showSnapshot(ui, swarm.snapshot);
  const painter = new Painter(false);
  const decoder = new InputDecoder();
  const dashboard = {
    ui,
    painter,
    element: () => <Dashboard ui={ui} theme={theme} />,
    /** Gives the events of one chunk of the terminal's bytes, followed by silence. */
    decode: (bytes) => [...decoder.feed(bytes), ...decoder.flush()],
    handle: (event) => handleInput(ui, event),
    pass: (ms) => (time += ms),
    paint() {
      frameWasDrawn(ui);
      return painter.paint(dashboard.element(), ui.store.size);
    },
    /** Draws a frame as production does, and gives its text. */
    draw: () =>
      dashboard
        .paint()
        .grid.map((row) => row.map(({ text }) => text).join(''))
        .join('\n'),
    /** Presses keys as a person does who looks at the screen before each. Gives the last screen. */
    press(...keys) {
      for (const key of keys) {
        dashboard.draw();
        dashboard.pass(3000);
        dashboard.handle({ type: 'key', key });
      }
      return dashboard.draw();
    },
    readAgain() {
      for (const { reader } of swarm.sources) reader.invalidate();
      swarm.changed(...swarm.sources);
      showSnapshot(ui, swarm.snapshot);
    },
  };
  return dashboard;
}
