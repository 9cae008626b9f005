import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Range } from '../../shared/api/changes.ts';
import { Refusal } from '../../shared/refusal.ts';
import { someOf } from '../lib/text.ts';
import { type Checkout, readCheckout, unfinishedOperation } from './checkout.ts';
import { explain, isCancelled, nullIfRefused } from './errors.ts';
import { listUncommitted } from './files.ts';
import { changedPaths, moveFiles, strangersInTheWay } from './move-files.ts';
import { resolveCommit } from './refs.ts';
import type { Git } from './runner.ts';
import { worktreesOnOrOff } from './worktree.ts';

export interface Move {
  branch: string;
  /** Null makes the branch. */
  from: string | null;
  to: string;
}

/** Where a rebase or a bisect notes the branch that it will go back to. */
const RETURNS = ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START'];

async function holds({ branch: current, gitDir }: Checkout, branch: string): Promise<boolean> {
  if (current) return current === branch;
  const names = await Promise.all(RETURNS.map((file) => readFile(join(gitDir, file), 'utf8').catch(() => '')));
  return names.some((name) => name.trim().replace(/^refs\/heads\//, '') === branch);
}

async function checkoutsOf(git: Git, branch: string): Promise<Checkout[]> {
  const found: Checkout[] = [];
  for (const path of await worktreesOnOrOff(git, branch)) {
    const checkout = await readCheckout(git.at(path));
    if (checkout && (await holds(checkout, branch))) found.push(checkout);
  }
  return found;
}

/** The checkouts whose files would follow the branch. Refuses unless all of them can. `to` may be a tree. */
export async function checkMove(git: Git, { branch, from, to }: Move): Promise<Checkout[]> {
  if (!from) return [];
  const checkouts = await checkoutsOf(git, branch);
  const changes = checkouts.length > 0 ? await changedPaths(git, { from, to }) : new Map<string, string>();
  for (const checkout of checkouts) {
    const { folder } = checkout.git;
    const operation = await unfinishedOperation(checkout);
    if (operation) {
      const message = `${branch} is in the middle of a ${operation} in ${folder}. Finish or abort that, then merge again.`;
      throw new Refusal('base_busy', message);
    }
    const edited = (await listUncommitted(checkout.git)).filter((path) => changes.has(path));
    const files = [...new Set([...edited, ...(await strangersInTheWay(checkout.git, changes))])];
    if (files.length === 0) continue;
    throw new Refusal(
      'files_in_the_way',
      `Merging would overwrite what is not committed in ${folder}: ${someOf(files)}. Commit, stash or move that, then merge again.`,
    );
  }
  return checkouts;
}

const putBack = async (checkouts: Checkout[], { from, to }: Range): Promise<void> => {
  for (const { git } of checkouts) await moveFiles(git, { from: to, to: from }).catch(nullIfRefused);
};

/** Moves a branch only from `from`, with its files wherever it is checked out. Null when it is no longer there. */
export async function moveBranch(git: Git, move: Move, why: string, signal: AbortSignal): Promise<Checkout[] | null> {
  const { branch, from, to } = move;
  const ref = `refs/heads/${branch}`;
  if ((await resolveCommit(git, ref)) !== from) return null;
  const checkouts = await checkMove(git, move);
  const range = { from: from ?? to, to };
  const moved: Checkout[] = [];
  try {
    for (const checkout of checkouts) {
      await moveFiles(checkout.git, range);
      moved.push(checkout);
    }
    await (checkouts[0]?.git ?? git).run(['update-ref', '-m', why, ref, to, from ?? ''], { signal });
    return checkouts;
  } catch (error) {
    const now = await resolveCommit(git, ref);
    // A hook that runs after the move may be what was cancelled.
    if (now === to) return checkouts;
    await putBack(moved, range);
    if (isCancelled(error)) throw error;
    if (now !== from) return null;
    const { reason, detail } = explain(error);
    throw new Refusal('base_not_moved', `${branch} could not be moved: ${reason}. Fix that, then merge again.`, {
      detail,
    });
  }
}

/** After a crash between moving the files and moving the branch. Files that had not moved yet stay as they are. */
export async function undoHalfMove(git: Git, { branch, from, to }: Move): Promise<void> {
  const behind = (await checkoutsOf(git, branch)).filter(({ head }) => head === from);
  if (from) await putBack(behind, { from, to });
}
