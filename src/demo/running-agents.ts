/**
 * Scripted stand-ins for agents that run in terminals. Each keeps a session record and a transcript as Claude Code does,
 * and asks and waits through the commands that the plugin's hooks use, so the dashboard treats it like a real one.
 */
import { spawn } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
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
  private readonly transcript: string;
  private topic = '';
  private lines = 0;
  private context = 18_000;

  constructor(
    private readonly machine: DemoMachine,
    private readonly name: string,
    private readonly project: string,
  ) {
    // A record counts only while its process runs. This one ends with the demo, however that ends.
    this.pid = spawn('cat', { stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {}).pid ?? process.pid;
    this.turnFile = join(machine.stateFolder, 'claude-plugin/turns', `${this.pid}.json`);
    this.transcript = join(machine.claudeHome, 'projects', project.replace(/\W/g, '-'), `${name}.jsonl`);
    mkdirSync(dirname(this.transcript), { recursive: true });
  }

  begins(topic: string, prompt: string, context: number): void {
    this.context = context;
    this.log({ type: 'user', message: { content: prompt } }, 9 * MINUTE);
    this.topic = topic;
  }

  /** Uses a tool that needs no permission. */
  async uses(tool: string, input: object): Promise<void> {
    const id = this.call(tool, input);
    await this.work();
    this.result(id);
  }

  async work(ms = WORK_MS): Promise<void> {
    rmSync(this.turnFile, { force: true });
    this.record('busy');
    await sleep(ms);
  }

  async asks(tool: string, input: object, agoMs = 0): Promise<Decision> {
    const id = this.call(tool, input);
    this.record('waiting', agoMs);
    const printed = await this.hook('request', { tool_name: tool, tool_input: input });
    const decision: Decision = printed === '' ? { behavior: 'deny' } : JSON.parse(printed).hookSpecificOutput.decision;
    this.result(
      id,
      decision.behavior === 'deny' ? { toolDenialKind: 'user' } : { permissionDecision: { source: 'user' } },
    );
    await this.work();
    return decision;
  }

  /** Ends its turn with these words, and waits for its next prompt. */
  async finishes(words: string, agoMs = 0): Promise<void> {
    writeJson(this.turnFile, { session_id: this.name, hook_event_name: 'Stop', last_assistant_message: words });
    this.respond({ type: 'text', text: words }, 'end_turn', agoMs);
    this.log({ type: 'system', subtype: 'turn_duration' }, agoMs);
    this.record('idle', agoMs);
    const prompt = await this.hook('prompt', {});
    this.log({ type: 'user', message: { content: prompt } });
    await this.work();
  }

  private call(name: string, input: object): string {
    const id = `call-${this.lines}`;
    this.respond({ type: 'tool_use', id, name, input }, 'tool_use');
    return id;
  }

  private result(id: string, fields = {}): void {
    this.log({ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id }] }, ...fields });
  }

  private respond(block: object, reason: string, agoMs = 0): void {
    this.context += 300;
    const usage = { input_tokens: this.context, output_tokens: 240 };
    const message = { id: `message-${this.lines}`, model: 'scripted', content: [block], usage, stop_reason: reason };
    this.log({ type: 'assistant', message }, agoMs);
  }

  private log(line: object, agoMs = 0): void {
    const timestamp = new Date(Date.now() - agoMs).toISOString();
    const cwd = join(this.machine.folder, this.project);
    appendFileSync(this.transcript, `${JSON.stringify({ ...line, uuid: `line-${this.lines++}`, timestamp, cwd })}\n`);
  }

  private record(status: string, agoMs = 0): void {
    const { pid, name, machine } = this;
    const at = Date.now() - agoMs;
    const session = { pid, sessionId: name, name: this.topic, cwd: join(machine.folder, this.project) };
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
  agent.begins('Migrate staging', 'Bring the staging database up to schema 42, and update its config.', 41_000);
  const command = 'npm run migrate -- --env staging';
  if ((await agent.asks('Bash', { command }, 2 * MINUTE)).behavior === 'deny') return 'I have left staging as it was.';
  const edit = { file_path: 'config/staging.yml', old_string: 'schema: 41', new_string: 'schema: 42' };
  const { behavior } = await agent.asks('Edit', edit);
  return `Staging is migrated. Its config ${behavior === 'allow' ? 'names the new' : 'still names the old'} schema.`;
}

async function blogger(agent: ScriptedAgent): Promise<string> {
  agent.begins('Fix the feed', 'Readers say that our RSS feed is broken. Find out why, and fix it.', 23_000);
  const words =
    'The feed is valid again.\n\n- Its **dates** are now in the form that RSS asks for.\n- **Drafts** are left out, in `feed.js`.';
  await agent.finishes(`${words}\n\nShall I publish it?`, 3 * MINUTE);
  const { behavior } = await agent.asks('Bash', { command: 'npm run publish' });
  return behavior === 'allow' ? 'The blog is published.' : 'I have not published it.';
}

async function backupKeeper(agent: ScriptedAgent): Promise<string> {
  agent.begins('Nightly backups', 'Back the database up every night, and prune old copies.', 66_000);
  await agent.uses('Read', { file_path: 'crontab' });
  await agent.work(16 * SECOND);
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

/** Two of these change one file, each in its own worktree, so that their rows show an overlap. */
const cartWorker = (topic: string, prompt: string, context: number) => async (agent: ScriptedAgent) => {
  agent.begins(topic, prompt, context);
  for (let round = 0; round < 5; round++) {
    await agent.uses('Read', { file_path: 'src/cart.js' });
    await agent.uses('Bash', { command: 'npm test -- cart' });
  }
  return 'It is done, in `src/cart.js`, and the tests pass.';
};

/** Each agent's name, its project's folder, and its script, which returns its last words. */
const AGENTS = [
  ['migrator', 'search', migrator],
  ['blogger', 'blog', blogger],
  ['backups', 'ops', backupKeeper],
  ['coupons', '.worktrees/coupons', cartWorker('Add coupon codes', 'Let a cart take one coupon.', 82_000)],
  ['vat', '.worktrees/vat', cartWorker('VAT by country', "Charge the VAT of the buyer's country.", 24_000)],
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
