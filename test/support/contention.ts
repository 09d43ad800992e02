/** Many processes change one source at once; afterwards its files must account for every acknowledged change. */
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { expect } from 'vitest';
import { decode } from '../../src/files/encoding.ts';
import { stepsOfEntry } from '../../src/files/journal.ts';
import { readJournal } from '../../src/files/journal-entries.ts';
import { Reader } from '../../src/files/reader.ts';
import { BOARD, boardFiles } from './bbs-files.ts';
import { LOG as CHAT_LOG, chatFiles, journalOf, QUEUE } from './chat-files.ts';
import { inScratch } from './in-scratch.ts';
import { INDEX, LOG, mediatorFiles } from './mediator-files.ts';
import { pondEntries, pondFiles, startPondWriter } from './pond-files.ts';
import { ROOT } from './scratch.ts';

const MEMBERS = ['nova', 'atlas', 'iris'];
const count = (items, matches) => items.filter(matches).length;
const occurrences = (text, piece) => text.split(piece).length - 1;

/** A second claimer, or a lost write, breaks one of these equations. */
function checkTasks({ tasks }, made) {
  const added = made.filter(({ action }) => action === 'add');
  const ours = tasks.filter(({ id }) => !id.startsWith('pond-'));
  expect(ours.map(({ id, title }) => [id, title]).sort()).toEqual(added.map(({ data, tag }) => [data.id, tag]).sort());
  for (const { id, status, agent } of tasks) {
    const own = made.filter(({ targets }) => targets.includes(id));
    const times = (action, by) => count(own, (one) => one.action === action && (!by || one.me === by));
    for (const { me } of own) {
      const holds = times('claim', me) - times('complete', me) - times('fail', me);
      expect(holds, `${me} and ${id}`).toBe(Number(status === 'active' && agent === me));
    }
    expect(1 + times('retry') - times('claim'), id).toBe(Number(status === 'open'));
    expect(times('fail') - times('retry'), id).toBe(Number(status === 'failed' || status === 'skipped'));
    expect(times('complete'), id).toBe(Number(status === 'done'));
  }
}

const SYSTEMS = {
  pond: {
    files: (agents) => pondFiles({ tasks: [], agents: ['main', ...agents] }),
    check: (_, snapshot, made) => checkTasks(snapshot, made),
  },
  mediator: {
    files: (agents) => mediatorFiles({}, { agents: Object.fromEntries(agents.map((name) => [name, {}])) }),
    check(scratch, snapshot, made) {
      checkTasks(snapshot, made);
      expect(occurrences(scratch.read(LOG), '\n')).toBe(made.flatMap(({ targets }) => targets).length + 1);
      const rows = scratch.read(INDEX).split('\n');
      for (const { id, nativeStatus } of snapshot.tasks) {
        expect(rows.filter((row) => row.startsWith(`| ${id} |`))).toEqual([expect.stringContaining(nativeStatus)]);
      }
    },
  },
  bbs: {
    files: () => boardFiles(),
    check(scratch, { messages }, made, versions) {
      const balance =
        count(made, ({ action }) => action === 'post') - count(made, ({ action }) => action === 'handled');
      expect(messages).toHaveLength(balance);
      const boards = versions(BOARD);
      expect(boards).toHaveLength(made.length);
      for (const board of boards) {
        const ids = board.match(/^- id: .*/gm) ?? [];
        expect(ids.length).toBeLessThanOrEqual(7);
        expect(new Set(ids).size).toBe(ids.length);
      }
      const posted = made.filter(({ action }) => action !== 'handled');
      expect(posted.filter(({ tag }) => !boards.some((board) => board.includes(tag)))).toEqual([]);
      expect(boards.at(-1)).toBe(scratch.read(BOARD));
    },
  },
  chat: {
    files: () => chatFiles(),
    check(scratch, _, made, _versions, entries) {
      const log = scratch.read(CHAT_LOG);
      for (const { as, tag, data } of made.filter(({ action }) => action === 'say')) {
        expect(occurrences(data.written === 'chat' ? log : scratch.read(journalOf(as)), tag), tag).toBe(1);
      }
      const isTurn = ({ summary }) => /^(Wrote to the chat as|Passed the turn)/.test(summary);
      const turns = entries.filter(isTurn);
      expect(turns).toHaveLength(count(made, isTurn));
      expect(turns.map(({ actor }) => actor)).toEqual(turns.map((_, at) => MEMBERS[at % 3]));
      const speakers = [...log.matchAll(/^## .* — (NOVA|ATLAS|IRIS)$/gm)].map(([, name]) => name.toLowerCase());
      expect(speakers).toEqual(turns.flatMap(({ action, actor }) => (action === 'say' ? actor : [])));
      expect(JSON.parse(scratch.read(QUEUE)).queue[0]).toBe(MEMBERS[turns.length % 3]);
    },
  },
};

export const FILE_SYSTEMS = Object.keys(SYSTEMS);

function bundleContender(scratch) {
  const outfile = join(scratch.base, 'contender.mjs');
  buildSync({
    entryPoints: [join(ROOT, 'test/support/contender.ts')],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    banner: { js: "import{createRequire}from'node:module';const require=createRequire(import.meta.url);" },
    logLevel: 'error',
  });
  return outfile;
}

/** Each process has a journal of its own. Their names sort by the machine's monotonic clock, read under the lock. */
function journalsOf(states) {
  const entries = states.flatMap((state) => {
    const folder = join(state, 'swarmtop/journal');
    const reader = new Reader(null);
    return reader
      .readAll(() => readJournal(folder, reader))
      .map((entry) => ({ ...entry, steps: stepsOfEntry(folder, entry) }));
  });
  const tick = ({ id }) => Number.parseInt(id.split('-')[1].slice(0, -4), 36);
  return entries.sort((a, b) => tick(a) - tick(b));
}

/** `withoutFlock` of the processes have no `flock` command, as if they were on another machine. */
export const contend = (system, options) => inScratch((scratch) => contendIn(scratch, system, options));

async function contendIn(scratch, system, { processes, each, withoutFlock = 0, pondWrites = 0 }) {
  const agents = Array.from({ length: processes }, (_, number) => `agent${number}`);
  for (const [path, content] of Object.entries(SYSTEMS[system].files(agents))) scratch.write(path, content);
  const program = bundleContender(scratch);
  const states = agents.map((agent) => join(scratch.base, agent));
  const runs = agents.map((agent, number) => {
    const PATH = number < withoutFlock ? scratch.bin : scratch.env.PATH;
    const env = { ...scratch.env, PATH, XDG_STATE_HOME: states[number], SWARMTOP_NO_NOTICES: '1' };
    const args = [program, system, agent, String(each), String(number)];
    const run = promisify(execFile)(process.execPath, args, { cwd: scratch.dir, env, maxBuffer: 2 ** 28 });
    scratch.children.add(run.child);
    return run;
  });
  const pond = pondWrites > 0 ? startPondWriter(scratch, { count: pondWrites }) : null;
  const results = (await Promise.all(runs)).map(({ stdout }) => JSON.parse(stdout));
  if (pond) {
    expect(await pond.ended).toBe(0);
    expect(count(pondEntries(scratch), ({ id }) => id.startsWith('pond-'))).toBe(pondWrites);
  }

  const made = results.flatMap((result) => result.made);
  const entries = journalsOf(states);
  expect(entries).toHaveLength(processes * each);
  const versions = (path) => {
    const steps = entries.flatMap((entry) => entry.steps.filter((step) => step.path === scratch.path(path)));
    for (const [at, step] of steps.slice(1).entries()) expect(step.before.equals(steps[at].after)).toBe(true);
    return steps.map(({ after }) => decode(after).text);
  };
  const { snapshot } = await scratch.open();
  SYSTEMS[system].check(scratch, snapshot, made, versions, entries);
  expect(snapshot.problems).toEqual([]);
  expect(made.flatMap(({ warnings }) => warnings).join()).not.toContain('cut short');
  expect(readdirSync(scratch.dir, { recursive: true }).join()).not.toContain('.swarmtop-');
  return { made: made.length, refused: results.reduce((sum, { refused }) => sum + refused, 0) };
}
