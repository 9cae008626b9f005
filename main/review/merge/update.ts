import { AppError } from '../../../shared/errors.ts';
import type { ProgressOptions } from '../../base/jobs/jobs.ts';
import { someOf } from '../../base/lib/text.ts';
import { type Checkout, readCheckout } from '../../git/commands/checkout.ts';
import { checkMayMove, moveCurrentBranch } from '../../git/commands/current-branch.ts';
import { changedPaths } from '../../git/commands/diff.ts';
import { contains, countCommits, isPushed } from '../../git/commands/history.ts';
import { NO_HOOKS } from '../../git/commands/refs.ts';
import { replay } from '../../git/merging/replay.ts';
import {
  checkFilesCanMove,
  checkNothingStripped,
  findUntrackedInTheWay,
  moveFiles,
} from '../../git/move-branch/move-files.ts';
import { restoreMovedFiles } from '../../git/move-branch/restore-moved-files.ts';
import { explain } from '../../git/run/errors.ts';
import type { Git } from '../../git/run/runner.ts';
import { commitSnapshot, readStaged, writeWorktreeTree } from '../../git/snapshots/snapshot.ts';
import type { Runner } from '../../sessions/index.ts';
import { isStacked, type Services, snapshotRefPrefix, type Worktree } from '../../sessions/index.ts';
import type { Merged } from './batch.ts';
import { writeCommit } from './commit.ts';
import { rebaseSteps } from './rebase.ts';
import { inRepository, RepositoryError, type WorkIn } from './repositories.ts';
import { conflictWith, readTarget, readWork, type Target, type Work } from './work.ts';

/** A branch may be rebased only if Crystal created it and its commits have not been pushed. */
async function mayRewrite(git: Git, { row, head }: Work, tip: string): Promise<boolean> {
  const isOwn = row.head_branch === null || (row.owns_branch === 1 && row.head_branch === row.worktree_name);
  return isOwn && !(await isPushed(git, head, tip));
}

/** Rebases onto the base, or merges it in. Returns the new HEAD, or null if the session's commits conflict. */
async function updatedHead(git: Git, work: Work, { tip }: Target, progress: ProgressOptions): Promise<string | null> {
  if (await contains(git, tip.commit, work.head)) return tip.commit;
  if (await mayRewrite(git, work, tip.commit)) {
    const { steps, left } = await rebaseSteps(git, work, tip.commit, progress.signal);
    if (left.length > 0) return null;
    let head = tip.commit;
    for (const step of steps) head = await writeCommit(git, step, [head], progress);
    return head;
  }
  const to = work.ahead > 0 ? work.head : work.point;
  const { tree, conflicts } = await replay(git, { from: work.point, to, onto: tip.commit });
  if (conflicts.length > 0) return null;
  const message = `Merge ${tip.name} into ${work.row.head_branch}`;
  return writeCommit(git, { tree, message }, [work.head, tip.commit], progress);
}

interface Destination {
  head: string;
  tree: string;
  /** The tip of the base, which `head` contains. */
  tip: string;
}

/** Moves the worktree to `to`, or on failure leaves it as it was. Staged changes stay staged if they apply. */
export async function moveWorktree(
  worktree: Worktree,
  checkout: Checkout,
  work: Work,
  to: Destination,
  aboutToMove?: (snapshot: string, staged: string) => Promise<void>,
): Promise<void> {
  const { git } = checkout;
  await checkMayMove(checkout);
  const range = { from: work.tree, to: to.tree };
  const changes = await changedPaths(git, range);
  await checkNothingStripped(git, range.from, changes);
  const untracked = await findUntrackedInTheWay(git, changes);
  if (untracked.length > 0) {
    const message = `Updating would overwrite ${someOf(untracked)}, which is ignored or held back. Move that, then update again.`;
    throw new AppError('files_in_the_way', message);
  }
  const staged = (await readStaged(checkout)) ?? work.head;
  const keepsStaged = staged !== checkout.headTree && to.tree !== to.head;
  const restaged = keepsStaged ? await replay(git, { from: work.head, to: staged, onto: to.head }) : null;
  const stage = (tree: string): Promise<unknown> => git.run(['read-tree', '-m', '-i', tree], { config: NO_HOOKS });
  const snapshot = await commitSnapshot(
    checkout,
    work.tree,
    `${snapshotRefPrefix(work.row.id)}before-update-${Date.now()}`,
  );
  await aboutToMove?.(snapshot, staged);

  await stage(work.tree);
  let begun = false;
  try {
    await checkFilesCanMove(git, range);
    begun = true;
    await moveFiles(git, range);
    await moveCurrentBranch(checkout, { from: work.head, to: to.head }, `rebase (Crystal): onto ${to.tip}`);
  } catch (error) {
    if (begun) await restoreMovedFiles(git, range, { base: work.tree });
    await stage(staged);
    const { reason, detail } = explain(error);
    throw new AppError('update_failed', `The session was not updated, and nothing was changed: ${reason}.`, { detail });
  }
  await stage(restaged?.conflicts.length === 0 ? restaged.tree : to.head);
  await worktree.owner.update({ base_commit: to.tip });
  await worktree.refresh(checkout);
}

/** Moves a merged session's branch to the merge commit, if the session is unchanged. A failure is only logged. */
async function moveToMergeCommit(
  deps: Services<'git' | 'log'>,
  worktree: Worktree,
  merged: Work,
  commit: string,
): Promise<void> {
  try {
    const checkout = await readCheckout(deps.git.at(merged.row.worktree_path));
    if (checkout?.head !== merged.head || checkout.branch !== merged.row.head_branch) return;
    if ((await writeWorktreeTree(checkout)).tree !== merged.worktreeTree) return;
    if (!(await mayRewrite(checkout.git, merged, commit))) return;
    await moveWorktree(worktree, checkout, merged, { head: commit, tree: commit, tip: commit });
  } catch (error) {
    deps.log.warn({ err: error, session: worktree.owner.id }, 'a branch could not be moved to its merge');
  }
}

/** `merged` has the result for each of `all`, or null where there was nothing to merge. */
export async function moveAllToMergeCommits(
  deps: Services<'git' | 'log'>,
  all: WorkIn[],
  merged: (Merged | null)[],
): Promise<void> {
  for (const [at, { worktree, work }] of all.entries())
    if (merged[at]) await moveToMergeCommit(deps, worktree, work, merged[at].commit);
}

export type Update = { work: Work; target: Target; conflicts: string[] } & (
  | { kind: 'updated'; commits: number }
  | { kind: 'conflict' }
);

/**
 * Updates the session's branch and files with the base's new commits. With `markConflicts`, a conflict that is only in
 * uncommitted work does not stop the update, and is left in the files as conflict markers.
 */
export async function bringUpToDate(
  worktree: Worktree,
  checkout: Checkout,
  progress: ProgressOptions,
  { markConflicts = false } = {},
): Promise<Update> {
  const { git } = checkout;
  const work = await readWork(await worktree.owner.row(), checkout);
  if (isStacked(work.row) && !work.row.is_merged) {
    const message = `"${work.row.name}" is stacked on another session. Update the lowest one, and the rest follow.`;
    throw new AppError('stacked', message);
  }
  const target = await readTarget(git, work);
  const tip = target.tip.commit;
  const commits = await countCommits(git, work.head, tip);
  if (commits === 0) return { kind: 'updated', work, target, commits, conflicts: [] };

  const { tree, conflicts } = await replay(git, { from: work.point, to: work.tree, onto: tip });
  const head = conflicts.length === 0 || markConflicts ? await updatedHead(git, work, target, progress) : null;
  if (!head) {
    const committed = conflicts.length > 0 ? null : await replay(git, { from: work.point, to: work.head, onto: tip });
    return { kind: 'conflict', work, target, conflicts: committed?.conflicts ?? conflicts };
  }
  await moveWorktree(worktree, checkout, work, { head, tree, tip });
  return { kind: 'updated', work, target, commits, conflicts };
}

/** Updates each of the session's repositories. `commits` counts those of all. */
export function update(runner: Runner): Promise<{ base: string; commits: number }> {
  return runner.withAllWorktrees('Updating from the base', async (all, progress) => {
    const bases = new Set<string>();
    let commits = 0;
    for (const { worktree, checkout } of all) {
      const result = await inRepository(await worktree.owner.row(), bringUpToDate(worktree, checkout, progress));
      const { work, target } = result;
      if (result.kind === 'conflict') throw new RepositoryError(work.row, conflictWith(work, target, result.conflicts));
      if (result.commits > 0) worktree.owner.transcript.notice(`Updated from ${target.tip.name}.`);
      bases.add(target.tip.name);
      commits += result.commits;
    }
    return { base: [...bases].join(' and '), commits };
  });
}
