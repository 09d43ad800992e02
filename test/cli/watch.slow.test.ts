import { expect, test } from 'vitest';
import { aWholeSwarm } from '../support/every-system.ts';
import { shopFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';

const jsonLines = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

async function watching(scratch, ...flags) {
  const { child, seen, ended } = scratch.start(['watch', '--json', ...flags]);
  const latest = () => jsonLines(seen.stdout).at(-1);
  await eventually(latest).toBeDefined();
  return { latest, seen, stop: () => child.kill() && ended };
}

test('watch prints a snapshot a line, picks up a source that appears, and ends cleanly', async () => {
  const scratch = aScratch();
  const { latest, seen, stop } = await watching(scratch);
  expect(latest()).toMatchObject({ version: 1, sources: [] });

  for (const [path, text] of Object.entries(shopFiles())) scratch.write(path, text);
  await eventually(() => latest().tasks).toHaveLength(6);
  await scratch.act('skip', '02');
  await eventually(() => latest().inbox).toMatchObject([{ kind: 'tell' }]);

  expect(await stop()).toMatchObject({ code: 0, stderr: '' });
  expect(seen.stdout).not.toMatch(/^(.+\n)\1/m);
});

test('watch keeps to --source', async () => {
  const { latest } = await watching(aWholeSwarm(), '--source', 'bbs');

  expect(latest()).toMatchObject({ sources: [{ id: 'bbs' }], tasks: [], inbox: [{ kind: 'question' }] });
});

test("the user's command gets each item once, as data, across watchers and restarts", async () => {
  const scratch = aScratch(shopFiles()).config({ alerts: { command: 'cat >> ~/alerts' } });
  const heard = () => jsonLines(scratch.has('../home/alerts') ? scratch.read('../home/alerts') : '');
  const fail = (id, title = id) => scratch.write(taskPath(id), taskFile(id, { status: 'failed', title }));
  const watchers = await Promise.all([watching(scratch), watching(scratch)]);

  fail('07-odd', '$(touch ran)');
  await eventually(heard).toHaveLength(2);
  await Promise.all(watchers.map(({ stop }) => stop()));
  await watching(scratch);
  fail('08-last');

  await eventually(() => heard().at(-1).subject).toBe('08-last');
  expect(heard().sort((a, b) => a.subject.localeCompare(b.subject))).toMatchObject([
    { ref: 'mediator:02-payment-api', blocks: ['04-checkout-page', '05-e2e-tests'] },
    { title: '$(touch ran)' },
    { subject: '08-last' },
  ]);
  expect(scratch.has('ran')).toBe(false);
});

test('a command that fails is a problem at its line of the config', async () => {
  const scratch = aScratch(shopFiles()).config({ alerts: { command: 'echo no pager >&2; exit 7' } });
  const { latest } = await watching(scratch);

  await eventually(() => latest().problems).toMatchObject([
    { line: 3, severity: 'warning', message: 'alerts.command: it exited with 7 on mediator:02-payment-api: no pager' },
  ]);
});
