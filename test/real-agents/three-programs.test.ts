/** One dashboard, with an empty config, settles everything that three real programs ask, by keys alone. */
import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard.ts';
import { aScratch } from '../support/scratch.ts';
import { aMachine as aMachineOverSsh } from '../support/sshd.ts';
import { aMachine, ask, run, say } from './support/index.ts';

test('each program, one of them over SSH, is denied, allowed once of two, answered and prompted', async () => {
  const here = aMachine({ scratch: aScratch() });
  const box = await aMachineOverSsh(here.scratch, 'box');
  const there = aMachine({ scratch: box.scratch });
  const agents = {
    shop: await here.start('claude', { project: 'shop' }),
    blog: await here.start('codex', { project: 'blog' }),
    api: await there.start('gemini', { project: 'api' }),
  };
  const screen = await openDashboard(here.scratch, { args: ['--host', 'box'] });
  await screen.shows('claude-shop', 'codex-blog', /api@box +gemini-api/);

  /** Opens the top item's prompt. */
  const open = async (item, key, prompt) => {
    await screen.shows(item);
    await screen.pressUntil(['Esc', key], prompt);
  };
  /** An item's second line has the start of the answer. */
  const finished = (words) => new RegExp(`finished.*\\n│ +${words}`);
  const dismissFinished = async (words) => {
    await open(finished(words), 'D', /Hide "/);
    await screen.press('Enter');
    await screen.hides(finished(words));
  };

  for (const agent of Object.values(agents)) {
    await agent.prompt('Tidy up', run('touch denied'), say('Left alone.'));
    await open(/Run touch denied/, 'n', /\[Deny/);
    await screen.paste('Leave it alone');
    await screen.press('Enter');
    await agent.model.receives('Leave it alone');

    agent.model.will(run('touch one', 'touch two'), say('Made one.'));
    await open(finished('Left alone'), 'a', /\[Reply/);
    await screen.paste('Make both files');
    await screen.press('Enter', 'y');
    await agent.model.receives('Make both files');

    await open(/Run touch (one|two)/, 'y', /\[Allow once/);
    const [, allowed] = /\[Allow once.*?touch (one|two)/.exec(screen.words());
    const queued = allowed === 'one' ? 'two' : 'one';
    await screen.press('Enter');
    await open(new RegExp(`Run touch ${queued}`), 'n', /\[Deny/);
    await screen.paste('One is enough');
    await screen.press('Enter');
    await agent.model.receives('One is enough');
    // Gemini CLI ends its turn first, and takes the note as the prompt of another.
    await dismissFinished(agent.program === 'gemini' ? 'Done' : 'Made one');
    expect([agent.has('denied'), agent.has(allowed), agent.has(queued)]).toEqual([false, true, false]);

    // Codex asks questions only in its plan mode.
    if (agent.program === 'codex') {
      agent.pane.press('BTab');
      await agent.pane.shows(/Plan mode/);
    }
    await agent.prompt('Ask me', ask({ question: 'Which database?', options: ['SQLite', 'Postgres'] }), say('Chosen.'));
    await open(/Which database\?/, 'a', /\[Answer/);
    await screen.press('2');
    await dismissFinished('Chosen');
    expect(JSON.stringify(agent.model.requests.at(-1)).split('Postgres').length).toBeGreaterThan(
      JSON.stringify(agent.model.requests.at(-1)).split('SQLite').length,
    );
  }
});
