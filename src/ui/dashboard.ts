import { setTimeout as sleep } from 'node:timers/promises';
import type { Actor } from '../model/action.ts';
import { headline } from '../model/inbox.ts';
import { configProblem } from '../swarm/config/config.ts';
import type { Swarm } from '../swarm/swarm.ts';
import { backendOf } from './actions/backend.ts';
import { followPaneTail } from './actions/pane-tail.ts';
import { Work } from './actions/work.ts';
import { appearanceOf } from './appearance.ts';
import { Painter } from './draw/painter.tsx';
import { Frame } from './Frame.tsx';
import { COMMANDS } from './input/commands.ts';
import { Keymap } from './input/keymap.ts';
import { frameWasDrawn, handleInput } from './input/machine.ts';
import { takesText } from './state/mode.ts';
import { Store } from './state/store.ts';
import { Timeline } from './state/timeline.ts';
import type { InputEvent } from './terminal/input.ts';
import { Pacer } from './terminal/pacer.ts';
import { Screen } from './terminal/screen.ts';
import { Terminal } from './terminal/terminal.ts';
import { inboxTitle } from './terminal/title.ts';
import { THEMES } from './theme.ts';
import type { Shell, Ui } from './ui.ts';

const ASK_BACKGROUND = '\x1b]11;?\x07';
const PATIENCE_MS = { answer: 300, workAfterSignal: 10_000 };

/** Wires the swarm, the controls and the terminal together. Resolves with the exit code. */
export async function runDashboard(swarm: Swarm, actor: Actor, dryRun: boolean): Promise<number> {
  const { context } = swarm;
  const look = await appearanceOf(context);
  const keymap = new Keymap(COMMANDS, context.settings.keys);
  for (const { name, cause } of keymap.faults)
    look.problems.push(await configProblem(context.env, ['keys', name], cause));
  swarm.problems.push(...look.problems);
  swarm.changed();

  let end: (code: number) => void = () => {};
  const ended = new Promise<number>((resolve) => (end = resolve));
  let painter = new Painter(look.theme, look.ascii);
  const screen = new Screen();
  const render = () => {
    if (!terminal.isOurs) return '';
    frameWasDrawn(ui);
    return screen.update(painter.paint(frame.tiles(), store.size.width, store.size.height));
  };
  const pacer = new Pacer(render, (output) => terminal.write(output));

  const receive = (event: InputEvent) => {
    if (event.type === 'drawn') return pacer.drawn();
    if (event.type === 'background') return look.isGuess ? shell.useTheme(event.light ? 'light' : 'dark') : undefined;
    timeline.ownerIsHere(context.now());
    handleInput(ui, event);
  };
  const terminal: Terminal = new Terminal(
    {
      input: (events) => events.forEach(receive),
      isTyping: () => takesText(store.state.mode),
      reset: () => shell.redraw(),
      end: (code) => end(code),
    },
    context.settings.mouse,
  );
  const shell: Shell = {
    send: (sequence) => terminal.write(sequence),
    lend: (work) => afterAnswers().then(() => terminal.lend(work)),
    suspend: () => void afterAnswers().then(() => terminal.suspend()),
    toggleMouse: () => terminal.toggleMouse(),
    quit: () => end(0),
    redraw() {
      screen.forget();
      store.size = terminal.size;
      store.set({});
    },
    useTheme(name) {
      const theme = THEMES[name];
      if (!theme || theme === painter.theme || context.env.NO_COLOR) return;
      painter = new Painter(theme, look.ascii);
      pacer.request();
    },
  };
  const afterAnswers = async () => {
    for (let waited = 0; waited < PATIENCE_MS.answer && (waited === 0 || pacer.awaitsAnswer); waited += 5)
      await sleep(5);
  };

  const store: Store = new Store(swarm.snapshot, swarm.views, terminal.size, context.now(), () => {
    pacer.request();
    checkTail();
  });
  const timeline = new Timeline(swarm);
  const ui: Ui = {
    store,
    swarm,
    backend: backendOf(swarm, actor, dryRun),
    actor,
    dryRun,
    keymap,
    timeline,
    work: new Work(),
    shell,
    scrolled: () => frame.scrolled(),
  };
  const frame: Frame = new Frame(ui);
  const checkTail = followPaneTail(ui);

  // A popup is opened for what the status line shows.
  const lead = context.env.SWARMTOP_POPUP && headline(store.snapshot.inbox, context.now());
  if (lead) store.set({ cursors: { inbox: { ref: lead.ref, index: 0, top: 0 } } });

  const setTitle = () =>
    context.settings.alerts.title && terminal.setTitle(inboxTitle(store.snapshot.inbox, context.now()));
  setTitle();
  terminal.open();
  if (look.isGuess) terminal.write(ASK_BACKGROUND);
  pacer.drawNow();
  timeline.update(store.snapshot, context.now());

  // The watcher and the alerts load after the first frame, which needs neither.
  const [{ goLive }, { announcer }] = await Promise.all([import('../swarm/read/live.ts'), import('./announce.ts')]);
  const announce = announcer(swarm, terminal);
  const stop = goLive(swarm, (snapshot) => {
    timeline.update(snapshot, context.now());
    store.show(snapshot, swarm.views, context.now());
    setTitle();
    announce(snapshot);
  });

  const code = await ended;
  if (code === 0) await afterAnswers();
  terminal.close();
  timeline.save(context.now());
  if (ui.work.isBusy && code === 0) process.stderr.write('Finishing what is under way. Ctrl-C leaves at once.\n');
  const interrupted = new Promise<number>((resolve) => (end = resolve));
  await Promise.race([ui.work.finish(), code === 0 ? interrupted : sleep(PATIENCE_MS.workAfterSignal)]);
  stop();
  return code;
}
