import { baseIn, readTips, tipsOf } from '../../git/commands/base.ts';
import { changedPaths } from '../../git/commands/diff.ts';
import { commitsOnlyIn, contains } from '../../git/commands/history.ts';
import { type MergeFinder, mergeFinder, readHistory } from '../../git/merging/find-merged.ts';
import type { Git } from '../../git/run/runner.ts';
import type { SessionRow } from '../store/sessions.ts';
import { findBranchStart } from './branch-diff.ts';

/** Returns the newest base commit that the session includes. After a squash, `point` is a snapshot, not that commit. */
export const builtOn = (row: SessionRow, point: string): string =>
  (point === row.merged_work && row.merged_commit) || point;

/** Returns a finder for the session's work in other branches, or null if it has no commits of its own. */
export async function finderFor(git: Git, row: SessionRow, head: string): Promise<MergeFinder | null> {
  const { point, ahead } = await findBranchStart(git, row, head);
  return ahead === 0 ? null : mergeFinder(git, { point, head, builtOn: builtOn(row, point) });
}

/** Returns commits whose changes are already in the base, as after a squash, so that deleting them loses nothing. */
export async function mergedCommits(git: Git, row: SessionRow, head: string | null): Promise<string[]> {
  const { merged_work: work, merged_commit: commit, base_branch: name } = row;
  if (commit && (await commitsOnlyIn(git, [commit], row.worktree_name)).length > 0) return [];
  const known = work ? [work] : [];
  const base = name && baseIn(await readTips(git), name);
  const finder = head && base && (await finderFor(git, row, head));
  if (!finder) return known;
  for (const tip of tipsOf(base)) {
    const found = await finder(await readHistory(git, tip.commit));
    if (found) known.push(found.work);
  }
  return known;
}

/**
 * Returns the files whose changes a merge has not saved: the uncommitted `paths` except those merged unchanged, plus
 * committed files that the merge held back.
 */
export async function findUnmergedFiles(
  git: Git,
  row: SessionRow,
  { head, paths, now }: { head: string | null; paths: string[]; now: () => Promise<string> },
): Promise<string[]> {
  const { merged_work: work, merged_commit: commit } = row;
  if (!work || !commit || !head || (await contains(git, head, commit))) return paths;
  if ((await commitsOnlyIn(git, [commit], row.worktree_name)).length > 0) return paths;
  const changed = (from: string, to: string): Promise<Map<string, string>> => changedPaths(git, { from, to });
  const [merged, since] = await Promise.all([changed(`${work}^`, work), changed(work, await now())]);
  const leftOut = [...merged].flatMap(([path, how]) => (how === 'D' && since.get(path) === 'A' ? path : []));
  return [...new Set([...paths.filter((path) => !merged.has(path) || since.has(path)), ...leftOut])];
}
