import * as fc from 'fast-check';

// The same cases on every run, so that a failure is never luck. Set the variable to explore others.
fc.configureGlobal({ seed: Number(process.env.CRYSTAL_TEST_SEED ?? 1) });
