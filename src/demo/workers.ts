/** Scripted workers for the demo's run. The runner, its worktrees and its merges are the real ones. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SECOND } from '../model/time.ts';

const WORK_MS = 12 * SECOND;

/** What goes wrong for `backend` until the owner gives it a hint, or gives the task to another agent. */
const TROUBLES: Record<string, string> = {
  'Build the payment API': 'the sandbox key was refused (401)',
  'Order emails': 'the mail server refused the sender address',
};

export class ScriptedWorkers {
  /** The worktrees that they were started in. */
  readonly folders = new Set<string>();
  private readonly workers = new Map<string, { endsAt: number; answer: string }>();

  async start({ name, folder, prompt = '' }: { name: string; folder: string; prompt?: string }): Promise<string> {
    const [title = ''] = prompt.split('\n');
    const isUnaided = prompt.includes('You are backend') && !prompt.includes('Hint from the owner');
    const trouble = isUnaided ? TROUBLES[title] : undefined;
    const file = `src/${/That is your task, \d*-?([\w-]+)/.exec(prompt)?.[1]}.js`;
    const isWorker = !title.startsWith('Plan the tasks');
    if (isWorker) {
      this.folders.add(folder);
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), `// ${title}\nexport const isReady = ${trouble === undefined};\n`);
    }
    const failure = isWorker ? trouble : "the demo's agents are scripted, and cannot plan";
    const answer = failure ? `RESULT: failed ${failure}` : `I wrote ${file}.\nRESULT: done`;
    this.workers.set(name, { endsAt: Date.now() + (failure ? WORK_MS / 3 : WORK_MS), answer });
    return name;
  }

  progressOf(name: string) {
    const worker = this.workers.get(name);
    if (!worker) return undefined;
    const isOver = Date.now() >= worker.endsAt;
    return { state: isOver ? 'idle' : 'working', answer: isOver ? worker.answer : null, reason: null } as const;
  }

  async look(): Promise<void> {}

  async remove(name: string): Promise<void> {
    this.workers.delete(name);
  }
}
