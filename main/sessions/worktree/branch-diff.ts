import type { Range } from '../../../shared/api/changes.ts';
import { refsOfBranch } from '../../git/commands/branches.ts';
import { type Difference, readDifference } from '../../git/commands/diff.ts';
import { contains, type ForkPoint, findForkPoint } from '../../git/commands/history.ts';
import type { Git } from '../../git/run/runner.ts';
import type { Services } from '../services/services.ts';
import type { SessionRow } from '../store/sessions.ts';
import { isStacked, stackBases } from '../store/stack.ts';

export interface BranchDiff {
  range: Range;
  difference: Difference;
  /** The figures that session lists show. */
  totals: Pick<SessionRow, 'commits_ahead' | 'stats_additions' | 'stats_deletions' | 'is_merged'>;
}

/** The commits and refs whose work is not the session's own. A stacked one gets its base's commits from those below it. */
export function basesOf(row: SessionRow): [string, ...string[]] {
  const { base_commit: commit, base_branch: branch } = row;
  return [commit, ...stackBases(row), ...(branch && !isStacked(row) ? refsOfBranch(branch) : [])];
}

/**
 * Finds where the session's unmerged work begins. After a squash merge, git's history does not show that the base has
 * the earlier work, so until the branch is updated this is the snapshot that was merged.
 */
export async function findBranchStart(git: Git, row: SessionRow, head: string): Promise<ForkPoint> {
  const { merged_work: work, merged_commit: merged } = row;
  const bases: [string, ...string[]] = [...basesOf(row), ...(merged ? [merged] : [])];
  const lags = work && merged && !(await contains(git, head, merged)) && (await contains(git, head, `${work}^`));
  if (!lags) return findForkPoint(git, head, bases);
  return { point: work, ahead: (await findForkPoint(git, head, [work, ...bases])).ahead };
}

interface Tip {
  head: string | null;
  /** A tree of the session's files, committed or not. */
  to: string;
}

export async function findBranchRange(
  { turns }: Services<'turns'>,
  git: Git,
  row: SessionRow,
  { head, to }: Tip,
): Promise<{ range: Range; ahead: number }> {
  const { point, ahead } = await findBranchStart(git, row, head ?? row.base_commit);
  // In the main checkout, diff from the first snapshot: the user's own uncommitted edits are not the session's.
  const from = row.is_main_repo ? ((await turns.firstSnapshot(row.id)) ?? to) : point;
  return { range: { from, to }, ahead };
}

/** Returns the session's unmerged changes. `onRange` is told before git counts them. */
export async function readBranchDiff(
  deps: Services<'turns'>,
  git: Git,
  row: SessionRow,
  { onRange, ...tip }: Tip & { onRange?(range: Range): void },
): Promise<BranchDiff> {
  const { range, ahead } = await findBranchRange(deps, git, row, tip);
  onRange?.(range);
  const difference = await readDifference(git, range);
  return {
    range,
    difference,
    totals: {
      commits_ahead: ahead,
      stats_additions: difference.additions,
      stats_deletions: difference.deletions,
      is_merged: row.merged_commit !== null && difference.files.length === 0 ? 1 : 0,
    },
  };
}
