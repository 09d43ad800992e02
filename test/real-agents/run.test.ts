/** A whole job for `swarmtop run`, done by the real programs. */
import { expect, onTestFailed, test } from 'vitest';
import { aRepository } from '../support/git-repository.ts';
import { taskFile, taskPath } from '../support/mediator-files.ts';
import { run, say, slow } from './support/index.ts';
import { withPrograms } from './support/start-commands.ts';

/** Each agent is named after its program. */
const TASKS = {
  '1-schema': { owner: 'claude' },
  '2-flaky': { owner: 'codex', after: '1-schema' },
  '3-left': { owner: 'claude', after: '1-schema' },
  '4-right': { owner: 'gemini', after: '1-schema' },
  '5-killed': { owner: 'claude', after: '2-flaky' },
  '6-hard': { owner: 'codex', after: '3-left' },
  '7-page': { owner: 'codex', after: ['4-right', '5-killed'] },
  '8-docs': { owner: 'claude', after: ['6-hard', '7-page'] },
};

function firstTurn(program, id, told) {
  const isFirstAttempt = !told.includes('What went wrong last time');
  if (id === '2-flaky' && isFirstAttempt) return say('RESULT: failed the test server was down');
  if (id === '6-hard' && program === 'codex') return say('RESULT: failed this is beyond me');
  if (id === '5-killed' && isFirstAttempt) return slow();
  const shared = told.includes('Conflicts to resolve first') ? "sed -i '/^[<=>]/d' both.txt" : `echo ${id} > both.txt`;
  return run(`${/left|right/.test(id) ? `${shared}; ` : ''}echo ${program} > ${id}.txt; echo wrote-$((1))`);
}

test('three programs finish eight tasks through a flaky task, a conflict, a killed worker, a killed runner and a swap', async () => {
  const shop = aRepository({
    ...Object.fromEntries(Object.entries(TASKS).map(([id, task]) => [taskPath(id), taskFile(id, task)])),
    '.gitignore': '.agent-team\n',
    'README.md': '## team-config\n\n```yaml\ngate: test ! -e broken\nretry:\n  max_attempts: 2\n```\n',
  });
  const { models } = await withPrograms(shop, 'claude', 'codex', 'gemini');
  const started = [];
  for (const [program, model] of Object.entries(models)) {
    await shop.json('agent', 'add', program, '--program', program);
    model.follows((told) => {
      const id = /That is your task, (\S+)\./.exec(told)[1];
      if (/wrote-\d/.test(told)) return say(`I finished **${id}**.\n\nRESULT: done`);
      started.push(id);
      return firstTurn(program, id, told);
    });
  }

  const runners = [shop.start(['run', '--yes'])];
  onTestFailed(() => console.log(runners.map(({ seen }) => seen.stdout + seen.stderr).join('\n')));
  const decisions = new Set();
  const once = async (name, act) => decisions.has(name) || (decisions.add(name) && (await act()));
  const seen = new Set();
  const decide = async ({ kind, ref, subject }) => {
    seen.add(kind === 'failed' ? `${kind} ${subject}` : kind);
    if (kind === 'prompt') await shop.run('inbox', 'allow', ref, '--yes');
    if (kind === 'failed') await shop.json('task', 'swap', subject, '--agent', 'gemini');
  };
  const ownerLooks = async () => {
    const { inbox, agents } = await shop.json('status');
    for (const item of inbox) await decide(item);
    const doomed = started.includes('5-killed') && agents.find(({ task, pid }) => task === '5-killed' && pid);
    if (doomed) await once('kill the worker', () => process.kill(doomed.pid, 'SIGKILL'));
    if (started.includes('7-page')) {
      await once('kill the runner', async () => {
        runners[0].child.kill('SIGKILL');
        await runners[0].ended;
        runners.push(shop.start(['run', '--yes']));
        await expect.poll(() => runners[1].seen.stdout, { timeout: 60_000 }).toContain('Going on with the run');
      });
    }
    return inbox.map(({ kind }) => kind);
  };
  await expect.poll(ownerLooks, { timeout: 900_000, interval: 700 }).toEqual(['review']);
  await shop.json('candidate', 'accept', '--yes');

  expect(await runners[1].ended).toMatchObject({ code: 0 });
  expect([...seen].sort()).toEqual(['failed 6-hard', 'prompt', 'review']);
  const authors = Object.keys(TASKS).map((id) => shop.git('show', `main:${id}.txt`).trim());
  expect(authors).toEqual(['claude', 'codex', 'claude', 'gemini', 'claude', 'gemini', 'codex', 'claude']);
  expect(shop.git('show', 'main:both.txt').trim().split('\n').sort()).toEqual(['3-left', '4-right']);
  // Eight tasks, and once more for the flaky one, the conflict and the killed worker, and twice more for the hard one.
  expect(started).toHaveLength(13);
});
