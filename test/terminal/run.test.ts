/** `swarmtop run`, with real git and tmux and stand-in workers. */
import { renameSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { startWithFault } from '../support/faults.ts';
import { asRepository } from '../support/git-repository.ts';
import { LOG, mediatorFiles, taskPath } from '../support/mediator-files.ts';
import { aScratch, eventually, ROOT } from '../support/scratch.ts';
import { aMachine } from '../support/sshd.ts';
import { asTeam, aTeam, DONE, HOLD } from '../support/team-run.ts';

const RESULT = 'The result waits for your verdict';
const FAILS = 'echo "RESULT: failed the key was refused"';
const TWO_ATTEMPTS = { 'README.md': '## team-config\n\n```yaml\nretry:\n  max_attempts: 2\n```\n' };

test('a task starts from the work before it, and accepting merges exactly the result', async () => {
  const team = aTeam({
    '01-api': { does: `${HOLD} ${DONE}`, body: 'Use $(touch pwned); #{pane_id}' },
    '02-docs': { owner: 'writer' },
    '03-page': { owner: 'frontend', after: ['01-api', '04-old'], does: `cat 01-api.txt > seen.txt; ${DONE}` },
    '04-old': { status: 'skipped' },
  });
  team.write('notes.md', 'mine, and not committed');
  const start = team.git('rev-parse', 'main');
  const runner = team.startRun('--parallel', '2', '--gate', 'ls *.txt');

  const first = await team.worker('01-api');
  expect(first.cwd).toBe(`${team.dir}-agent-01-api`);
  expect(first.prompt).toMatch(
    /^Task 01-api\n.*You are backend.*Server code.*\$\(touch pwned\); #\{pane_id\}.*ls \*\.txt/s,
  );
  await runner.says('02-docs is done and merged');
  const { sources, agents, inbox } = await team.snapshot();
  expect(sources[0].badges[0].text).toBe('run 2/4');
  expect(agents.filter(({ pane }) => pane)).toMatchObject([
    { role: 'backend', task: '01-api', nativeState: 'working' },
  ]);
  expect(inbox).toEqual([]);
  expect((await team.json('diff', '02-docs')).text.match(/^\+\+\+ .*/gm)).toEqual(['+++ b/02-docs.txt']);
  expect(await team.run('run', '--yes')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('is being run already'),
  });
  const claim = await team.run('task', 'complete', '01-api', '--as', 'backend');
  expect(claim).toMatchObject({ code: 3, stderr: expect.stringContaining('RESULT: done') });

  team.release('01-api');
  await runner.says(`${RESULT}: 3 tasks done, 1 skipped, and the gate passed`);
  expect(team.starts('03-page')[0].prompt).toMatch(/I wrote 01-api.txt.*04-old.*It was skipped/s);
  expect((await team.json('diff', '03-page')).text.match(/^\+\+\+ .*/gm)).toEqual([
    '+++ b/03-page.txt',
    '+++ b/seen.txt',
  ]);
  expect(parse(team.read(taskPath('01-api')).split('---')[1])).toMatchObject({
    status: 'done',
    outputs: ['01-api.txt'],
    quality_gate: { status: 'passed' },
  });
  const result = parse(team.read('.agent-team/candidate.md'));
  expect(result).toMatchObject({ quality: 'passed', skipped: ['04-old: Task 04-old'] });
  await team.inboxHolds({ kind: 'review' });
  expect((await team.json('diff', 'candidate.md')).text.match(/^\+\+\+ /gm)).toHaveLength(4);
  expect(team.git('rev-parse', 'main')).toBe(start);

  team.write('seen.txt', 'in the way');
  expect(await team.run('candidate', 'accept', '--yes')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('uncommitted changes to seen.txt'),
  });
  rmSync(team.path('seen.txt'));
  await team.json('candidate', 'accept', '--yes');
  expect(await runner.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('You accepted the result') });
  expect(team.git('rev-parse', 'main').trim()).toBe(result.commit);
  expect([team.read('seen.txt'), team.read('notes.md')]).toEqual(['01-api\n', 'mine, and not committed']);
  expect([team.git('branch'), team.git('worktree', 'list').split('\n').length]).toEqual(['* main\n', 2]);
  expect(await team.snapshot()).toMatchObject({ inbox: [], problems: [] });
  expect(team.tmux.run('list-panes', '-a', '-F', '#{@swarmtop-agent}')).toBe('');
});

test('a failure, a red gate, a conflict, a crash and a time-out each count, and the next attempt is told why', async () => {
  const once = (script) => `if [ $START = 1 ]; then ${script}; exit; fi;`;
  const team = aTeam({
    fails: { does: `${once(`echo half > half.txt; ${FAILS}`)} ${DONE}` },
    red: { does: `${once(`touch broken; ${DONE}`)} rm broken; ${DONE}` },
    left: { does: `${HOLD} echo left > both.txt; ${DONE}` },
    right: { does: `${once(`echo right > both.txt; ${HOLD} ${DONE}`)} sed -i '/^[<=>]/d' both.txt; ${DONE}` },
    crashes: { does: `${once('sleep 1; kill -9 $AGENT_PID')} ${DONE}` },
  });
  const runner = team.startRun('--parallel', '5', '--gate', 'if [ -e broken ]; then echo "1 test failed"; exit 7; fi');
  await team.worker('right');
  team.release('left');
  await runner.says('left is done');
  team.release('right');
  await runner.says(RESULT);

  const told = (id) => team.starts(id).map(({ prompt }) => prompt.split('# What went wrong last time')[1]);
  expect(told('fails')).toEqual([undefined, expect.stringContaining('the key was refused')]);
  expect(told('red')).toEqual([undefined, expect.stringMatching(/exit code 7.*1 test failed/s)]);
  expect(told('right')).toEqual([undefined, expect.stringMatching(/conflict .* in both.txt.*- both.txt/s)]);
  expect(told('crashes')).toEqual([undefined, expect.stringContaining('ended without a result')]);
  const { tasks, inbox } = await team.snapshot();
  expect(Object.fromEntries(tasks.map(({ id, attempts }) => [id, attempts]))).toEqual({
    fails: 1,
    red: 1,
    left: 0,
    right: 1,
    crashes: 1,
  });
  expect(inbox).toMatchObject([{ kind: 'review' }]);

  const { branch } = await team.json('candidate', 'reject', '--yes');
  expect(await runner.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('You rejected the result') });
  expect(team.git('show', `${branch}:both.txt`)).toBe('right\nleft\n');
  expect([team.filesOn(branch), team.filesOn('main')]).toEqual([expect.arrayContaining(['half.txt']), []]);
});

test('a worker that never reports and a gate that hangs use their attempts up, and a question uses none', async () => {
  const tasks = {
    silent: { does: HOLD },
    hangs: { does: `touch hang; ${DONE}` },
    asks: { does: 'echo "Which port?"' },
  };
  const team = aTeam(tasks, { files: { 'README.md': TWO_ATTEMPTS['README.md'].replace('2', '1') } });
  team.startRun('--timeout', '0.1', '--gate', 'while [ -e hang ]; do sleep 1; done');

  await eventually(async () =>
    Object.fromEntries((await team.snapshot()).inbox.map(({ title, why }) => [title, why])),
  ).toEqual({
    'Task silent': expect.stringContaining('Ran out of time'),
    'Task hangs': expect.stringMatching(/Gave up after 1 attempt: The gate .* timed out/),
    'asks: Which port?': expect.stringContaining('not counted as an attempt'),
  });
  await team.hasEnded(team.starts('silent')[0]);
  expect(await team.task('asks')).toMatchObject({ status: 'active', attempts: 0 });
});

test('the owner is asked once the attempts are used up, and swap, retry and complete go on from there', async () => {
  const team = aTeam({ api: { does: `echo $START >> tries.txt; ${FAILS}` } }, { files: TWO_ATTEMPTS });
  const runner = team.startRun('--max-starts', '9');
  await team.inboxHolds({ kind: 'failed', why: 'Gave up after 2 attempts: the key was refused' });
  expect(team.starts()).toHaveLength(2);
  expect((await team.json('diff', 'api')).text).toContain('+1\n+2\n');
  expect((await team.json('history', 'api')).text.match(/the key was refused/g).length).toBeGreaterThanOrEqual(2);

  await team.json('task', 'swap', 'api', '--agent', 'fullstack');
  await team.inboxHolds({ why: expect.stringContaining('Gave up after 3 attempts') });
  expect(team.starts()[2]).toMatchObject({
    cwd: team.starts()[0].cwd,
    prompt: expect.stringContaining('You are fullstack'),
  });

  await team.json('task', 'retry', 'api', '--note', 'Use the key in .env.test');
  expect((await team.worker('api', 4)).prompt).toMatch(/Use the key in .env.test.*the key was refused/s);
  await team.worker('api', 5);
  await team.inboxHolds({ why: expect.stringContaining('Gave up after 2 attempts') });

  await team.json('task', 'complete', 'api');
  await runner.says(RESULT);
  await team.json('candidate', 'accept', '--yes');
  expect(team.read('tries.txt')).toBe('1\n2\n3\n4\n5\n');
});

test('swap, skip, complete, takeover and stop act on the agents that are running', async () => {
  const working = { does: `echo $START >> "$TASK.txt"; ${HOLD} echo "RESULT: done"` };
  const ids = ['swapped', 'skipped', 'completed', 'taken', 'stopped'];
  const team = aTeam({ ...Object.fromEntries(ids.map((id) => [id, working])), next: { after: 'skipped' } });
  const runner = team.startRun('--parallel', '6');
  const [swapped, skipped, completed, taken] = await Promise.all(ids.map((id) => team.worker(id)));
  await eventually(() => ids.every((id) => team.has(`${team.dir}-agent-${id}/${id}.txt`))).toBe(true);

  await team.json('task', 'swap', 'swapped', '--agent', 'fullstack');
  await team.hasEnded(swapped);
  expect(await team.worker('swapped', 2)).toMatchObject({ cwd: swapped.cwd });
  await team.json('task', 'skip', 'skipped');
  await team.hasEnded(skipped);
  await runner.says('next is done');
  await team.json('task', 'complete', 'completed');
  await team.hasEnded(completed);

  await team.json('agent', 'stop', (await team.snapshot()).agents.find(({ task }) => task === 'stopped').ref, '--yes');
  await team.inboxHolds({ subject: 'stopped', why: 'Failed: You stopped its agent.' });
  await team.json('task', 'skip', 'stopped');

  await team.json('takeover', 'taken');
  await team.hasEnded(taken);
  team.write(`${taken.cwd}/taken.txt`, 'by the owner');
  await team.json('task', 'complete', 'taken');
  team.release('swapped');
  await runner.says(RESULT);

  const { warnings } = await team.json('candidate', 'accept', '--yes');
  expect(team.filesOn('main')).toEqual(['completed.txt', 'next.txt', 'swapped.txt', 'taken.txt']);
  expect([team.read('swapped.txt'), team.read('taken.txt')]).toEqual(['1\n2\n', 'by the owner']);
  expect([team.read(`${skipped.cwd}/skipped.txt`), warnings]).toEqual(['1\n', [expect.stringContaining(skipped.cwd)]]);
  expect(team.starts()).toHaveLength(7);
});

test('a task that is skipped while its gate runs is not merged', async () => {
  const team = aTeam({ api: {} });
  const runner = team.startRun('--gate', 'if [ -e api.txt ]; then echo $$ > ~/gate; exec sleep 600; fi');
  await eventually(() => team.has(`${team.home}/gate`) && team.read(`${team.home}/gate`)).toMatch(/\n/);
  await team.json('task', 'skip', 'api');
  await team.hasEnded({ pid: Number(team.read(`${team.home}/gate`)) });
  await runner.says(`${RESULT}: 0 tasks done, 1 skipped`);
  await team.json('candidate', 'accept', '--yes');
  expect(team.filesOn('main')).toEqual([]);
});

test('in commander mode only a claim starts a task, and an abort lets running work end', async () => {
  const team = aTeam({ a: { does: `${HOLD} ${DONE}` }, b: {}, c: { after: 'a' } }, { mode: 'commander' });
  const runner = team.startRun();
  await team.inboxHolds(
    { kind: 'ready', subject: 'a', options: ['claim', 'skip', 'observer'] },
    { kind: 'ready', subject: 'b' },
  );
  const byAssistant = await team.start(['task', 'claim', 'a', '--as', 'user'], { env: { CLAUDECODE: '1' } }).ended;
  expect(byAssistant).toMatchObject({ code: 3, stderr: expect.stringContaining('a claim starts an agent') });
  await team.json('task', 'claim', 'a');
  const { cwd } = await team.worker('a');
  expect(team.starts()).toHaveLength(1);
  await team.json('mode', 'observer');
  await runner.says('b is done');

  const { report } = await team.json('abort', '--yes');
  team.release('a');
  expect(await runner.ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/a is done.*The run was aborted/s),
  });
  expect([team.starts().length, team.has(`${cwd}/a.txt`), team.read(report)]).toEqual([
    2,
    true,
    expect.stringContaining(cwd),
  ]);
  expect((await team.snapshot()).inbox).toEqual([]);
});

test('the run stops at its limit of starts and at Ctrl-c, says so in the inbox, and goes on where it was', async () => {
  const team = aTeam({ a: {}, b: { does: `${HOLD} ${DONE}` } });
  const limited = await team.startRun('--max-starts', '1').ended;
  expect(limited).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('has started the 1 agent that you allowed'),
  });
  expect(team.starts()).toHaveLength(1);
  await team.inboxHolds({ kind: 'paused', title: 'The run has stopped, with 1 task to go' });

  const second = team.startRun();
  await team.worker('b');
  second.child.kill('SIGINT');
  expect(await second.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('left 1 agent running') });
  team.release('b');
  await team.startRun().says(`${RESULT}: 2 tasks done`);
  expect(team.starts()).toHaveLength(2);

  await team.json('task', 'add', 'One more');
  await eventually(() => team.read(LOG).match(/ result commit=/g)).toHaveLength(2);
  await team.json('candidate', 'accept', '--yes');
  expect(team.filesOn('main')).toEqual(['01-one-more.txt', 'a.txt', 'b.txt']);
});

test('a hook that refuses the commit message costs no attempt, since no agent could mend that', async () => {
  const team = aTeam({ a: {} });
  team.write('.git/hooks/commit-msg', '#!/bin/sh\necho "start with feat:" >&2; exit 1\n', 0o755);
  team.startRun();
  await team.inboxHolds({ kind: 'failed', why: expect.stringContaining('start with feat:') });
  expect([(await team.task('a')).attempts, team.starts().length]).toEqual([0, 1]);
});

test('files that git ignores stay until the owner accepts a result that names them, and its hook allows it', async () => {
  const writes = (name) => ({ does: `mkdir -p $(dirname ${name}); echo figures > ${name}; ${DONE}` });
  const files = { '.gitignore': '.agent-team\n*.pdf\nout\n' };
  const team = aTeam({ a: { ...writes('report.pdf'), after: 'b' }, b: writes('out/draft.pdf'), c: {} }, { files });
  await team
    .startRun()
    .says(/The result waits.*deletes what git ignores.*shop-agent-a: report\.pdf; .*b: out\/ \(1 file\)/);
  const [report, late] = [`${team.dir}-agent-a/report.pdf`, `${team.dir}-agent-b/out/late.pdf`];
  expect([team.read(report), team.has(`${team.dir}-agent-c`)]).toEqual(['figures\n', false]);
  expect((await team.run('candidate', 'accept')).stderr).toMatch(
    /with what git ignores there: .*-agent-a: report\.pdf; /,
  );

  team.write('mine.md', 'mine').commitAll();
  team.write('.git/hooks/pre-merge-commit', '#!/bin/sh\necho "main is frozen"; exit 1\n', 0o755);
  expect((await team.run('candidate', 'accept', '--yes')).stderr).toContain('main is frozen. Nothing was merged.');
  rmSync(team.path('.git/hooks/pre-merge-commit'));
  team.write(late, 'written after the result');
  rmSync(`${team.dir}-agent-b/out/draft.pdf`);
  const { summary, warnings } = await team.json('candidate', 'accept', '--yes');

  expect([summary, ...warnings].join()).toMatch(/Deleted .*-agent-a: report\.pdf\..*These stay.*-agent-b/);
  expect([team.has(report), team.has(late), team.filesOn('main')]).toEqual([false, true, ['a.txt', 'b.txt', 'c.txt']]);
});

test('a gate that lacks its tools points to start.prepare, which then runs in the worktree that is there', async () => {
  const team = aTeam({ a: {} }, { files: { ...TWO_ATTEMPTS, '.gitignore': '.agent-team\ntool\n' } });
  const first = team.startRun('--gate', './tool');
  await team.inboxHolds({ kind: 'failed' });
  expect(team.starts()[1].prompt).toMatch(/exit code 127.*start\.prepare/s);
  first.child.kill('SIGINT');
  await first.ended;

  await team.config({ start: { prepare: 'ln -s /bin/true tool' } }).json('task', 'retry', 'a');
  await team.startRun().says(`${RESULT}: 1 task done, 0 skipped, and the gate passed`);
});

test('a program that cannot start is an item at once, and no attempt', async () => {
  const team = aTeam({ a: {} }).config({ start: { prepare: 'echo "no network" >&2; exit 1' } });
  team.startRun();
  await team.inboxHolds({
    kind: 'failed',
    why: expect.stringMatching(/could not be started: .*start.prepare.*no network/),
  });
  expect([(await team.task('a')).attempts, team.starts()]).toEqual([0, []]);
});

test('an abort starts no agent whose worktree is still being prepared', async () => {
  const team = aTeam({ a: {} }).config({ start: { prepare: 'touch ~/preparing; exec sleep 600' } });
  const runner = team.startRun();
  await eventually(() => team.has(`${team.home}/preparing`)).toBe(true);
  await team.json('abort', '--yes');
  await runner.says('The run was aborted');
  expect([team.starts(), (await team.snapshot()).inbox]).toEqual([[], []]);
});

test('work that was rejected, or merged before a skip, is named wherever it would go on unseen', async () => {
  const team = aTeam(
    { a: {}, b: {}, c: {} },
    { files: { 'README.md': '## team-config\n\n```yaml\ngate: exit 1\n```\n' } },
  );
  const first = team.startRun('--gate', 'none');
  await first.says(RESULT);
  expect(await team.run('task', 'add', 'More', '--as', 'backend')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('only the owner adds or edits'),
  });
  first.child.kill('SIGINT');
  await first.ended;
  expect((await team.run('run')).stderr).toContain('Gate: none');
  const { branch } = await team.json('candidate', 'reject', '--yes');
  for (const id of ['a', 'b', 'c']) await team.act('reopen', id);

  expect(await team.run('task', 'skip', 'a')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('What was merged before it was reopened stays in the result'),
  });
  await team.json('task', 'skip', 'a', '--yes');
  expect((await team.run('run')).stderr).toContain(`the work that you rejected, unless you first delete ${branch}`);

  await team.json('mode', 'commander');
  const second = team.startRun('--gate', 'none');
  await second.says('Going on');
  await team.json('takeover', 'b');
  await second.says('b is yours');
  team.write(`${team.dir}-agent-b/b.txt`, 'by the owner');
  await team.json('task', 'complete', 'b');
  await team.json('task', 'fail', 'c', '--reason', 'It was right before');
  await team.json('task', 'complete', 'c');
  await second.says(RESULT);
  expect(parse(team.read('.agent-team/candidate.md')).skipped).toEqual([expect.stringContaining('is in the result')]);
  expect((await team.run('candidate', 'accept')).stderr).toContain('with the work of the result that you rejected');
  await team.json('candidate', 'accept', '--yes');
  expect([team.read('b.txt'), team.starts().length]).toEqual(['by the owner', 3]);
});

test('it gets over a deleted worktree, a commit hook, a dead tmux, and a branch that has moved on', async () => {
  const once = (script) => `if [ $START = 1 ]; then ${script}; fi;`;
  const team = aTeam({
    deleted: { does: `${once('rm -r "$PWD"')} ${DONE}` },
    hooked: { does: `rm -f lint; ${once('touch lint')} ${DONE}` },
    last: { after: ['deleted', 'hooked'], does: `${once(`${HOLD} exit`)} ${DONE}` },
  });
  team.write('.git/hooks/pre-commit', '#!/bin/sh\n[ ! -e lint ] || { echo "lint found" >&2; exit 1; }\n', 0o755);
  const runner = team.startRun();
  await team.worker('last');
  await eventually(() => team.read('.agent-team/run.json')).toContain('"working"');
  team.tmux.kill();
  await runner.says(RESULT);
  expect(team.starts('hooked')[1].prompt).toContain('lint found');
  expect((await team.snapshot()).tasks.map(({ attempts }) => attempts)).toEqual([1, 1, 1]);

  team.write('last.txt', 'mine').commitAll();
  expect(await team.run('candidate', 'accept', '--yes')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('conflicts with main in last.txt'),
  });
  team.git('mv', 'last.txt', 'mine.txt');
  team.commitAll();
  await team.json('candidate', 'accept', '--yes');
  expect(team.filesOn('main')).toEqual(['deleted.txt', 'hooked.txt', 'last.txt', 'mine.txt']);
});

test('a conflict is brought into a worktree in which the gate has left a file', async () => {
  const team = aTeam({
    left: { does: `${HOLD} echo left > both.txt; ${DONE}` },
    right: { does: `if [ $START = 1 ]; then echo right > both.txt; fi; ${HOLD} sed -i '/^[<=>]/d' both.txt; ${DONE}` },
  });
  const runner = team.startRun('--gate', 'touch "log-$$"');
  await team.worker('right');
  team.release('left');
  await runner.says('left is done');
  team.release('right');
  expect((await team.worker('right', 2)).prompt).toMatch(/Conflicts to resolve first.*- both.txt/s);
});

test('a team in a new subfolder runs tasks that have odd ids and no agent', async () => {
  const ids = ['支付 API', 'v1..2.lock'];
  const team = aTeam(
    Object.fromEntries(ids.map((id) => [id, { owner: '', does: `touch "../../top-$TASK.txt"; ${DONE}` }])),
  );
  team.write('apps/shop/notes.md', 'not committed');
  renameSync(team.path('.agent-team'), team.path('apps/shop/.agent-team'));
  const inTeam = ['--dir', team.path('apps/shop')];
  await team.startRun(...inTeam, '--gate', 'ls *.txt').says(`${RESULT}: 2 tasks done, 0 skipped, and the gate passed`);
  await team.json('candidate', 'accept', '--yes', ...inTeam);
  expect(ids.flatMap((id) => [`apps/shop/${id}.txt`, `top-${id}.txt`]).filter((path) => !team.has(path))).toEqual([]);
  expect(team.read('apps/shop/.agent-team/tasks/v1..2.lock.md')).toContain('top-v1..2.lock.txt');
});

test('a team whose files are committed is listed once while it runs, and its result leaves them alone', async () => {
  const team = aTeam({ a: { does: `${HOLD} ${DONE}` }, b: { after: 'a' } }, { files: { '.gitignore': '' } });
  const runner = team.startRun();
  await team.worker('a');
  expect((await team.json('status')).tasks.map(({ id }) => id)).toEqual(['a', 'b']);
  team.commitAll();
  team.release('a');
  await runner.says(RESULT);
  await team.json('candidate', 'accept', '--yes');
  expect(team.filesOn('main')).toEqual(['a.txt', 'b.txt']);
  expect(await team.snapshot()).toMatchObject({ tasks: [{ status: 'done' }, { status: 'done' }], inbox: [] });
});

test('by keys at 80x24, a run starts, shows a whole question, pauses at quitting, goes on and is accepted', async () => {
  const team = aTeam({ a: { does: 'touch a.txt; echo "Port 80 is taken."; echo; echo "Which port?"' } });
  const start = async () => {
    const pane = team.tmux.open('swarmtop; cat');
    await pane.shows('Task a');
    pane.press('>');
    await pane.shows('costs money');
    pane.press('Enter');
    await pane.shows('y yes');
    pane.press('y');
    await pane.shows(/run 0\/1(?! paused).*Which port/s);
    return pane;
  };
  const first = await start();
  first.press('Enter');
  await first.shows('Port 80 is taken');
  first.press('q');
  await first.shows('left 1 agent running');
  const { ref } = (await team.snapshot()).agents.find(({ pane }) => pane);
  expect((await team.run('agent', 'land', ref, '--yes')).stderr).toContain('Complete its task instead');

  const second = await start();
  await team.json('task', 'complete', 'a');
  await second.shows('M accept result');
  // A key is refused for a moment after the row under the cursor has changed, so it is repeated.
  await eventually(async () => {
    if (!second.screen().includes('y yes')) second.press('M');
    await sleep(1000);
    return second.screen();
  }).toContain('y yes');
  second.press('y');
  await second.shows('Merged the result into main');
  expect([team.filesOn('main'), team.starts().length]).toEqual([['a.txt'], 1]);
});

test('a usage limit is an item, and neither an attempt nor a time-out', async () => {
  const screen = `${ROOT}/test/fixtures/screens/claude-no-credit.ansi`;
  const team = aTeam({ limited: { does: `cat '${screen}' > $(tty < /proc/$AGENT_PID/fd/0)` }, silent: { does: HOLD } });
  await team.startRun('--timeout', '0.05').says('silent failed on attempt 2');
  await eventually(async () => (await team.snapshot()).inbox).toContainEqual(
    expect.objectContaining({ kind: 'limited', stops: ['limited'] }),
  );
  expect([(await team.task('limited')).attempts, team.starts('limited').length]).toEqual([0, 1]);
});

test('on another machine, a run prints its events here, pauses at Ctrl-c and is accepted', async () => {
  const local = aScratch();
  const { scratch, host } = await aMachine(local, 'box', {
    ...mediatorFiles({ a: {} }),
    '.gitignore': '.agent-team\n',
  });
  const team = asTeam(asRepository(scratch), { a: { does: `${HOLD} ${DONE}` } });
  const first = local.start(['run', '--yes', '--host', host]);
  await team.worker('a');
  await eventually(() => first.seen.stdout).toContain('a goes to backend');
  first.child.kill('SIGINT');
  await first.ended;
  await team.inboxHolds({ kind: 'paused' });

  team.release('a');
  const second = local.start(['run', '--yes', '--host', host]);
  await eventually(() => second.seen.stdout + second.seen.stderr).toContain(RESULT);
  await local.json('candidate', 'accept', '--yes', '--host', host);
  expect([(await second.ended).code, team.filesOn('main'), team.starts().length]).toEqual([0, ['a.txt'], 1]);
});

test('killed at any point and started again, it starts no task twice and loses no work', async () => {
  const ids = Array.from({ length: 12 }, (_, at) => `t${at + 10}`);
  const team = aTeam(Object.fromEntries(ids.map((id, at) => [id, { after: ids[at - 3] ?? [] }])));
  let kills = 0;
  for (const delay of fc.sample(fc.noBias(fc.integer({ min: 0, max: 450 })), { seed: 20261231, numRuns: 25 })) {
    const runner = team.startRun('--gate', 'true');
    await runner.says(/the run on/);
    await sleep(delay);
    runner.child.kill('SIGKILL');
    await runner.ended;
    kills += Number(!team.has('.agent-team/candidate.md'));
  }
  team.startRun();
  await team.inboxHolds({ kind: 'review' });
  await team.json('candidate', 'accept', '--yes');

  expect(kills).toBeGreaterThan(2);
  expect(
    team
      .starts()
      .map(({ task }) => task)
      .sort(),
  ).toEqual(ids);
  expect(team.filesOn('main')).toEqual(ids.map((id) => `${id}.txt`));
  expect((await team.snapshot()).tasks.filter(({ attempts }) => attempts > 0)).toEqual([]);
});

test('killed between marking a task as started and recording that, it takes that for no other scheduler', async () => {
  const team = aTeam({ a: {} });
  const fault = { how: 'kill', call: 'renameSync', path: 'index\\.md$' };
  expect(await startWithFault(team, ['run', '--yes'], fault).ended).toMatchObject({ signal: 'SIGKILL' });
  expect(team.read(taskPath('a'))).toContain('in_progress');
  // A key and a dry run write nothing first, so they see the half-made change.
  await eventually(async () => (await team.run('run', '--dry-run')).stderr).toContain('was cut short');

  const second = team.startRun();
  await second.says(/cut short|scheduler/);
  expect(second.seen.stdout).toContain('First finished a change that was cut short: a goes to backend');
  await second.says(`${RESULT}: 1 task done`);
  expect(team.starts()).toHaveLength(1);
});

test('an agent writes the tasks for a goal, and none starts', async () => {
  const team = aTeam({});
  const plan = [
    { title: 'Build the API', body: 'Cards only.', agent: 'backend', after: [] },
    { title: 'Build the page', body: '', agent: 'frontend', after: [1] },
  ];
  team.script(
    'plan',
    `cat <<'END'\nTwo tasks:\n\`\`\`json\n${JSON.stringify(plan, null, 2)}\n\`\`\`\nRESULT: done\nEND`,
  );
  const { stdout } = await team.run('plan', 'Customers can pay', '--yes');
  expect(stdout).toMatch(/01-build-the-api.*Cards only.*After 01-build-the-api.*2 tasks added, and none started/s);
  expect(team.starts()).toMatchObject([
    { task: 'plan', prompt: expect.stringMatching(/Customers can pay.*backend: Server code/s) },
  ]);
  await team.hasEnded(team.starts()[0]);
  await team.json('undo', '--yes');
  expect((await team.snapshot()).tasks).toEqual([]);

  team.script('plan', `echo '[{"title": "A", "agent": "nobody"}]'; echo "RESULT: done"`);
  expect(await team.run('plan', 'Again', '--yes')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('There is no agent "nobody"'),
  });
  expect((await team.snapshot()).tasks).toEqual([]);
});
