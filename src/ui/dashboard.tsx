/** Runs the dashboard in this process's terminal: it joins the swarm, the input machine and the drawing. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Actor } from '../model/action.ts';
import { leadingItem } from '../model/inbox.ts';
import { oneLine } from '../model/text.ts';
import { configProblem, loadSubscription, type Swarm } from '../swarm/index.ts';
import { announce } from './announce.ts';
import { type Appearance, appearanceOf } from './appearance.ts';
import { Dashboard } from './components/Dashboard.tsx';
import { Painter } from './draw/painter.ts';
import { COMMANDS } from './input/commands.ts';
import { Keymap } from './input/keymap.ts';
import { frameWasDrawn, handleInput } from './input/machine.ts';
import { createUi, showSnapshot } from './session.ts';
import { takesText } from './state/mode.ts';
import { BetweenKeys } from './terminal/between-keys.ts';
import { inboxTitle } from './terminal/desktop.ts';
import type { InputEvent } from './terminal/input.ts';
import { FramePacer } from './terminal/pacer.ts';
import { Screen } from './terminal/screen.ts';
import { Terminal } from './terminal/terminal.ts';
import { THEMES, type Theme } from './theme.ts';
import type { Shell, Ui } from './ui.ts';

interface DashboardOptions {
  actor: Actor;
  dryRun: boolean;
  /** Words for the header that stay for the whole run, such as that this is the demo. */
  banner?: string;
}

const ASK_BACKGROUND = '\x1b]11;?\x07';
const WAIT_MS = { forTerminal: 300, forWorkAfterSignal: 10_000 };

/** Resolves with the exit code. */
export async function runDashboard(swarm: Swarm, options: DashboardOptions): Promise<number> {
  const { env, settings } = swarm.context;
  const appearance = await appearanceOf(swarm.context);
  const keymap = new Keymap(COMMANDS, settings.keys);
  swarm.problems.push(
    ...appearance.problems,
    ...keymap.faults.map(({ name, cause }) => configProblem(env, ['keys', name], cause)),
  );
  swarm.changed();
  return new TerminalDashboard(swarm, appearance, { ...options, keymap }).run();
}

class TerminalDashboard implements Shell {
  private readonly ui: Ui;
  private readonly terminal: Terminal;
  private readonly painter: Painter;
  private readonly screen = new Screen();
  private readonly betweenKeys = new BetweenKeys();
  private readonly pacer = new FramePacer(
    () => this.render(),
    (output) => this.terminal.write(output),
  );
  private theme: Theme;
  /** Ends whatever `untilEnded` is waiting for. */
  private end: (exitCode: number) => void = () => {};

  constructor(
    private readonly swarm: Swarm,
    private readonly appearance: Appearance,
    options: DashboardOptions & { keymap: Keymap },
  ) {
    this.theme = appearance.theme;
    this.painter = new Painter(appearance.ascii);
    this.terminal = new Terminal(
      {
        input: (events) => events.forEach(this.receive),
        isTyping: () => takesText(this.ui.store.state.mode),
        reset: () => this.redraw(),
        end: (exitCode) => this.end(exitCode),
      },
      swarm.context.settings.mouse,
    );
    this.ui = createUi(swarm, {
      ...options,
      shell: this,
      size: this.terminal.size,
      onChange: () => this.pacer.request(),
    });
  }

  async run(): Promise<number> {
    const { swarm, terminal } = this;
    const { store, timeline, work, evidence } = this.ui;
    const ended = this.untilEnded();
    this.drawFirstFrame();
    timeline.update(store.snapshot, swarm.context.now());

    // The watcher and the alerts load after the first frame, which needs neither.
    const { subscribe } = await loadSubscription();
    const stopWatching = subscribe(swarm, {
      onSnapshot: (snapshot) => {
        showSnapshot(this.ui, snapshot);
        this.updateTitle();
      },
      schedule: this.betweenKeys.schedule,
      onNewItems: (items) => announce(items, swarm.context, terminal),
    });

    const exitCode = await ended;
    if (exitCode === 0) await this.terminalHasAnswered();
    terminal.close();
    evidence.cancel();
    timeline.save(swarm.context.now());
    if (exitCode !== 0) await Promise.race([work.finish(), sleep(WAIT_MS.forWorkAfterSignal)]);
    else if (work.isBusy) await this.finishWork();
    stopWatching();
    return exitCode;
  }

  /** The screen is gone by now, so the result that the footer would have shown is printed. */
  private async finishWork(): Promise<void> {
    const { store, work } = this.ui;
    process.stderr.write('Finishing what is under way. Ctrl-C leaves at once.\n');
    store.set({ notice: null });
    await Promise.race([work.finish(), this.untilEnded()]);
    const { notice, mode } = store.state;
    const result = notice?.text ?? (mode.type === 'prompt' ? mode.error : null);
    if (result) process.stderr.write(`${oneLine(result)}\n`);
  }

  send = (sequence: string): void => this.terminal.write(sequence);

  async lend<T>(work: () => Promise<T>): Promise<T> {
    await this.terminalHasAnswered();
    return this.terminal.lend(work);
  }

  suspend(): void {
    void this.terminalHasAnswered().then(() => this.terminal.suspend());
  }

  toggleMouse(): boolean {
    return this.terminal.toggleMouse();
  }

  quit(): void {
    this.end(0);
  }

  redraw(): void {
    this.screen.forget();
    this.ui.store.resize(this.terminal.size);
  }

  useTheme(name: string): void {
    if (this.swarm.context.env.NO_COLOR) return;
    this.theme = THEMES[name] ?? this.theme;
    this.pacer.request();
  }

  private untilEnded(): Promise<number> {
    return new Promise((resolve) => {
      this.end = resolve;
    });
  }

  private drawFirstFrame(): void {
    const { store } = this.ui;
    const { context } = this.swarm;
    // A popup is opened for the item that the status line shows.
    const shown = context.env.SWARMTOP_POPUP && leadingItem(store.snapshot.inbox, context.now());
    if (shown) store.set({ cursors: { inbox: { ref: shown.ref, index: 0, top: 0 } } });
    this.updateTitle();
    this.terminal.open();
    if (this.appearance.isGuess) this.terminal.write(ASK_BACKGROUND);
    this.pacer.drawNow();
  }

  private updateTitle(): void {
    const { context } = this.swarm;
    if (context.settings.alerts.title) this.terminal.setTitle(inboxTitle(this.ui.store.snapshot.inbox, context.now()));
  }

  private render(): string {
    if (!this.terminal.isOurs) return '';
    const picture = this.painter.paint(<Dashboard ui={this.ui} theme={this.theme} />, this.ui.store.size);
    frameWasDrawn(this.ui);
    return this.screen.update(picture);
  }

  private readonly receive = (event: InputEvent): void => {
    if (event.type === 'drawn') return this.pacer.drawn();
    if (event.type === 'background') return this.followBackground(event.light);
    this.ui.timeline.ownerIsHere(this.swarm.context.now());
    handleInput(this.ui, event);
    this.betweenKeys.keyWasHandled();
  };

  private followBackground(isLight: boolean): void {
    if (this.appearance.isGuess) this.useTheme(isLight ? 'light' : 'dark');
  }

  /** An answer that came after the terminal was given up would be typed into the next program. */
  private async terminalHasAnswered(): Promise<void> {
    await sleep(5);
    for (let waited = 5; waited < WAIT_MS.forTerminal && this.pacer.awaitsAnswer; waited += 5) await sleep(5);
  }
}
