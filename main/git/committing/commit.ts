import type { ProgressOptions } from '../../base/jobs/jobs.ts';
import { type Checkout, unfinishedOperation } from '../commands/checkout.ts';
import { checkMayMove } from '../commands/current-branch.ts';
import type { PrivateIndex } from '../commands/private-index.ts';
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

export interface FilesToCommit extends Pick<WorktreeTree, 'tree' | 'heldBack'> {
  /** Has `tree` staged. Null if the checkout's index had conflicts, which it would hide. */
  index: PrivateIndex | null;
}

async function stage({ git }: Checkout, { tree, index }: FilesToCommit, progress: ProgressOptions): Promise<void> {
  // Unlike `git add`, `read-tree` does not reread files, and fails while any file has a conflict.
  if (!(await index?.install())) await git.run(['read-tree', '-m', '-i', tree], progress);
}

/** Commits a snapshot's tree as the user would: with their name, hooks and signing. */
export async function commitFiles(
  checkout: Checkout,
  files: FilesToCommit,
  message: string,
  progress: ProgressOptions,
): Promise<CommitResult> {
  const { git } = checkout;
  const { tree, heldBack } = files;
  const operation = await unfinishedOperation(checkout);
  if (operation) return { kind: 'busy', operation };
  try {
    await checkMayMove(checkout);
    const [, config] = await Promise.all([stage(checkout, files, progress), readCommitConfig(git)]);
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
