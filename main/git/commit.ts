import { type Checkout, unfinishedOperation } from './checkout.ts';
import { GitError } from './errors.ts';
import { hasIdentity } from './repository.ts';
import type { Watch } from './runner.ts';

export type CommitResult =
  | { kind: 'committed' }
  /** Committing now would commit conflict markers, or end the operation. */
  | { kind: 'busy'; operation: string }
  | { kind: 'no-identity'; error: GitError }
  | { kind: 'refused'; error: GitError };

/** Commits every change as the user would: with their name, hooks and signing. */
export async function commitEverything(checkout: Checkout, message: string, watch: Watch): Promise<CommitResult> {
  const { git } = checkout;
  const operation = await unfinishedOperation(checkout);
  if (operation) return { kind: 'busy', operation };
  try {
    await git.run(['add', '--all', '--sparse', '--ignore-errors'], { ...watch, answers: [1] });
    await git.run(['commit', '--quiet', '--cleanup=whitespace', '--file=-'], { ...watch, input: message });
    return { kind: 'committed' };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return { kind: (await hasIdentity(git)) ? 'refused' : 'no-identity', error };
  }
}

export const NO_IDENTITY =
  'git has no user name or email. Set them with `git config --global user.name` and `git config --global user.email`';
