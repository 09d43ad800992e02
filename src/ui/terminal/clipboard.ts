import { spawn } from 'node:child_process';
import type { Environment } from '../../programs/run.ts';
import { clipboardSequence } from './desktop.ts';

/** Where copied text is known to be. `unconfirmed`: the terminal was asked with OSC 52, which has no answer. */
type CopyDestination = 'clipboard' | 'tmux' | 'unconfirmed' | 'nowhere';

const TIMEOUT_MS = 2000;

/** Tries every way that there is to copy, and says which is the best one that worked. */
export async function copyToClipboard(
  text: string,
  env: Environment,
  sendToTerminal: (sequence: string) => void,
): Promise<CopyDestination> {
  const mayTakeSequence = !/^(linux|dumb|vt\d+)$/.test(env.TERM ?? '') && env.TERM_PROGRAM !== 'Apple_Terminal';
  if (mayTakeSequence) sendToTerminal(clipboardSequence(text, env));
  // This also reaches the terminal from a popup, whose escape sequences tmux drops before version 3.7.
  const isInTmuxBuffer = Boolean(env.TMUX) && (await pipeInto(['tmux', 'load-buffer', '-w', '-'], text, env));
  for (const command of clipboardCommands(env)) if (await pipeInto(command, text, env)) return 'clipboard';
  if (isInTmuxBuffer) return 'tmux';
  return mayTakeSequence ? 'unconfirmed' : 'nowhere';
}

function clipboardCommands(env: Environment): string[][] {
  return [
    // Over SSH, pbcopy would fill the clipboard of a machine at which nobody sits. It reads text by the locale.
    ...(env.SSH_CONNECTION ? [] : [['env', 'LC_ALL=en_US.UTF-8', 'pbcopy']]),
    ...(env.WAYLAND_DISPLAY ? [['wl-copy']] : []),
    ...(env.DISPLAY
      ? [
          ['xclip', '-selection', 'clipboard'],
          ['xsel', '--clipboard', '--input'],
        ]
      : []),
  ];
}

/** Says whether the program took the text. Its output is not read, because xclip keeps it open while it serves. */
function pipeInto([program = '', ...args]: string[], text: string, env: Environment): Promise<boolean> {
  return new Promise((resolve) => {
    const child = spawn(program, args, { env, stdio: ['pipe', 'ignore', 'ignore'], detached: true });
    const timer = setTimeout(() => child.kill('SIGKILL'), TIMEOUT_MS);
    const finish = (hasTaken: boolean) => {
      clearTimeout(timer);
      resolve(hasTaken);
    };
    child.on('error', () => finish(false)).on('exit', (code) => finish(code === 0));
    child.stdin.on('error', () => {}).end(text);
  });
}
