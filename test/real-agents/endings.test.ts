/** How the real programs end, as told by a swarmtop that starts afterwards. */
import { expect, test } from 'vitest';
import { isRunning } from '../../src/programs/recorded-process.ts';
import { eventually } from '../support/scratch.ts';
import { aMachine, run, say, slow } from './support/index.ts';

const QUIT = { claude: '/exit', codex: '/quit', gemini: '/quit' };

test.each(['claude', 'codex', 'gemini'])(
  '%s has crashed if it is killed in mid-turn, and not if it quits',
  async (program) => {
    const machine = aMachine();
    const { scratch } = machine;
    const look = async () => (await scratch.open()).snapshot;
    const inPane = async ({ pane }) =>
      (await scratch.open()).observer.running.find((agent) => agent.pane?.id === pane.id);

    // It is last seen working, and finishes and quits while nobody looks.
    const quitter = await machine.start(program);
    const turn = slow(say('The top is smooth.'));
    await quitter.prompt('Sand the top', turn);
    await eventually(() => inPane(quitter)).toMatchObject({
      status: { state: 'working' },
      transcript: { conversation: { isMidTurn: true } },
    });
    const { pid } = await inPane(quitter);
    turn.release();
    await quitter.pane.shows('The top is smooth.');
    await eventually(() => quitter.pane.format('#{pane_title}')).not.toMatch(/^[\u2800-\u28ff◐◑◒◓✦]/);
    quitter.pane.type(QUIT[program]);
    await quitter.pane.shows(QUIT[program]);
    await quitter.choose('Enter');
    await eventually(() => isRunning(pid)).toBe(false);
    expect(await look()).toMatchObject({ agents: [{ activity: 'exited' }], inbox: [] });

    const victim = await machine.start(program, { args: program === 'claude' ? ['--name', 'Oil the legs'] : [] });
    await victim.prompt('Oil the legs', run('touch oiled'));
    await victim.asksToRun();
    await eventually(look).toMatchObject({ inbox: [{ request: { summary: 'Run touch oiled' } }] });
    const { pane } = await inPane(victim);
    const pids = pane.processes.filter(({ isForeground }) => isForeground).map((each) => each.pid);
    for (const each of pids) process.kill(each, 'SIGKILL');

    await eventually(async () => (await look()).inbox).toMatchObject([
      { kind: 'crashed', title: 'Oil the legs (shop): ended in mid-turn' },
    ]);
  },
);
