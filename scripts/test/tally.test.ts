import { expect, test } from 'vitest';
import { tallyPlaywright, tallyVitest, totalLine, withExitCode } from './tally.ts';

test('totals count a file that did not load, and a test that needed a retry, as failures', () => {
  const assertionResults = ['passed', 'failed', 'skipped'].map((status) => ({ status, fullName: status }));
  const unit = tallyVitest({
    testResults: [
      { name: 'a.test.ts', status: 'failed', assertionResults },
      { name: 'b.test.ts', status: 'failed', assertionResults: [] },
    ],
  });
  expect(unit).toEqual({ passed: 1, failed: ['failed', 'b.test.ts'], skipped: ['skipped'] });

  const tests = ['expected', 'unexpected', 'flaky', 'skipped'].map((status) => ({ status, projectName: 'chromium' }));
  const e2e = tallyPlaywright({ suites: [{ specs: [], suites: [{ specs: [{ title: 'opens', tests }] }] }] });
  expect(totalLine([unit, e2e])).toBe('2 passed, 4 failed, 2 skipped');
});

test.each([
  [3, 0, '3 passed, 0 failed'],
  [3, 1, '3 passed, 1 failed'],
  [0, 0, '0 passed, 1 failed'],
])('a runner with %i passes that exits with %i', (passed, code, line) => {
  expect(totalLine([withExitCode({ passed, failed: [], skipped: [] }, code)])).toBe(line);
});
