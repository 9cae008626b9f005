import type { ProgressOptions } from '../../base/jobs/jobs.ts';
import { type Checkout, unfinishedOperation } from '../commands/checkout.ts';
import { checkMayMove } from '../commands/current-branch.ts';
import { withHeldIgnored } from '../held-back/ignore.ts';
import { GitError } from '../run/errors.ts';
import type { WorktreeTree } from '../snapshots/snapshot.ts';
import { commitAsUser, readCommitConfig } from './as-user.ts';
import { hasIdentity } from './repository.ts';

export type CommitResult =
  | { kind: 'committed' }
  /** A merge or the like is unfinished. A commit would include conflict markers, or conclude it. */
  | { kind: 'busy'; operation: string }
  | { kind: 'no-identity'; error: GitError }
  | { kind: 'refused'; error: GitError };

/** Commits a snapshot's tree as the user would: with their name, hooks and signing. */
export async function commitFiles(
  checkout: Checkout,
  { tree, heldBack }: Pick<WorktreeTree, 'tree' | 'heldBack'>,
  message: string,
  progress: ProgressOptions,
): Promise<CommitResult> {
  const { git } = checkout;
  const operation = await unfinishedOperation(checkout);
  if (operation) return { kind: 'busy', operation };
  try {
    await checkMayMove(checkout);
    // Unlike `git add`, `read-tree` does not reread files, and fails while any file has a conflict.
    const [, config] = await Promise.all([git.run(['read-tree', '-m', '-i', tree], progress), readCommitConfig(git)]);
    await withHeldIgnored(git, heldBack, (ignoring) =>
      commitAsUser({ ...checkout, git: ignoring }, config, tree, message, progress),
    );
    return { kind: 'committed' };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    // `merge --squash` and `stash pop` leave conflicts without any other sign of an unfinished operation.
    if ((await git.fields(['ls-files', '--unmerged', '-z'])).length > 0) return { kind: 'busy', operation: 'merge' };
    return { kind: (await hasIdentity(git)) ? 'refused' : 'no-identity', error };
  }
}

export const NO_IDENTITY =
  'git has no user name or email. Set them with `git config --global user.name` and `git config --global user.email`';
