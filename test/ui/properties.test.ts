import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { actionNamed } from '../../src/swarm/actions.ts';
import { mediatorFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { seeded } from '../support/property.ts';
import { Scratch } from '../support/scratch.ts';
import { inProcess } from './in-process.tsx';

const IDS = ['one', 'two', 'three'];
const STARTERS = [...'rxwdfctAuasD'];
const NOTES = ['rfix the unit tests\r', 'xyz\ry', 'Already done\r', 'undo it\r'];

const keys = (bytes) => ({ is: 'keys', bytes });
const DRAW = { is: 'draw' };
const FINISH = { is: 'finish' };
const PAUSE = { is: 'pause', ms: 3000 };

const fileChange = fc.record({
  is: fc.constant('file'),
  id: fc.constantFrom(...IDS),
  status: fc.constantFrom('failed', 'pending', 'in_progress', 'done'),
});
const anyStep = fc.oneof(
  fc.constantFrom(...STARTERS, ...'\r\ryn jk12:/\x1b').map(keys),
  fc.constantFrom(...NOTES, 'x\r', 'Ay', 'u\r').map(keys),
  fc.constantFrom(...STARTERS, 'y', '\r').map((key) => ({ is: 'alt', bytes: `\x1b${key}` })),
  fc.constantFrom(...NOTES, '\r', 'y').map((text) => ({ is: 'paste', bytes: `\x1b[200~${text}\x1b[201~` })),
  fc.constantFrom(DRAW, FINISH, PAUSE, { is: 'pause', ms: 100 }),
  fileChange,
);

/** A decision made with care, with anything at all happening in the middle of it. */
const decision = fc
  .tuple(fc.constantFrom(...STARTERS), fc.array(anyStep, { maxLength: 2 }))
  .map(([key, between]) => [keys('\x1b'), PAUSE, keys(key), DRAW, ...between, keys(key === 'A' ? 'y' : '\r')]);

/** A note that is typed at a person's speed, while the action before it ends somewhere in its middle. */
const typedAhead = fc
  .tuple(fc.constantFrom(...NOTES.filter((note) => note.endsWith('\r'))), fc.nat(8))
  .map(([note, at]) => [{ is: 'note', chars: [...note], finishAt: at }]);

const script = fc
  .array(fc.oneof(decision, typedAhead, fc.array(anyStep, { maxLength: 5 })), { minLength: 6, maxLength: 14 })
  .map((parts) => parts.flat());

/** Plays steps against a real agent team. Every write is held until a `finish` step, so every action is slow. */
class Player {
  screen = '';
  /** The event that is being handled now, and the screen that it was pressed at. */
  cause = null;
  held = [];
  started = 0;
  faults = [];

  constructor(scratch, swarm, seen) {
    Object.assign(this, { scratch, seen, files: scratch.tree() });
    const wrapBackend = (backend) => ({
      perform: (request, channel) => this.hold(request, () => backend.perform(request, channel)),
      performBatch: (requests, channel) => this.hold(requests[0], () => backend.performBatch(requests, channel)),
      undo: (entry, channel) => this.hold({ action: 'undo' }, () => backend.undo(entry, channel)),
    });
    this.dashboard = inProcess(swarm, { wrapBackend });
    this.screen = this.dashboard.draw();
  }

  hold(request, write) {
    const action = actionNamed(request.action);
    // The detail's background readings would start git, and they write nothing.
    if (action?.reads) return Promise.resolve({ summary: '', text: '' });
    this.started++;
    this.seen.writes++;
    const { key, screen } = this.cause ?? {};
    const title = /╭─\[([A-Z][^\]]*)\]─+╮\n(?:│.*\n)+╰.*Esc cancel/.exec(screen)?.[1].toLowerCase() ?? '';
    const target = /\d items?$/.test(title) ? '' : (request.target?.replace(/^.*:|@.*$/g, '') ?? '');
    const accepting = /y yes/.test(screen) ? 'y' : 'Enter';
    const wasOffered = title.startsWith(action?.label ?? 'undo') && title.includes(target) && key === accepting;
    if (!wasOffered) this.faults.push(`${request.action} ${request.target} ran on ${key} at:\n${screen}`);
    return new Promise((resolve) => this.held.push(resolve)).then(write);
  }

  send(bytes) {
    for (const event of this.dashboard.decode(bytes)) {
      const before = this.held.length;
      // The later writes of a batch are started by the same key as its first.
      if (before === 0) this.cause = { key: event.key, screen: this.screen };
      this.dashboard.handle(event);
      if (this.held.length === 0) this.cause = null;
    }
  }

  async finish() {
    this.expectNoWrite();
    while (this.held.length > 0 || this.dashboard.ui.work.isBusy) {
      this.held.shift()?.();
      await sleep(2);
    }
    this.cause = null;
    this.files = this.scratch.tree();
  }

  expectNoWrite() {
    expect(this.scratch.tree()).toEqual(this.files);
  }

  async typeNote({ chars, finishAt }) {
    const isTypedAhead = this.held.length > 0;
    const { started } = this;
    const { marks, focus } = this.dashboard.ui.store.state;
    for (const [at, char] of chars.entries()) {
      this.send(char);
      this.dashboard.pass(150);
      if (at === finishAt) await this.finish();
      await nextTurn();
      this.screen = this.dashboard.draw();
    }
    if (!isTypedAhead || marks.size > 0) return;
    this.seen.notesTypedAhead++;
    expect(this.started).toBe(started);
    expect(this.dashboard.ui.store.state).toMatchObject({ focus, marks: new Set() });
    expect(this.screen).toContain('Ignored');
  }

  async play(step) {
    const { dashboard, scratch } = this;
    const mode = dashboard.ui.store.state.mode.type;
    if (step.bytes) this.send(step.bytes);
    if (step.is === 'alt' || step.is === 'paste') expect(dashboard.ui.store.state.mode.type).toBe(mode);
    if (step.is === 'draw') this.screen = dashboard.draw();
    if (step.is === 'pause') dashboard.pass(step.ms);
    if (step.is === 'finish') await this.finish();
    if (step.is === 'note') await this.typeNote(step);
    if (step.is === 'file') {
      this.expectNoWrite();
      this.files = scratch.write(taskPath(step.id), taskFile(step.id, { status: step.status })).tree();
      dashboard.readAgain();
    }
    await nextTurn();
  }
}

test('whatever keys, pastes, Alt chords, slow actions and file changes meet, only a drawn and accepted prompt writes', async () => {
  const seen = { writes: 0, notesTypedAhead: 0 };
  await import('../../src/swarm/act/undo.ts');
  const check = async (steps) => {
    const scratch = new Scratch();
    try {
      const files = mediatorFiles(Object.fromEntries(IDS.map((id) => [id, { status: 'failed' }])));
      for (const [path, content] of Object.entries(files)) scratch.write(path, content);
      const player = new Player(scratch, await scratch.open(), seen);
      for (const step of [...steps, FINISH]) await player.play(step);
      expect(player.faults).toEqual([]);
    } finally {
      scratch.remove();
    }
  };

  await fc.assert(fc.asyncProperty(script, check), seeded(20));

  expect(seen.writes).toBeGreaterThan(10);
  expect(seen.notesTypedAhead).toBeGreaterThan(2);
}, 600_000);
