import type { JSONReport, JSONReportSuite } from '@playwright/test/reporter';
import type { JsonTestResults } from 'vitest/node';

/** Failures and skips are named, so that neither goes unseen. */
export interface Tally {
  passed: number;
  failed: string[];
  skipped: string[];
}

const emptyTally = (): Tally => ({ passed: 0, failed: [], skipped: [] });

export function tallyVitest({ testResults }: JsonTestResults): Tally {
  const tally = emptyTally();
  for (const { name, status, assertionResults } of testResults) {
    for (const test of assertionResults) {
      if (test.status === 'passed') tally.passed++;
      else tally[test.status === 'failed' ? 'failed' : 'skipped'].push(test.fullName);
    }
    // The file did not load, or one of its hooks failed.
    if (status === 'failed' && !assertionResults.some((test) => test.status === 'failed')) tally.failed.push(name);
  }
  return tally;
}

export function tallyPlaywright({ suites }: JSONReport): Tally {
  const tally = emptyTally();
  function visit({ specs, suites = [] }: JSONReportSuite): void {
    for (const { title, tests } of specs) {
      for (const { status, projectName } of tests) {
        // One that passed only on a retry counts as failed.
        if (status === 'expected') tally.passed++;
        else tally[status === 'skipped' ? 'skipped' : 'failed'].push(`${title} (${projectName})`);
      }
    }
    suites.forEach(visit);
  }
  suites.forEach(visit);
  return tally;
}

/** A runner can fail outside any test, or run none. Neither is a pass. */
export function withExitCode(tally: Tally, code: number): Tally {
  if (tally.failed.length > 0 || (code === 0 && tally.passed > 0)) return tally;
  return { ...tally, failed: [code === 0 ? 'no test ran' : `the runner exited with code ${code}`] };
}

export function totalLine(tallies: Tally[]): string {
  const passed = tallies.reduce((sum, tally) => sum + tally.passed, 0);
  const failed = tallies.flatMap((tally) => tally.failed).length;
  const skipped = tallies.flatMap((tally) => tally.skipped).length;
  return `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}
