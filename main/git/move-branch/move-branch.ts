import files, { readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { AppError } from '../../../shared/errors.ts';
import { someOf } from '../../base/lib/text.ts';
import { endTree } from '../../base/processes/end-tree.ts';
import { type Checkout, readCheckout, unfinishedOperation } from '../commands/checkout.ts';
import { changedPaths } from '../commands/diff.ts';
import { listUncommitted } from '../commands/files.ts';
import { resolveCommit } from '../commands/refs.ts';
import { readJournal } from '../mirror/journal.ts';
import { explain, isCancelled } from '../run/errors.ts';
import type { Git } from '../run/runner.ts';
import { worktreesOnBranchOrDetached } from '../worktrees/worktree.ts';
import { releaseIndexLock, withIndexLock } from './index-lock.ts';
import { checkFilesCanMove, checkNothingStripped, findUntrackedInTheWay, moveFiles } from './move-files.ts';
import { restoreMovedFiles } from './restore-moved-files.ts';

export interface Move {
  branch: string;
  /** The commit that the branch must still be at. Null creates the branch. */
  from: string | null;
  to: string;
}

/** The files in which a rebase or bisect records the branch that it will return to. */
const ORIGINAL_BRANCH_FILES = ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START'];

async function usesBranch({ branch: current, gitDir }: Checkout, branch: string): Promise<boolean> {
  if (current) return current === branch;
  const names = await Promise.all(
    ORIGINAL_BRANCH_FILES.map((file) => readFile(join(gitDir, file), 'utf8').catch(() => '')),
  );
  return names.some((name) => name.trim().replace(/^refs\/heads\//, '') === branch);
}

async function checkoutsOf(git: Git, branch: string): Promise<Checkout[]> {
  const found: Checkout[] = [];
  for (const path of await worktreesOnBranchOrDetached(git, branch)) {
    const checkout = await readCheckout(git.at(path));
    if (checkout && (await usesBranch(checkout, branch))) found.push(checkout);
  }
  return found;
}

/** Returns the checkouts that have the branch. Throws unless the files of each can move to `to` (may be a tree). */
export async function checkMove(git: Git, { branch, from, to }: Move): Promise<Checkout[]> {
  if (!from) return [];
  const checkouts = await checkoutsOf(git, branch);
  const changes = checkouts.length > 0 ? await changedPaths(git, { from, to }) : new Map<string, string>();
  for (const checkout of checkouts) {
    const { folder } = checkout.git;
    const operation = await unfinishedOperation(checkout);
    if (operation) {
      const message = `${branch} is in the middle of a ${operation} in ${folder}. Finish or abort that, then merge again.`;
      throw new AppError('base_busy', message);
    }
    // A try is ended before the move, so what it has mirrored is not in the way.
    const mirrored = new Set((await readJournal(files, checkout.gitDir))?.entries.map(({ path }) => path));
    const own = new Map([...changes].filter(([path]) => !mirrored.has(path)));
    const edited = (await listUncommitted(checkout.git)).filter((path) => own.has(path));
    const inTheWay = [
      ...new Set([...edited, ...(await findUntrackedInTheWay(checkout.git, changes))]).difference(mirrored),
    ];
    if (inTheWay.length > 0) {
      const message = `Merging would overwrite what is not committed in ${folder}: ${someOf(inTheWay)}. Commit, stash or move that, then merge again.`;
      throw new AppError('files_in_the_way', message);
    }
    await checkNothingStripped(checkout.git, from, own);
  }
  return checkouts;
}

/** An environment variable on a move's git processes, so that the next start can end any that a crash left. */
const MARKER = 'CRYSTAL_MOVING_TO';

export interface MoveBranchOptions {
  signal: AbortSignal;
  /** Called before anything changes, and again before each checkout is written, with every checkout so far. */
  aboutToWrite(checkouts: string[]): Promise<void>;
}

/**
 * Moves a branch and the files of its checkouts, and returns those checkouts, or null if the branch is not at `from`.
 * After null or an error, call `undoMove` for the checkouts that were passed to `aboutToWrite`.
 */
export async function moveBranch(
  git: Git,
  move: Move,
  why: string,
  options: MoveBranchOptions,
): Promise<Checkout[] | null> {
  const { branch, from, to } = move;
  const { signal, aboutToWrite } = options;
  const ref = `refs/heads/${branch}`;
  if ((await resolveCommit(git, ref)) !== from) return null;
  const checkouts = await checkMove(git, move);
  const range = { from: from ?? to, to };
  const marker = { [MARKER]: to };
  const written: string[] = [];
  try {
    await aboutToWrite([]);
    for (const checkout of checkouts) {
      await withIndexLock(checkout, to, async (index) => {
        const run = { signal, env: { ...index, ...marker } };
        await checkFilesCanMove(checkout.git, range, run);
        written.push(checkout.git.folder);
        await aboutToWrite([...written]);
        await moveFiles(checkout.git, range, run);
      });
    }
    await (checkouts[0]?.git ?? git).run(['update-ref', '-m', why, ref, to, from ?? ''], { signal, env: marker });
    return checkouts;
  } catch (error) {
    const now = await resolveCommit(git, ref);
    // The branch did move. The error may come from cancelling a hook that ran afterwards.
    if (now === to) return checkouts;
    if (isCancelled(error)) throw error;
    if (now !== from) return null;
    const { reason, detail } = explain(error);
    throw new AppError('base_not_moved', `${branch} could not be moved: ${reason}. Fix that, then merge again.`, {
      detail,
    });
  }
}

/** A move that was started. If `checkouts` is missing, any checkout of the branch may have been written to. */
type BegunMove = Move & { checkouts?: string[] };

async function writtenCheckouts(git: Git, { branch, checkouts }: BegunMove): Promise<Checkout[]> {
  if (!checkouts) return checkoutsOf(git, branch);
  return (await Promise.all(checkouts.map((folder) => readCheckout(git.at(folder))))).filter((each) => each !== null);
}

/** After a crash, ends the move's git processes and removes the lock files that are known to be theirs. */
export async function endInterruptedMove(git: Git, move: BegunMove): Promise<void> {
  const { branch, to } = move;
  await endTree({ leaders: [], marker: { variable: MARKER, matches: (value) => value === to } });
  const checkouts = [...(await checkoutsOf(git, branch)), ...(await writtenCheckouts(git, move))];
  for (const checkout of checkouts) await releaseIndexLock(checkout, to);

  // A branch's lock file holds its next commit. Git also locks HEAD then, to write HEAD's reflog.
  const lock = resolve(git.folder, await git.line(['rev-parse', '--git-path', `refs/heads/${branch}.lock`]));
  if ((await readFile(lock, 'utf8').catch(() => '')).trim() !== to) return;
  const [first] = checkouts;
  if (first) await rm(join(first.gitDir, 'HEAD.lock'), { force: true });
  await rm(lock, { force: true });
}

/** Restores the files after a move that failed. Returns the files edited since, which are left as they are. */
export async function undoMove(git: Git, move: BegunMove): Promise<{ folder: string; paths: string[] }[]> {
  const { from, to } = move;
  const edited: { folder: string; paths: string[] }[] = [];
  if (!from) return edited;
  for (const checkout of await writtenCheckouts(git, move)) {
    const paths = await withIndexLock(checkout, to, (index) =>
      restoreMovedFiles(checkout.git, { from, to }, { base: 'HEAD', env: { ...index, [MARKER]: to } }),
    );
    if (paths.length > 0) edited.push({ folder: checkout.git.folder, paths });
  }
  return edited;
}
