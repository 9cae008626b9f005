import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{main,shared,renderer,scripts,testing,bench,bin}/**/*.test.{ts,tsx}'],
    setupFiles: ['testing/vitest-setup.ts'],
    // Many tests start real agents, which are large; the timeouts only catch a hang.
    maxWorkers: 2,
    // Loading the core again for each file would take a minute in all.
    isolate: false,
    restoreMocks: true,
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
