/** The dashboard inside the test's own process, with a clock, frames and action timing that the test controls. */
import { backendOf } from '../../src/ui/actions/backend.ts';
import { Work } from '../../src/ui/actions/work.ts';
import { Painter } from '../../src/ui/draw/painter.tsx';
import { Frame } from '../../src/ui/Frame.tsx';
import { COMMANDS } from '../../src/ui/input/commands.ts';
import { Keymap } from '../../src/ui/input/keymap.ts';
import { frameWasDrawn, handleInput } from '../../src/ui/input/machine.ts';
import { Store } from '../../src/ui/state/store.ts';
import { Timeline } from '../../src/ui/state/timeline.ts';
import { InputDecoder } from '../../src/ui/terminal/input.ts';
import { DARK } from '../../src/ui/theme.ts';

const OWNER = { name: 'user', isOwner: true, isCertain: true };

export function inProcess(swarm, { size = { width: 100, height: 30 }, wrapBackend = (backend) => backend } = {}) {
  let time = 0;
  const store = new Store(
    swarm.snapshot,
    swarm.views,
    size,
    Date.now(),
    () => {},
    () => time,
  );
  const ui = {
    store,
    swarm,
    backend: wrapBackend(backendOf(swarm, OWNER, false)),
    actor: OWNER,
    dryRun: false,
    keymap: new Keymap(COMMANDS, {}),
    timeline: new Timeline(swarm),
    work: new Work(),
    shell: { send() {}, lend: async () => 0, suspend() {}, redraw() {}, toggleMouse() {}, useTheme() {}, quit() {} },
    scrolled: () => frame.scrolled(),
  };
  const frame = new Frame(ui);
  const painter = new Painter(DARK, false);
  const decoder = new InputDecoder();
  return {
    ui,
    /** Gives the events of one chunk of the terminal's bytes, followed by silence. */
    decode: (bytes) => [...decoder.feed(bytes), ...decoder.flush()],
    handle: (event) => handleInput(ui, event),
    pass: (ms) => (time += ms),
    /** Draws a frame, and gives its text. */
    draw() {
      frameWasDrawn(ui);
      const { patches } = painter.paint(frame.tiles(), size.width, size.height);
      return patches.flatMap(({ rows }) => rows.map((row) => row.map(({ text }) => text).join(''))).join('\n');
    },
    readAgain() {
      for (const { reader } of swarm.sources) reader.invalidate();
      swarm.changed(...swarm.sources);
      store.show(swarm.snapshot, swarm.views, Date.now());
    },
  };
}
