/** The seed and the number of cases of every property. */
import fc from 'fast-check';

const { SWARMTOP_TEST_SEED: seed = 7, SWARMTOP_TEST_FACTOR: factor = 1 } = process.env;

/** fast-check's options. `runs` is the number in `npm test`; the stress run multiplies it. */
export const seeded = (runs = 300) => ({ seed: Number(seed), numRuns: Math.ceil(runs * Number(factor)) });

export const holds = (arbitraries, check, runs = undefined) =>
  fc.assert(fc.property(...arbitraries, check), seeded(runs));
