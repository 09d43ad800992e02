/** Alerts for running agents, through the manual's recipe for a phone and a local server in the service's place. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { watchForNewItems } from '../../src/swarm/owner-state/alerts.ts';
import { jsonLines, claudeLines as lines } from '../support/claude-transcript.ts';
import { openDashboard } from '../support/dashboard.ts';
import { aScratch, eventually, ROOT } from '../support/scratch.ts';
import { aStandIn } from '../support/stand-in-agent.ts';
import { aTmux } from '../support/tmux.ts';

const [, RECIPE] = readFileSync(join(ROOT, 'docs/tmux-and-ssh.md'), 'utf8').match(/```json\n(.*?)```/s);

/** Gives the messages that have reached the phone. */
async function aPhone(scratch, afterMinutes = undefined) {
  const messages = [];
  const server = createServer(async (request, response) => response.end(String(messages.push(await text(request)))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const { alerts } = JSON.parse(RECIPE.replace(/https:\/\/[^/]+/, `http://127.0.0.1:${server.address().port}`));
  scratch.config({ alerts: { ...alerts, afterMinutes: afterMinutes ?? alerts.afterMinutes } });
  return messages;
}

async function watching(scratch) {
  const { seen } = scratch.start(['watch', '--json']);
  const kinds = () => JSON.parse(seen.stdout.split('\n').at(-2) ?? '{}').inbox?.map(({ kind }) => kind);
  return { shows: (...expected) => eventually(kinds).toEqual(expected) };
}

test('each event alerts once, whatever is resized or opened, and a prompt that was just sent is none', async () => {
  const scratch = aScratch();
  const phone = await aPhone(scratch, 0);
  const tmux = aTmux(scratch);
  const session = (status, promptedAt = 1) => ({
    status,
    promptedAt,
    statusUpdatedAt: Date.now(),
    name: 'Add $(coupons)',
  });
  const claude = await aStandIn(tmux, 'claude-new', { session: session('idle', null) });
  const codex = await aStandIn(tmux, 'codex-working', { agent: 'feed' });
  const first = await watching(scratch);
  await first.shows();

  await claude.show('claude-new', session('idle', Date.now() + 100));
  await codex.show('codex-reply');
  await first.shows('finished');
  const second = await watching(scratch);
  await second.shows('finished');
  const waiting = session('waiting');
  await claude.show('claude-command', waiting);
  await eventually(() => phone).toHaveLength(2);
  tmux.run('resize-window', '-t', claude.pane.id, '-x', '100', '-y', '40');
  await claude.show('claude-command', { ...waiting, name: 'Coupons' });
  await codex.show('codex-working');
  await Promise.all([first, second].map(({ shows }) => shows('prompt')));
  expect((await scratch.run('status', '--line')).stdout).toContain(
    '! 1 needs you: prompt Coupons (shop): Run touch one.txt',
  );
  await codex.kill('SIGKILL');

  await eventually(() => phone.at(-1)).toMatch(/^crashed/);
  expect(phone).toEqual([
    expect.stringMatching(/^finished: .+ \(shop\): I changed two files/),
    'prompt: Add $(coupons) (shop): Run touch one.txt',
    'crashed: feed (shop): ended in mid-turn',
  ]);
});

test('with afterMinutes, only what has waited that long alerts, and old answers never do', async () => {
  const scratch = aScratch();
  const phone = await aPhone(scratch);
  const { afterMinutes } = JSON.parse(RECIPE).alerts;
  const tmux = aTmux(scratch);
  const since = (name, status, ms) => ({ session: { name, status, promptedAt: 1, statusUpdatedAt: Date.now() - ms } });
  await aStandIn(tmux, 'claude-reply', since('Yesterday', 'idle', 86_400_000));
  await aStandIn(tmux, 'claude-command', since('Fresh', 'waiting', 0));
  await aStandIn(tmux, 'claude-command', since('Nearly due', 'waiting', afterMinutes * 60_000 - 4000));

  await (await watching(scratch)).shows('prompt', 'prompt', 'finished');

  await eventually(() => phone).toEqual(['prompt: Nearly due (shop): Run touch one.txt']);
});

test('a server that died unwatched alerts once for its idle agents, and the timeline has what the owner missed', async () => {
  const scratch = aScratch();
  const phone = await aPhone(scratch, 0);
  const tmux = aTmux(scratch);
  const agents = await Promise.all(
    [
      ['new', 'one'],
      ['new', 'two'],
      ['working', 'busy'],
    ].map(([screen, agent]) => aStandIn(tmux, `codex-${screen}`, { agent })),
  );
  const before = await openDashboard(scratch);
  await before.shows('1 working');
  await before.press('q');
  await before.ended;

  tmux.kill();
  await Promise.all(agents.map(({ ended }) => ended()));
  const after = await openDashboard(scratch);
  await after.shows('3 new');
  await after.press('T');

  await after.shows(
    'While you were away',
    'crashed busy (shop): its tmux server ended in mid-turn',
    'crashed two (shop)',
  );
  await eventually(() => phone).toEqual([
    'crashed: busy (shop): its tmux server ended in mid-turn',
    expect.stringMatching(/^crashed: (one|two) \(shop\): its tmux server ended$/),
  ]);
});

/** Dismisses the agent's item. What it returns shows a screen, and gives the inbox once an open swarmtop sees `state`. */
async function afterDismissal(scratch, agent) {
  const swarm = await scratch.open();
  await scratch.act('dismiss', swarm.snapshot.inbox[0].ref);
  swarm.ownerState.reader.invalidate();
  const check = watchForNewItems(swarm);
  return async (state, ...screen) => {
    await agent.show(...screen);
    await eventually(async () => {
      await swarm.lookAtAgents();
      swarm.changed();
      check(swarm.snapshot);
      return swarm.snapshot.agents[0].nativeState;
    }).toBe(state);
    return swarm.snapshot.inbox.map(({ kind }) => kind);
  };
}

test('a dismissed answer stays away after its pane is drawn again, and the same words in a new turn are news', async () => {
  const scratch = aScratch();
  const idle = { status: 'idle', statusUpdatedAt: Date.now(), promptedAt: 1 };
  const agent = await aStandIn(aTmux(scratch), 'claude-reply', { session: idle });
  const path = join(scratch.home, '.claude/projects', scratch.dir.replace(/\W/g, '-'), `session-${agent.pid}.jsonl`);
  const turn = (uuid) => jsonLines(lines.prompt(`Count ${uuid}`), { ...lines.answer('Seven.'), uuid }, lines.end);
  scratch.write(path, turn('first'));
  const inboxWhen = await afterDismissal(scratch, agent);

  expect(await inboxWhen('idle', 'claude-reply', idle)).toEqual([]);
  await inboxWhen('unknown', 'claude-reply', { status: null }, () => '');
  expect(await inboxWhen('idle', 'claude-reply', idle)).toEqual([]);

  scratch.write(path, scratch.read(path) + turn('second'));
  expect(await inboxWhen('idle', 'claude-reply', idle)).toEqual(['finished']);
});

test('a dismissed error that only a screen shows is news again, even if no work was seen in between', async () => {
  const scratch = aScratch();
  const inboxWhen = await afterDismissal(scratch, await aStandIn(aTmux(scratch), 'opencode-error'));

  expect(await inboxWhen('failed', 'opencode-error')).toEqual([]);
  await inboxWhen('idle', 'opencode-new');
  expect(await inboxWhen('failed', 'opencode-error')).toEqual(['failed']);
});
