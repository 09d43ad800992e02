import { expect, test } from 'vitest';
import { shopFiles } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aTmux } from '../support/tmux.ts';

const SHELLS = {
  bash: ['bash --norc --noprofile', 'eval "$(swarmtop completion bash)"'],
  zsh: ['zsh -f', 'autoload -U compinit; compinit -u; eval "$(swarmtop completion zsh)"'],
  fish: ['fish --no-config', 'swarmtop completion fish | source'],
};

test.each(Object.keys(SHELLS))('Tab completes commands, flags, ids and folders in %s', async (name) => {
  const scratch = aScratch({ ...shopFiles(), 'warehouse/keep': '' });
  const [command, setup] = SHELLS[name];
  const pane = aTmux(scratch, { columns: 200 }).open(`exec ${command}`);
  await pane.shows(/\S/);
  pane.type(`${setup}; touch loaded`);
  pane.press('Enter');
  await eventually(() => scratch.has('loaded')).toBe(true);

  pane.type('swarmtop ');
  for (const [start, whole] of [
    ['tas', 'swarmtop task'],
    ['sw', 'task swap'],
    ['02', 'swap 02-payment-api'],
    ['--ag', 'api --agent'],
    ['fu', '--agent fullstack'],
    ['--dir wa', '--dir warehouse/'],
  ]) {
    pane.type(start);
    pane.press('Tab');
    await pane.shows(whole);
  }
  expect(pane.screen()).toContain('swarmtop task swap 02-payment-api --agent fullstack --dir warehouse/');
});
