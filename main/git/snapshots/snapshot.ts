import type { HeldFile } from '../../../shared/api/changes.ts';
import { codeOf } from '../../../shared/errors.ts';
import type { Checkout } from '../commands/checkout.ts';
import { PrivateIndex, withPrivateIndex } from '../commands/private-index.ts';
import { NO_HOOKS, resolveCommit, setRef } from '../commands/refs.ts';
import { GitError, nullOnGitError } from '../run/errors.ts';
import type { Git } from '../run/runner.ts';
import { type Staged, stageWorktree } from './stage-worktree.ts';

/** A checkout's files, except ignored and held-back ones, as a git tree. */
export interface WorktreeTree extends Staged {
  tree: string;
}

export type SnapshotFiles = Pick<WorktreeTree, 'tree' | 'heldBack' | 'leftOut'>;

export const SNAPSHOT_EMAIL = 'crystal@localhost';

/** Snapshots have a fixed author, so that they work when the user has no git identity. */
const IDENTITY = {
  GIT_AUTHOR_NAME: 'Crystal',
  GIT_AUTHOR_EMAIL: SNAPSHOT_EMAIL,
  GIT_COMMITTER_NAME: 'Crystal',
  GIT_COMMITTER_EMAIL: SNAPSHOT_EMAIL,
};

const NOTHING_STAGED: Staged = { uncommitted: [], heldBack: [], leftOut: null, hadConflicts: false };

/** Like `writeWorktreeTree`, and leaves the tree staged in `index`. */
export function stageWorktreeTree(
  checkout: Checkout,
  index: PrivateIndex,
  signal?: AbortSignal,
): Promise<WorktreeTree> {
  async function read(): Promise<WorktreeTree> {
    await index.copy();
    const staged = await stageWorktree(checkout, { ...index.options, signal });
    if (staged === 'same-as-head') return { ...NOTHING_STAGED, tree: checkout.headTree as string };
    return { ...staged, tree: await checkout.git.line(['write-tree'], index.options) };
  }
  // Retries once, because git fails on a file that changes or vanishes while it is being read.
  return read().catch((error) =>
    error instanceof GitError || codeOf(error) === 'ENOENT' ? read() : Promise.reject(error),
  );
}

/** Adds the tree's objects to the repository. To avoid that, pass a checkout from `asReadOnly`. */
export async function writeWorktreeTree(checkout: Checkout, signal?: AbortSignal): Promise<WorktreeTree> {
  await using index = new PrivateIndex(checkout);
  return await stageWorktreeTree(checkout, index, signal);
}

/** Returns the index, without `heldBack`, as a tree. Returns null while the index has conflicts. */
export function readStaged(checkout: Checkout, heldBack: HeldFile[] = []): Promise<string | null> {
  const { git } = checkout;
  return withPrivateIndex(checkout, async (index) => {
    const input = heldBack.map(({ path }) => `${path.replace(/\/$/, '')}\0`).join('');
    if (input) await git.run(['update-index', '--force-remove', '-z', '--stdin'], { ...index, input });
    return git.line(['write-tree'], index).catch(nullOnGitError);
  });
}

const EXACT_TRAILER = 'Exact-copies';

/** Commits a tree on top of HEAD under `ref`, which is not a branch. `exact` comes from `ExactCopies.save`. */
export async function commitSnapshot(
  { git, head }: Pick<Checkout, 'git' | 'head'>,
  tree: string,
  ref: string,
  exact: string | null = null,
): Promise<string> {
  const message = `Crystal snapshot${exact ? `\n\n${EXACT_TRAILER}: ${exact}` : ''}`;
  const parent = head ? ['-p', head] : [];
  const commit = await git.line(['commit-tree', '--no-gpg-sign', '-m', message, ...parent, tree], { env: IDENTITY });
  await setRef(git, ref, commit);
  return commit;
}

export async function exactCopiesIn(git: Git, snapshot: string): Promise<string | null> {
  const commit = await git.line(['cat-file', 'commit', snapshot]).catch(nullOnGitError);
  return commit?.match(new RegExp(`^${EXACT_TRAILER}: (\\w+)$`, 'm'))?.[1] ?? null;
}

/** Returns the commit that HEAD was on when the snapshot was taken. */
export const headOfSnapshot = (git: Git, snapshot: string): Promise<string | null> =>
  resolveCommit(git, `${snapshot}^`);

/** Writes a snapshot's files into a fresh worktree, leaving their differences from HEAD unstaged. */
export async function checkOutSnapshot(git: Git, snapshot: string): Promise<void> {
  await git.run(['read-tree', '--reset', '-u', '--no-recurse-submodules', snapshot], { config: NO_HOOKS });
  await git.run(['read-tree', '--reset', '--no-recurse-submodules', 'HEAD'], { config: NO_HOOKS });
}
