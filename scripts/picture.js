// Makes the README's picture from the real program: the demo, a few seconds in.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { screenSvg } from './screen-svg.js';

const size = { cols: 140, rows: 34 };
const home = mkdtempSync(join(tmpdir(), 'swarmtop-picture-'));
const terminal = new xterm.Terminal({ ...size, allowProposedApi: true });
const env = { HOME: home, PATH: process.env.PATH, TERM: 'xterm-256color', LANG: 'C.UTF-8', TMUX_TMPDIR: home };
const demo = pty.spawn(process.execPath, ['bin/swarmtop.js', 'demo'], { ...size, env });
demo.onData((data) => terminal.write(data));
demo.onExit(() => rmSync(home, { recursive: true }));

await sleep(12_000);
mkdirSync('docs/pictures', { recursive: true });
writeFileSync('docs/pictures/dashboard.svg', screenSvg(terminal));
demo.write('q');
