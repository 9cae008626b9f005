import { join } from 'node:path';
import type { Branch } from '../../shared/api/projects.ts';
import { createBranch, freeNames } from '../git/branches.ts';
import { readDifference } from '../git/diff.ts';
import { nullIfRefused } from '../git/errors.ts';
import { NO_HOOKS, resolveCommit } from '../git/refs.ts';
import type { Git } from '../git/runner.ts';
import { exists } from '../lib/paths.ts';

/** Brings the files up to the branch's new tip, as a checkout would. False when that would touch uncommitted work. */
async function catchUp(worktree: Git, from: string, to: string): Promise<boolean> {
  // Git would overwrite an ignored file without a word.
  for (const { path, status } of (await readDifference(worktree, { from, to })).files) {
    if ((status === 'added' || status === 'renamed') && (await exists(join(worktree.folder, path)))) return false;
  }
  const args = ['read-tree', '-m', '-u', '--no-recurse-submodules', from, to];
  return (await worktree.run(args, { config: NO_HOOKS }).catch(nullIfRefused)) !== null;
}

/**
 * While a session is archived its branch is free, so it may have been deleted, moved or checked out elsewhere.
 * `branches` is the list from before the worktree came back. Gives the new branch, if it needed one.
 */
export async function rejoinBranch(
  worktree: Git,
  { branch, head }: { branch: string; head: string },
  branches: Branch[],
): Promise<string | null> {
  const local = branches.filter((each) => !each.remote);
  const now = local.find(({ name }) => name === branch);
  if (now && !now.checkedOut) {
    const tip = await resolveCommit(worktree, `refs/heads/${branch}`);
    if (tip === head || (tip && (await catchUp(worktree, head, tip)))) return null;
  }
  const { name } = freeNames(
    branch,
    local.map((each) => each.name),
  ).next().value;
  await createBranch(worktree, name, head);
  await worktree.run(['symbolic-ref', 'HEAD', `refs/heads/${name}`], { config: NO_HOOKS });
  return name === branch ? null : name;
}
