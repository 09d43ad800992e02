import { defineConfig } from 'vitest/config';

const project = (name, include, test = {}) => ({
  extends: true,
  test: { name, include: include.map((folder) => `test/${folder}/**/*.test.{ts,tsx}`), ...test },
});

/** Scenarios that start many processes, or wait for them. */
const SLOW = 'test/**/*.slow.test.{ts,tsx}';
/** Each of these needs other programs, or takes very long. */
const SUITES = ['gitea', 'openclaw', 'terminal', 'real-agents', 'install', 'stress'];

export default defineConfig({
  test: {
    globalSetup: 'test/support/build-first.ts',
    setupFiles: 'test/support/scratch-home.ts',
    // Time-outs only catch hangs; speed is the benchmark's business.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    // Most of the time of a run of one test file would otherwise go to transforming the source again.
    experimental: { fsModuleCache: true },
    projects: [
      project('quick', ['*'], { exclude: [SLOW, ...SUITES.map((name) => `test/${name}/**`)] }),
      project('slow', [], { include: [SLOW] }),
      ...SUITES.map((name) => project(name, [name], { testTimeout: 1_800_000, hookTimeout: 600_000 })),
      project('long-properties', [], {
        include: ['test/**/{properties,fuzz}.test.{ts,tsx}'],
        env: { SWARMTOP_TEST_FACTOR: process.env.SWARMTOP_TEST_FACTOR ?? '30' },
        testTimeout: 1_800_000,
      }),
    ],
  },
});
