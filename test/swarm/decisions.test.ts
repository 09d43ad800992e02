/** The contract for a decision, for every action that writes. The scenes that need tmux run in test/terminal. */
import { expect, test } from 'vitest';
import { SYSTEMS } from '../../src/sources/registry.ts';
import { OWNER_HANDLERS } from '../../src/swarm/act/hide-item.ts';
import { testDecisions } from '../support/decisions.ts';
import { SCENES } from '../support/writing-actions.ts';

test('every handler that writes has a row in test/support/writing-actions.ts', async () => {
  const rows = SCENES.flatMap(({ kind, rows }) => Object.keys(rows).flatMap((name) => [name, `${kind} ${name}`]));
  const wanted = OWNER_HANDLERS.map(({ action }) => action.name);
  for (const { kind, loadHandlers } of SYSTEMS) {
    const writing = (await loadHandlers()).filter(({ action }) => !action.reads && !action.movesOwner);
    wanted.push(...writing.map(({ action }) => `${kind} ${action.name}`));
  }

  expect(wanted.length).toBeGreaterThan(60);
  expect(wanted.filter((name) => !rows.includes(name))).toEqual([]);
});

for (const scene of SCENES.filter(({ needsTmux }) => !needsTmux)) testDecisions(scene);
