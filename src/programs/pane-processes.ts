/** The processes in tmux panes. Only the panes' own are looked at, never the machine's whole list. */
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import type { Runner } from './run.ts';

export interface PaneProcess {
  pid: number;
  argv: string[];
  /** Whether it is in the process group that the terminal gives its input to. */
  isForeground: boolean;
  /** Whether it has been suspended, as by Ctrl-z. */
  isStopped: boolean;
}

/** An agent is a launcher or two below its shell. What it runs itself is deeper, and of no interest. */
const MOST_PROCESSES = 64;
const TIMEOUT_MS = 3000;

type Child = PaneProcess & { parent: number };

/** How one system describes processes. Both leave out those that have ended, or that have no terminal. */
interface ProcessTable {
  describe(pids: readonly number[]): Promise<Child[]> | Child[];
  childrenOf(pids: readonly number[]): Promise<number[]> | number[];
}

/**
 * The descendants of each pane's first process, parents before their children. It follows them onto other terminals, as
 * behind a wrapper around the shell. All panes are walked together, so without /proc a level costs two processes in all.
 */
export async function paneProcesses(
  roots: readonly number[],
  run: Runner,
  platform: NodeJS.Platform = process.platform,
): Promise<Map<number, PaneProcess[]>> {
  const table = platform === 'linux' ? PROC : psTable(run);
  const found = new Map(roots.map((root): [number, PaneProcess[]] => [root, []]));
  const paneOf = new Map(found);
  for (let level = roots; level.length > 0; ) {
    const kept = (await table.describe(level)).filter(({ parent, ...each }) => {
      const processes = paneOf.get(each.pid) ?? paneOf.get(parent);
      if (!processes || processes.length >= MOST_PROCESSES) return false;
      paneOf.set(each.pid, processes);
      return processes.push(each) > 0;
    });
    level = kept.length > 0 ? await table.childrenOf(kept.map(({ pid }) => pid)) : [];
  }
  return found;
}

function psTable(run: Runner): ProcessTable {
  const ask = async (command: string, ...args: string[]) =>
    (await run(command, args, { timeoutMs: TIMEOUT_MS })).stdout.split('\n').filter(Boolean);
  return {
    describe: async (pids) =>
      (await ask('ps', '-ww', '-o', 'pid=,ppid=,pgid=,tpgid=,stat=,command=', '-p', pids.join())).flatMap((line) => {
        const [pid, parent, group, foregroundGroup, state = '', ...words] = line.trim().split(/\s+/);
        if (!(Number(foregroundGroup) > 0)) return [];
        const isForeground = group === foregroundGroup;
        return {
          pid: Number(pid),
          parent: Number(parent),
          argv: rejoinPaths(words),
          isForeground,
          isStopped: state.startsWith('T'),
        };
      }),
    // Without -a, the pgrep of macOS leaves out its own ancestors, such as an agent that runs swarmtop.
    childrenOf: async (pids) => (await ask('pgrep', '-a', '-P', pids.join())).map((line) => Number.parseInt(line, 10)),
  };
}

/** `ps` joins the arguments with spaces. Words that together name a file or a folder were one argument. */
function rejoinPaths(words: readonly string[]): string[] {
  const argv: string[] = [];
  for (let at = 0; at < words.length; ) {
    const joined = (count: number) => words.slice(at, at + count).join(' ');
    const length = (words[at]?.startsWith('/') && [5, 4, 3, 2].find((count) => existsSync(joined(count)))) || 1;
    argv.push(joined(length));
    at += length;
  }
  return argv;
}

const PROC: ProcessTable = {
  describe: (pids) => pids.flatMap((pid) => fromProc(pid) ?? []),
  childrenOf: (pids) =>
    pids.flatMap((pid) => procFile(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number)),
};

function fromProc(pid: number): Child | null {
  const stat = procFile(pid, 'stat');
  // The second field is the program's name in brackets, and may hold spaces.
  const [state, parent, group, , terminal, foregroundGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  // A sandbox may start its program in a session of its own, which still reads the terminal that it was handed.
  if (stat === '' || (terminal === '0' && !readsTerminal(pid))) return null;
  const isForeground = terminal === '0' ? fromProc(Number(parent))?.isForeground === true : group === foregroundGroup;
  const argv = procFile(pid, 'cmdline').replace(/\0+$/, '').split('\0');
  return { pid, parent: Number(parent), argv, isForeground, isStopped: state === 'T' };
}

function readsTerminal(pid: number): boolean {
  try {
    return readlinkSync(`/proc/${pid}/fd/0`).startsWith('/dev/pts/');
  } catch {
    return false;
  }
}

/** Empty once the process has ended. */
function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

export const isShellName = (name: string): boolean => /^-?(a|ba|da|z|k|mk|c|tc|fi|pw|xon|elvi)?sh$|^nu$/.test(name);

/** A shell that takes its commands from the terminal: it was given neither `-c` nor a script. */
export function isInteractiveShell({ argv: [program = '', ...args] }: PaneProcess): boolean {
  if (!isShellName(basename(program))) return false;
  const takesValue = (flag = '') => /^([-+][oO]|--rcfile|--init-file|-C|--init-command)$/.test(flag);
  const namesWork = (word: string, index: number) =>
    /^(-[a-z]*c[a-z]*|--command)$/.test(word) || !(/^[-+]/.test(word) || takesValue(args[index - 1]));
  return !args.some(namesWork);
}
