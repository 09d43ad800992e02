// Looks for cost that grows faster than the work. Each kind of thing is made at a usual size and at ten times that, and
// the same commands and keys are tried on both.
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { endedChildrenCpuMs, exactCpuMs } from '../processes.js';
import { ANY_TITLE, idOf, taskAt, writeAgent, writeSwarm } from '../projects.js';
import { figure } from '../report.js';
import { interleaved } from '../sampling.js';
import { SWARMTOP } from '../stage.js';
import { DOWN } from '../terminal.js';

const ESCAPE = '\x1b';
/** In every team here, this task has failed. */
const FAILED = idOf(15);

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Each kind's `write` makes a swarm with `count` of it. `source` is the team to act on, where there are several. */
const KINDS = {
  tasks: { usual: 1000, write: (folder, count) => writeSwarm(folder, count) },
  'failed tasks': {
    usual: 300,
    write: (folder, count) =>
      writeSwarm(
        folder,
        count,
        times(count, (index) => ({ ...taskAt(index), status: 'failed', after: [] })),
      ),
    /** The tenth of them that the batches name. */
    batch: (count) => times(count / 10, (index) => String(index + 1).padStart(5, '0')),
  },
  agents: {
    usual: 50,
    write(folder, count) {
      for (const name of times(count, (index) => `agent-${index}`)) writeAgent(folder, name);
      const tasks = times(2 * count, (index) => ({ ...taskAt(index), owner: `agent-${index % count}` }));
      writeSwarm(folder, tasks.length, tasks);
    },
  },
  projects: {
    usual: 10,
    source: 'mediator-project-0',
    write: (folder, count) => times(count, (index) => writeSwarm(join(folder, `project-${index}`), 100)),
  },
  hosts: {
    usual: 2,
    write(folder, count) {
      for (const name of ['.', ...times(count, (index) => `../host-${index}`)]) writeSwarm(join(folder, name), 100);
    },
    flags: (count) => ['--dir', '.', ...times(count, (index) => ['--host', `host-${index}`]).flat()],
  },
  'journal entries': {
    usual: 200,
    write: (folder) => writeSwarm(folder, 100),
    /** One real change and its undo are copied, all of them recent enough to be checked for being overwritten. */
    async prepare(swarm, count, state) {
      await swarm.time(['task', 'retry', FAILED]);
      await swarm.time(['undo', '--yes']);
      const folder = join(state, 'swarmtop/journal');
      const [change, undo] = readdirSync(folder)
        .filter((name) => name.endsWith('.json'))
        .map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
      const copy = (entry, at, more) => {
        const id = entry.id.replace(/^\d+/, String(at).padStart(14, '0'));
        writeFileSync(join(folder, `${id}.json`), JSON.stringify({ ...entry, id, at, ...more }));
        return id;
      };
      for (let at = change.at - count; at < change.at - 2; at += 2) copy(undo, at + 1, { undoes: copy(change, at) });
    },
  },
};

/** A change is followed by its undo, which puts the files back for the next round. */
function commandsFor(source, batch) {
  const task = `${source}:${FAILED}`;
  const withUndo = (name, args) => [
    [name, args],
    [`undo\` of \`${name}`, ['undo', '--yes']],
  ];
  const reads = ['status', 'status --line', 'status --json', 'task list', 'inbox list --json', 'agent list', 'log'];
  return [
    ...[...reads, 'doctor'].map((line) => [line, line.split(' ')]),
    ...['task show', 'inbox show', 'history'].map((name) => [name, [...name.split(' '), task]]),
    ...withUndo('task retry', ['task', 'retry', task]),
    ...withUndo('task swap', ['task', 'swap', task, '--agent', 'tester']),
    ...withUndo('task add', ['task', 'add', 'One more', '--source', source]),
    ...(batch ? withUndo('task skip REF...', ['task', 'skip', ...batch]) : []),
    ...withUndo('inbox dismiss REF...', ['inbox', 'dismiss', ...(batch ?? [task])]),
  ];
}

/** Each ends where it began. */
const KEYS = {
  'moving in the inbox': ['1', DOWN, 'g'],
  'moving in the tasks': ['2', DOWN, 'G', 'g'],
  'moving in the agents': ['3', DOWN, 'G', 'g'],
  'the board': ['2', 'b', DOWN, 'b'],
  'the filter': ['/', 'c', 'a', 'r', ESCAPE],
  'the palette': ['1', ':', 'r', 'e', ESCAPE],
  'marking all, and the prompt to retry them': ['1', '*', 'r', ESCAPE, ESCAPE],
  'the prompt to swap': ['1', 'w', ESCAPE],
  'reading everything again': ['\x0c'],
};

/** Stands in for ssh: it runs the command on this machine, in the folder that has the host's name. */
const SSH =
  '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done\ncd "../$2" && XDG_STATE_HOME=$PWD/.state exec sh -c "$3"\n';

function writePrograms(folder) {
  mkdirSync(folder, { recursive: true });
  const programs = { ssh: SSH, swarmtop: `#!/bin/sh\nexec '${SWARMTOP.join("' '")}' "$@"\n` };
  for (const [name, text] of Object.entries(programs)) {
    writeFileSync(join(folder, name), text);
    chmodSync(join(folder, name), 0o755);
  }
}

/** Gives a trial whose sample is the processor time of each command and of each run of keys. */
async function trialOf(stage, name, count) {
  const { write, prepare, batch, flags, source = 'mediator' } = KINDS[name];
  const folder = stage.project(`growth-${name}-${count}`, (at) => write(at, count));
  const state = join(folder, '../state');
  const env = [`PATH=${stage.project('programs', writePrograms)}:${stage.env.PATH}`, `XDG_STATE_HOME=${state}`];
  const swarm = stage.program(['env', ...env, ...SWARMTOP, ...(flags?.(count) ?? [])], folder, [], ANY_TITLE);
  await prepare?.(swarm, count, state);
  return async () => {
    const sample = {};
    for (const [label, args] of commandsFor(source, batch?.(count))) {
      const before = endedChildrenCpuMs();
      await swarm.time(args);
      sample[`\`${label}\``] = endedChildrenCpuMs() - before;
    }
    const terminal = await swarm.open();
    sample['opening the dashboard'] = exactCpuMs(terminal.pid);
    for (const [label, keys] of Object.entries(KEYS)) {
      const before = exactCpuMs(terminal.pid);
      for (const key of keys) {
        terminal.press(key);
        await terminal.quiet(150);
      }
      sample[label] = exactCpuMs(terminal.pid) - before;
    }
    await terminal.close();
    return sample;
  };
}

export async function* growth(stage, { repeats }) {
  for (const [name, { usual }] of Object.entries(KINDS)) {
    const trials = [await trialOf(stage, name, usual), await trialOf(stage, name, 10 * usual)];
    const [small, large] = await interleaved(Math.ceil(repeats / 7), trials);
    const [worst] = Object.keys(small).sort((a, b) => large[b] / small[b] - large[a] / small[a]);
    yield {
      measure: `What grows most with ${figure(10 * usual)} ${name}`,
      unit: 'ms',
      ours: large[worst],
      against: `${worst} with ${figure(usual)}`,
      theirs: small[worst],
      reach: 10,
    };
  }
}
