import { defineConfig } from 'vitest/config';

const SYSTEM_TESTS = '**/*.system.test.ts';
// Generous, because a timeout here means "hung", never "slow": speed belongs to the benchmark.
const timeouts = { testTimeout: 60_000, hookTimeout: 120_000, expect: { poll: { timeout: 20_000 } } };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: 'node',
          include: ['{core,gateway,demo,test}/**/*.test.ts'],
          exclude: [SYSTEM_TESTS],
          ...timeouts,
        },
      },
      { test: { name: 'system', include: [`{gateway,test}/${SYSTEM_TESTS}`], ...timeouts } },
    ],
  },
});
