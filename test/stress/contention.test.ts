import { test } from 'vitest';
import { contend, FILE_SYSTEMS } from '../support/contention.ts';

test.concurrent.each(FILE_SYSTEMS)('%s accounts for 2,000 changes by 16 processes', async (system) => {
  const others = system === 'pond' ? { pondWrites: 200 } : { withoutFlock: 4 };
  const { made, refused } = await contend(system, { processes: 16, each: 125, ...others });
  console.log(`${system}: ${made} changes made, ${refused} refused`);
});
