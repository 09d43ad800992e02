import { expect, test } from 'vitest';
import { contend, FILE_SYSTEMS } from '../support/contention.ts';

test.each(FILE_SYSTEMS)('%s accounts for every change of four processes', async (system) => {
  const others = system === 'pond' ? { pondWrites: 20 } : { withoutFlock: 1 };
  expect(await contend(system, { processes: 4, each: 10, ...others })).toMatchObject({ made: 40 });
});
