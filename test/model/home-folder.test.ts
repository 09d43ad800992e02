import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/model/settings.ts';
import { createContext } from '../../src/swarm/context.ts';

test.each(['', undefined])("with HOME as %j, state goes under the account's home, not the current folder", (HOME) => {
  vi.stubEnv('HOME', HOME);
  onTestFinished(() => vi.unstubAllEnvs());
  const { stateFolder } = createContext({ HOME }, '/', DEFAULT_SETTINGS);
  expect(stateFolder).toBe(join(userInfo().homedir, '.local/state/swarmtop'));
});
