import fc from 'fast-check';

/** Seeded, so that a failure repeats. SWARMTOP_TEST_RUNS asks for more cases. */
export const holds = (arbitraries, check) =>
  fc.assert(fc.property(...arbitraries, check), { seed: 7, numRuns: Number(process.env.SWARMTOP_TEST_RUNS ?? 300) });
