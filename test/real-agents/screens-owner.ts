/** The owner's side of a real agent: its screen as swarmtop reads it, and swarmtop's keys. */
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import type { AgentRequest, Answer } from '../../src/model/agent-request.ts';
import { createRunner } from '../../src/programs/run.ts';
import { TmuxPane } from '../../src/programs/tmux/tmux-pane.ts';
import { TmuxServer } from '../../src/programs/tmux/tmux-server.ts';
import { answerRequest } from '../../src/sources/agents/keys/answer-request.ts';
import { PaneKeyboard } from '../../src/sources/agents/keys/keyboard.ts';
import { sendPrompt } from '../../src/sources/agents/keys/send-prompt.ts';
import { knownPrograms } from '../../src/sources/agents/programs/index.ts';
import { AgentMemory } from '../../src/sources/agents/records/agent-memory.ts';
import { readScreen } from '../../src/sources/agents/screen/read-screen.ts';
import { aMachine, type ProgramName, type Turn } from './support/index.ts';
import type { StartOptions } from './support/machine.ts';

export const PROGRAM_NAMES = ['claude', 'codex', 'gemini'] as const;

export async function anOwnedAgent(
  name: ProgramName,
  { columns = 100, rows = 40, ...options }: StartOptions & { columns?: number; rows?: number } = {},
) {
  const machine = aMachine();
  const agent = await machine.start(name, options);
  machine.tmux.run('resize-window', '-t', agent.pane.id, '-x', `${columns}`, '-y', `${rows}`);
  const pane = new TmuxPane(new TmuxServer(machine.tmux.socket, createRunner(machine.scratch.env)), agent.pane.id);
  const program = knownPrograms({ tmux: { enabled: true } }).find((each) => each.name === name) ?? null;
  const drafts = new AgentMemory(machine.scratch.base, false).draftsOf(name);
  const keyboard = () =>
    new PaneKeyboard(pane, program, { promptPatterns: null, drafts, terminalInput: async () => 'keys' });
  const read = async () => readScreen(program, await pane.read(), null);

  /** Waits until the reading matches, and returns it. A failure shows the screen. */
  async function reads(expected: object) {
    let reading = await read();
    try {
      await expect
        .poll(async () => (reading = await read()), { timeout: 45_000, interval: 100 })
        .toMatchObject(expected);
    } catch (error) {
      throw new Error(`${error.message}\n${JSON.stringify(reading)}\n${agent.pane.screen()}`);
    }
    return reading;
  }

  async function taken(sending: Promise<{ taken: boolean; note: string }>) {
    const receipt = await sending;
    expect(receipt.taken, `${receipt.note}\n${agent.pane.screen()}`).toBe(true);
    return receipt;
  }

  const owner = {
    reads,
    /** The request once it has been drawn in full: Gemini CLI lays a tall one out twice. */
    async asks(request: object = {}): Promise<AgentRequest> {
      const first = await reads({ state: 'asking', request });
      if (!first.request.partial) return first.request;
      await sleep(500);
      const second = await read();
      return isDeepStrictEqual(first, second) ? first.request : owner.asks(request);
    },
    isReady: (lastWords?: string) => reads({ state: 'idle', input: 'empty', ...(lastWords && { lastWords }) }),
    tryAnswer: (seen: AgentRequest, answer: Answer) => answerRequest(keyboard(), seen, answer),
    answer: (seen: AgentRequest, answer: Answer) => taken(owner.tryAnswer(seen, answer)),
    trySend: (text: string) => sendPrompt(keyboard(), { text }),
    /** Scripts the model's next turns and sends the prompt that starts them. */
    async send(text: string, ...turns: Turn[]) {
      const before = agent.model.requests.length;
      agent.model.will(...turns);
      await taken(owner.trySend(text));
      await expect
        .poll(() => agent.model.requests.length > before || agent.pane.screen(), { timeout: 45_000 })
        .toBe(true);
    },
  };
  if (options.trusted !== false) await owner.isReady();
  return { agent, owner, machine };
}
