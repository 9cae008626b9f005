import { join } from 'node:path';
import { createBranch, freeNames, listBranches } from '../git/branches.ts';
import type { Checkout } from '../git/checkout.ts';
import { readDifference } from '../git/diff.ts';
import { nullIfRefused } from '../git/errors.ts';
import { NO_HOOKS } from '../git/refs.ts';
import type { Git } from '../git/runner.ts';
import { countCheckoutsOf } from '../git/worktree.ts';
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
 * `head` is where the worktree's files are. Gives the new branch, if it needed one.
 */
export async function rejoinBranch({ git, branch, head: tip }: Checkout, head: string): Promise<string | null> {
  if (!branch) return null;
  const isOursAlone = (await countCheckoutsOf(git, branch)) === 1;
  if (tip && isOursAlone && (tip === head || (await catchUp(git, head, tip)))) return null;
  const taken = (await listBranches(git)).flatMap(({ name, remote }) => (remote ? [] : name));
  const { name } = freeNames(branch, taken).next().value;
  await createBranch(git, name, head);
  await git.run(['symbolic-ref', 'HEAD', `refs/heads/${name}`], { config: NO_HOOKS });
  return name === branch ? null : name;
}
