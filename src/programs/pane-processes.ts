/** The processes in one tmux pane. Only that pane's own are looked at, never the machine's whole list. */
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Runner } from './run.ts';
import type { ListedPane } from './tmux-list.ts';

export interface PaneProcess {
  pid: number;
  argv: string[];
  /** Whether it is in the process group that the terminal gives its input to. */
  isForeground: boolean;
  /** Whether it has been suspended, as by Ctrl-z. */
  isStopped: boolean;
}

type PaneRoot = Pick<ListedPane, 'pid' | 'terminal'>;

/** An agent is a launcher or two below its shell. What it runs itself is deeper, and of no interest. */
const MOST_PROCESSES = 64;
const TIMEOUT_MS = 3000;

/** Parents come before their children. Processes that end meanwhile are left out. */
export async function paneProcesses(pane: PaneRoot, run: Runner): Promise<PaneProcess[]> {
  if (process.platform === 'linux') return fromProc(pane.pid);
  const args = ['-ww', '-o', 'pid=,pgid=,tpgid=,stat=,command=', '-t', basename(pane.terminal)];
  return parsePs((await run('ps', args, { timeoutMs: TIMEOUT_MS })).stdout);
}

/** `ps` joins the arguments with spaces, which is exact enough to recognise a program. */
export function parsePs(output: string): PaneProcess[] {
  return output.split('\n').flatMap((line) => {
    const [pid, group, foregroundGroup, state = '', ...argv] = line.trim().split(/\s+/);
    return argv.length > 0
      ? { pid: Number(pid), argv, isForeground: group === foregroundGroup, isStopped: state.startsWith('T') }
      : [];
  });
}

function fromProc(root: number): PaneProcess[] {
  const found: PaneProcess[] = [];
  const pids = [root];
  for (const pid of pids) {
    const stat = procFile(pid, 'stat');
    // The second field is the program's name in brackets, and may hold spaces.
    const [state, , group, , terminal, foregroundGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (stat === '' || terminal === '0') continue;
    const argv = procFile(pid, 'cmdline').replace(/\0+$/, '').split('\0');
    found.push({ pid, argv, isForeground: group === foregroundGroup, isStopped: state === 'T' });
    const children = procFile(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
    pids.push(...children.slice(0, Math.max(0, MOST_PROCESSES - pids.length)));
  }
  return found;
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
