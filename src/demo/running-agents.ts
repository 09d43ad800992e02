/**
 * Scripted stand-ins for agents that run in terminals. Each keeps a session record as Claude Code does, and asks and
 * waits through the commands that the plugin's hooks use, so the dashboard treats it like a real one.
 */
import { spawn } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '../model/time.ts';

interface DemoMachine {
  /** The folder that holds the demo's projects. */
  folder: string;
  claudeHome: string;
  stateFolder: string;
  /** Runs swarmtop, and gives what it printed. */
  swarmtop(args: string[], options: { env: Record<string, string>; input: string }): Promise<string>;
}

interface Decision {
  behavior: 'allow' | 'deny';
  updatedInput?: { answers?: Record<string, string> };
}

const WORK_MS = 4 * SECOND;

class ScriptedAgent {
  private readonly pid: number;
  private readonly turnFile: string;

  constructor(
    private readonly machine: DemoMachine,
    private readonly name: string,
    private readonly project: string,
  ) {
    // A record counts only while its process runs. This one ends with the demo, however that ends.
    this.pid = spawn('cat', { stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {}).pid ?? process.pid;
    this.turnFile = join(machine.stateFolder, 'claude-plugin/turns', `${this.pid}.json`);
  }

  async work(ms = WORK_MS): Promise<void> {
    rmSync(this.turnFile, { force: true });
    this.record('busy');
    await sleep(ms);
  }

  async asks(tool: string, input: object, agoMs = 0): Promise<Decision> {
    this.record('waiting', agoMs);
    const printed = await this.hook('request', { tool_name: tool, tool_input: input });
    await this.work();
    return printed === '' ? { behavior: 'deny' } : JSON.parse(printed).hookSpecificOutput.decision;
  }

  /** Ends its turn with these words, and waits for its next prompt. */
  async finishes(words: string, agoMs = 0): Promise<void> {
    writeJson(this.turnFile, { session_id: this.name, hook_event_name: 'Stop', last_assistant_message: words });
    this.record('idle', agoMs);
    await this.hook('prompt', {});
    await this.work();
  }

  private record(status: string, agoMs = 0): void {
    const { pid, name, machine } = this;
    const at = Date.now() - agoMs;
    const session = { pid, sessionId: name, name, cwd: join(machine.folder, this.project) };
    writeJson(join(machine.claudeHome, 'sessions', `${pid}.json`), {
      ...session,
      status,
      statusUpdatedAt: at,
      promptedAt: at,
    });
  }

  private hook(step: string, input: object): Promise<string> {
    const env = { CLAUDE_PID: String(this.pid) };
    return this.machine.swarmtop(['hook', step, this.machine.stateFolder], { env, input: JSON.stringify(input) });
  }
}

function writeJson(path: string, value: object): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify(value));
}

async function migrator(agent: ScriptedAgent): Promise<string> {
  const command = 'npm run migrate -- --env staging';
  if ((await agent.asks('Bash', { command }, 2 * MINUTE)).behavior === 'deny') return 'I have left staging as it was.';
  const edit = { file_path: 'config/staging.yml', old_string: 'schema: 41', new_string: 'schema: 42' };
  const { behavior } = await agent.asks('Edit', edit);
  return `Staging is migrated. Its config ${behavior === 'allow' ? 'names the new' : 'still names the old'} schema.`;
}

async function blogger(agent: ScriptedAgent): Promise<string> {
  const words = 'The feed is valid again. Its dates are now in the form that RSS asks for, and drafts are left out.';
  await agent.finishes(`${words}\n\nShall I publish it?`, 3 * MINUTE);
  const { behavior } = await agent.asks('Bash', { command: 'npm run publish' });
  return behavior === 'allow' ? 'The blog is published.' : 'I have not published it.';
}

async function backupKeeper(agent: ScriptedAgent): Promise<string> {
  await agent.work(20 * SECOND);
  const question = 'How long should the nightly backups be kept?';
  const options = [
    { label: '30 days', description: 'About 120 GB' },
    { label: 'A year', description: 'About 1.4 TB' },
  ];
  const answer = (await agent.asks('AskUserQuestion', { questions: [{ question, options }] })).updatedInput?.answers;
  return answer
    ? `I have set how long backups are kept: ${answer[question]}.`
    : 'I have left the backups as they were.';
}

/** Each agent's name, its project's folder, and its script, which returns its last words. */
const AGENTS = [
  ['migrator', 'search', migrator],
  ['blogger', 'blog', blogger],
  ['backups', 'ops', backupKeeper],
] as const;

export function startRunningAgents(machine: DemoMachine): void {
  for (const [name, project, script] of AGENTS) {
    const agent = new ScriptedAgent(machine, name, project);
    void script(agent).then(async (words) => {
      await agent.finishes(words);
      for (;;) await agent.finishes('That is the end of my script. A real agent would do as you asked.');
    });
  }
}
