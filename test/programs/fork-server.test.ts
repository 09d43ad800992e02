/** A frequent command is started by a shell that stays, and must end and print as any other command does. */
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { processState, recordProcess } from '../../src/programs/recorded-process.ts';
import { createRunner } from '../../src/programs/run.ts';
import { aScratch, eventually } from '../support/scratch.ts';

const FREQUENT = { timeoutMs: 60_000, isFrequent: true };

test('its words are only data, and its output and exit code are whole', async () => {
  const scratch = aScratch();
  const run = createRunner(scratch.env);
  const words = [`$(touch ${scratch.path('ran')})`, '/*', '~', ' a  b ', 'it\'s "so"\\', '; exit 9', '日本', '$HOME'];
  for (const given of [words, [...words, 'a\tb'], [...words, 'a\nb'], ['', ...words]]) {
    const { stdout } = await run('printf', ['[%s]', ...given], FREQUENT);
    expect(stdout).toBe(given.map((word) => `[${word}]`).join(''));
  }
  expect(scratch.has('ran')).toBe(false);

  const result = await run('sh', ['-c', 'cat; seq 100000; printf oops >&2; exit 3'], FREQUENT);
  expect({ ...result, stdout: result.stdout.split('\n').length }).toEqual({
    ending: 'exited',
    code: 3,
    stdout: 100_001,
    stderr: 'oops',
  });
});

test('one shell serves command after command, and finds each on the PATH afresh', async () => {
  const scratch = aScratch().write('bin/tool', '#!/bin/sh\necho $PPID\n', 0o755);
  const run = createRunner({ PATH: scratch.path('bin') });
  expect((await run('tool', [], FREQUENT)).stdout).not.toBe(`${process.pid}\n`);
  rmSync(scratch.path('bin/tool'));
  expect(await run('tool', [], FREQUENT)).toMatchObject({ ending: 'missing', code: null });
  scratch.write('bin/tool', '#!/bin/sh\necho "a library is missing" >&2; exit 127\n', 0o755);
  expect(await run('tool', [], FREQUENT)).toMatchObject({ code: 127, stderr: 'a library is missing\n' });

  const shellOf = async (env) =>
    (await createRunner(env)('/bin/sh', ['-c', 'echo $MINE $(ps -o pgid= -p $$)'], FREQUENT)).stdout;
  const first = await shellOf({ ...scratch.env, MINE: 'one' });
  expect(first).toMatch(/^one \d+\n$/);
  expect(await shellOf({ ...scratch.env, MINE: 'two' })).toMatch(/^two /);
  expect(await shellOf({ ...scratch.env, MINE: 'one' })).toBe(first);
});

test('a command that hangs holds up no other, and is ended when its time is up', async () => {
  const scratch = aScratch();
  const run = createRunner(scratch.env);
  const script = `echo late; echo $$ > ${scratch.path('pid')}; exec sleep 600`;
  const hanging = run('sh', ['-c', script], { ...FREQUENT, timeoutMs: 5000 });
  await eventually(() => scratch.read('pid')).toMatch(/\n/);
  const sleeper = recordProcess(Number(scratch.read('pid')));

  expect((await run('echo', ['first'], FREQUENT)).stdout).toBe('first\n');
  expect(await hanging).toMatchObject({ ending: 'timeout', code: null });
  await eventually(() => processState(sleeper)).toBe('ended');
  expect((await run('echo', ['second'], FREQUENT)).stdout).toBe('second\n');
});
