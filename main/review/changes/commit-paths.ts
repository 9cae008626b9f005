import { AppError } from '../../../shared/errors.ts';
import type { ProgressOptions } from '../../base/jobs/jobs.ts';
import { parentFolders } from '../../base/lib/paths.ts';
import { emptyTree } from '../../git/commands/blobs.ts';
import type { Checkout } from '../../git/commands/checkout.ts';
import { changedPaths } from '../../git/commands/diff.ts';
import { setEntries, type TreeEntry, withPrivateIndex } from '../../git/commands/private-index.ts';
import { NO_HOOKS } from '../../git/commands/refs.ts';
import { withTemporaryObjects } from '../../git/commands/temporary-objects.ts';
import { readWrittenEntries } from '../../git/commands/tree-entries.ts';
import { commitAsUser, readCommitConfig } from '../../git/committing/as-user.ts';
import { NO_IDENTITY } from '../../git/committing/commit.ts';
import { hasIdentity } from '../../git/committing/repository.ts';
import { withHeldIgnored } from '../../git/held-back/ignore.ts';
import { GitError } from '../../git/run/errors.ts';
import { fromRaw } from '../../git/run/raw-paths.ts';
import type { Git } from '../../git/run/runner.ts';
import { type WorktreeTree, writeWorktreeTree } from '../../git/snapshots/snapshot.ts';
import { changedMeanwhile } from '../files/content.ts';
import { blockingOperation, checkIndexUnlocked } from './checkout-state.ts';

interface Choice {
  paths: string[];
  message: string;
  shown?: string;
}

const STILL_THERE = 'Your changes are still in the worktree.';

async function checkCanCommit(checkout: Checkout): Promise<void> {
  const operation = await blockingOperation(checkout);
  if (!operation) return checkIndexUnlocked(checkout);
  throw new AppError(
    'operation_under_way',
    `A ${operation} is under way in this worktree. Finish or abort it in the terminal, or ask the agent to.`,
  );
}

/** Returns the tree entries of the chosen paths. Throws if any differs from `shown`, the tree that the user saw. */
async function chosenEntries(
  checkout: Checkout,
  from: string,
  { tree, heldBack }: WorktreeTree,
  { paths, shown }: Choice,
): Promise<TreeEntry[]> {
  const { git } = checkout;
  const chosen = new Set(paths.map((path) => path.replace(/\/$/, '')));
  const isChosen = (path: string): boolean => [...parentFolders(path), path].some((each) => chosen.has(each));
  const since = shown ? await changedPaths(await withTemporaryObjects(git), { from: shown, to: tree }) : new Map();
  const changed = since.keys().find(isChosen);
  if (changed) throw changedMeanwhile(changed);
  const entries = (await readWrittenEntries(git, { from, to: tree })).filter(({ raw }) => isChosen(fromRaw(raw)));
  const written = new Set(entries.map(({ raw }) => fromRaw(raw)));
  const held = heldBack.find(({ path }) => chosen.has(path.replace(/\/$/, '')) && !written.has(path));
  if (held) throw new AppError('held_back', `${held.path} is held back (${held.detail}). Include it first.`);
  if (entries.length > 0) return entries;
  throw new AppError('nothing_to_commit', 'None of those files has changed, so nothing was committed.');
}

/** Commits only the chosen paths. Other staged changes stay staged, and a failure leaves the index untouched. */
export async function commitPaths(checkout: Checkout, choice: Choice, progress: ProgressOptions): Promise<string> {
  const { git } = checkout;
  await checkCanCommit(checkout);
  const from = checkout.head ?? (await emptyTree(git));
  const files = await writeWorktreeTree(checkout);
  const entries = await chosenEntries(checkout, from, files, choice);
  await withPrivateIndex(checkout, async (index) => {
    await git.run(['read-tree', '--reset', '-i', '--no-recurse-submodules', from], index);
    await setEntries(git, entries, index);
    const tree = await git.line(['write-tree'], index);
    const config = await readCommitConfig(git);
    const commit = (ignoring: Git): Promise<void> =>
      commitAsUser({ ...checkout, git: ignoring }, config, tree, choice.message, { ...progress, env: index.env });
    await withHeldIgnored(git, files.heldBack, commit).catch(async (error) => {
      if (!(error instanceof GitError)) throw error;
      const why = (await hasIdentity(git)) ? `git or one of its hooks refused: ${error.reason}` : NO_IDENTITY;
      throw new AppError('commit_refused', `Nothing was committed, because ${why}. ${STILL_THERE}`, error);
    });
  });
  const commit = await git.line(['rev-parse', 'HEAD']);
  // Update the real index from the commit, not from `entries`, because a hook may have reformatted the files.
  await setEntries(git, await readWrittenEntries(git, { from, to: commit }), { config: NO_HOOKS });
  return commit;
}
