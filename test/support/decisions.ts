/** Holds each row of `writing-actions.ts` to the contract for a decision. */
import { expect, test, vi } from 'vitest';
import { refuse } from '../../src/model/plan.ts';
import { perform } from '../../src/swarm/act/perform.ts';
import { auditTrail } from '../../src/swarm/act/undo.ts';
import { actionNamed, handlerFor } from '../../src/swarm/actions.ts';

const CHANGED = 'changed while you were deciding';
const OWNER = { name: 'user', isOwner: true, isCertain: true };
const NAMED_AGENT = { name: 'frontend', isOwner: false, isCertain: true };
const AGENT_PROGRAM = { name: 'claude', isOwner: false, isCertain: false, agentVariable: 'CLAUDECODE' };
const AGENT_AS_USER = { ...OWNER, agentVariable: 'CLAUDECODE', through: 'claude' };

/** The actors that each value of `who` refuses, with the reason that they are given. */
const NOT_THE_OWNER = [
  [NAMED_AGENT, 'decision, and you are acting as frontend'],
  [AGENT_PROGRAM, 'decision, and CLAUDECODE is set'],
];
const REFUSED = {
  leader: NOT_THE_OWNER,
  owner: NOT_THE_OWNER,
  person: [...NOT_THE_OWNER, [AGENT_AS_USER, 'An agent never does this, even with --as user']],
};

/** Gives the reason for which the row's action is refused, or else what happened. */
function reasonOf(swarm, kind, name, { target = null, inputs = {}, as = undefined }, more = {}) {
  const request = {
    action: name,
    source: kind,
    target: typeof target === 'function' ? target(swarm.snapshot) : target,
    inputs,
    actor: as ? { ...NAMED_AGENT, name: as } : OWNER,
    confirmed: 'terminal',
    ...more,
  };
  return perform(swarm, request, { signal: new AbortController().signal, output() {}, progress() {} }).then(
    ({ summary }) => `It was carried out: ${summary}`,
    ({ code, message }) => (code === 'refused' ? message : `It ended as "${code}": ${message.toUpperCase()}`),
  );
}

/** Runs `work` with a basis that changes just as the handler starts, so that only the check under the lock can notice. */
async function withLateChange(handler, work) {
  const { run } = handler;
  let offer = null;
  const running = vi.spyOn(handler, 'run').mockImplementation((...given) => {
    offer = vi.spyOn(handler, 'offer').mockReturnValue({ effect: 'Do something else.', basis: ['something else'] });
    return run(...given);
  });
  try {
    return await work();
  } finally {
    running.mockRestore();
    offer?.mockRestore();
  }
}

export function testDecisions({ name: scene, kind, set, rows }) {
  test(`in ${scene}, every action refuses a stale basis, and the owner's refuse an agent`, async () => {
    const { scratch, sent = () => null } = await set();
    // Git may refresh its index and fetch while it only looks.
    const files = () => Object.entries(scratch.tree()).filter(([path]) => !path.startsWith('.git/'));
    const traces = async () => ({ files: files(), sent: sent(), log: auditTrail(await scratch.open()) });
    const before = await traces();

    for (const [name, row] of Object.entries(rows)) {
      const swarm = await scratch.open();
      const attempt = (more) => reasonOf(swarm, kind, name, row, more);
      expect.soft(actionNamed(name).who, `who may ${name}`).toBe(row.who);
      for (const [actor, reason] of REFUSED[row.who] ?? []) {
        expect.soft(await attempt({ actor }), `${name} by ${actor.name}`).toContain(reason);
      }
      expect.soft(await attempt({ basis: 'of an earlier look' }), `${name}, changed early`).toContain(CHANGED);
      if (row.who === 'person') {
        const refusing = vi.spyOn(handlerFor(name, kind).handler, 'offer').mockReturnValue(refuse('It is not offered'));
        expect.soft(await attempt(), `${name}, not offered`).toContain('It is not offered');
        refusing.mockRestore();
      }
      // Hiding an item belongs to no source, and takes no lock.
      const handler = handlerFor(name, kind)?.handler;
      if (handler) expect.soft(await withLateChange(handler, attempt), `${name}, changed late`).toContain(CHANGED);
    }
    expect(await traces()).toEqual(before);
  });

  const changing = Object.entries(rows).filter(([, { meanwhile }]) => meanwhile);
  for (const [name, row] of changing) {
    test(`in ${scene}, ${name} is refused if what it showed has changed before it gets the lock`, async () => {
      const { scratch } = await set();
      const swarm = await scratch.open();
      expect(swarm.snapshot.sources).not.toEqual([]);
      await row.meanwhile(scratch);
      const before = scratch.tree();

      expect(await reasonOf(swarm, kind, name, row)).toContain(CHANGED);
      expect(scratch.tree()).toEqual(before);
    });
  }
}
