import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{main,shared,renderer,scripts,testing,bench,bin}/**/*.test.{ts,tsx}'],
    setupFiles: ['testing/vitest-setup.ts'],
    // On two cores, a third fills the time in which the others wait.
    maxWorkers: 3,
    // Loading the core again for each file would take a minute in all.
    isolate: false,
    restoreMocks: true,
    // These only catch a hang.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
