/** Comments on the lines of a running agent's diff. */
import { expect, test } from 'vitest';
import { aScratch, eventually } from '../support/scratch.ts';
import { command, dashboardOn } from './running-agents.ts';

const diffWith = (rate) =>
  `diff --git a/src/tax.js b/src/tax.js\n--- a/src/tax.js\n+++ b/src/tax.js\n@@ -7,2 +7,2 @@\n keep()\n-const rate = 19\n+const rate = ${rate}\n`;

const SENT = [
  'src/tax.js:8: (on a removed line, numbered as before your change) Why?\n> -const rate = 19',
  'src/tax.js:8: Name it\nin the config\n> +const rate = 21',
];

async function reviewing(swarm, options = {}) {
  const work = { text: diffWith(21) };
  const outcomes = { diff: () => work, ...options.outcomes };
  const dashboard = dashboardOn(swarm, { ann: {}, bob: {} }, { ...options, outcomes });
  dashboard.press('3', ']', 'Enter');
  await eventually(dashboard.draw).toMatch(/│> +7 +keep/);
  return { ...dashboard, work };
}

const commentTwice = ({ press }) =>
  press('j', 'Enter', ...'Why?', 'Enter', 'j', 'j', 'Enter', ...'Name it', 'Ctrl-j', ...'in the config', 'Enter');

test('comments show under their lines, outlast a moved cursor, a new diff and a restart, and go as one prompt', async () => {
  const swarm = await aScratch().open();
  const first = await reviewing(swarm);
  expect(commentTwice(first)).toMatch(/rate = 19.*\n.*┃ Why\?.*\n.*rate = 21.*\n.*┃ Name it.*\n.*┃ in the config/);
  expect(first.press('Esc', 'j')).not.toContain('2 comments');
  first.work.text = diffWith(22);
  first.press('k', 'Ctrl-l', 'Enter');
  await eventually(first.draw).toMatch(/┃ src\/tax.js:8 has changed since: Name it.*rate = 22/s);

  const { press, draw, sent } = await reviewing(swarm);
  expect(press('#')).toMatch(/2 comments as one prompt.*src\/tax.js:8: Name it/s);
  press('y');

  expect(sent).toMatchObject([{ action: 'send-review', target: 'agents:ann', comment: SENT }]);
  await eventually(draw).not.toContain('┃');
  expect((await reviewing(swarm)).press('#')).toContain('No comments yet');
});

const failing = () => {
  throw new Error('The link is down.');
};

test.each([
  ['fails', { outcomes: { 'send-review': failing } }, 'The link is down'],
  ['is not taken', { told: false }, 'Not confirmed'],
])('a send that %s keeps the comments', async (_, options, notice) => {
  const dashboard = await reviewing(await aScratch().open(), options);
  commentTwice(dashboard);
  dashboard.press('#', 'y');
  await eventually(dashboard.draw).toContain(notice);
  expect(dashboard.press('k')).toContain('# send 2 comments');
});

test('an agent at a request is sent no comments, and an emptied comment is deleted', async () => {
  const dashboard = await reviewing(await aScratch().open());
  commentTwice(dashboard);
  expect(dashboard.press('Enter', 'Ctrl-u', 'Enter')).toContain('# send 1 comment');
  dashboard.change({ ann: command('npm test') });
  expect(dashboard.press('#').replace(/\s+/g, ' ')).toMatch(/waiting at a request.*Your comments are kept/);
  expect(dashboard.sent).toEqual([]);
});

test('a click puts the cursor on a line', async () => {
  const { draw, handle, press } = await reviewing(await aScratch().open());
  const y = draw()
    .split('\n')
    .findIndex((line) => line.includes('rate = 21'));
  handle({ type: 'mouse', action: 'click', x: 20, y });
  expect(press('Enter')).toMatch(/Comment on src\/tax.js:8.*\n.*\+const rate = 21/);
});
