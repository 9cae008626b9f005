import { join } from 'node:path';
import type { HeldFile } from '../../../shared/api/changes.ts';
import type { Checkout } from '../../git/commands/checkout.ts';
import { readConversions } from '../../git/commands/conversions.ts';
import { changedPaths } from '../../git/commands/diff.ts';
import { findForkPoint } from '../../git/commands/history.ts';
import type { PrivateIndex } from '../../git/commands/private-index.ts';
import { writeBases } from '../../git/held-back/bases.ts';
import { findHeldInCommits, type HeldVersion } from '../../git/held-back/in-commits.ts';
import { stageWorktreeTree, type WorktreeTree, writeWorktreeTree } from '../../git/snapshots/snapshot.ts';
import { ExactCopies } from '../../git/worktrees/exact-copies.ts';
import type { Services } from '../services/services.ts';
import type { SessionRow } from '../store/sessions.ts';
import { basesOf } from './branch-diff.ts';

type Deps = Services<'attachments'>;

export type ExactTree = WorktreeTree & { exact: string | null };

export const exactCopiesOf = ({ attachments }: Deps, sessionId: string): ExactCopies =>
  new ExactCopies(join(attachments.folderOf(sessionId), 'exact'));

/**
 * Writes the worktree's tree, and saves exact copies of changed files that git's filters would alter, so that a rewind
 * restores the same bytes. Files that differ from the snapshot `other` count as changed.
 */
export async function writeExactTree(
  deps: Deps,
  sessionId: string,
  checkout: Checkout,
  { other, signal, index }: { other?: string | null; signal?: AbortSignal; index?: PrivateIndex } = {},
): Promise<ExactTree> {
  const { git } = checkout;
  const [files, conversions] = await Promise.all([
    index ? stageWorktreeTree(checkout, index, signal) : writeWorktreeTree(checkout, signal),
    readConversions(git),
  ]);
  // What differs from HEAD is in `uncommitted` already.
  const differing =
    other && other !== files.tree && other !== checkout.headTree
      ? await changedPaths(git, { from: other, to: files.tree })
      : [];
  const present = [...differing].flatMap(([path, how]) => (how === 'D' ? [] : path));
  const held = files.heldBack.map(({ path }) => path);
  const exact = await exactCopiesOf(deps, sessionId).save(
    git,
    conversions,
    [...new Set([...files.uncommitted, ...present])],
    held,
  );
  return { ...files, exact };
}

/** Records the session's base, by which snapshots tell which files are new. The main checkout needs none. */
export async function recordBases(checkout: Checkout, row: SessionRow): Promise<void> {
  if (!row.is_main_repo) await writeBases(checkout, basesOf(row));
}

/** Finds held-back files that the agent committed, which must not be merged or pushed. `files` is the current tree. */
export async function findHeldInBranch(
  checkout: Checkout,
  row: SessionRow,
  files: string,
  { unpushed = false } = {},
): Promise<HeldVersion[]> {
  const { git, head } = checkout;
  if (!head) return [];
  const { point, ahead } = await findForkPoint(git, head, basesOf(row));
  if (ahead === 0) return [];
  const others = [point, ...(unpushed ? ['--remotes'] : [])];
  const commits = (await git.line(['rev-list', '--topo-order', head, '--not', ...others, '--'])).split('\n');
  return findHeldInCommits(checkout, { point, commits: commits.filter(Boolean), files });
}

/** Merges lists of held-back files into one entry per path, with only the fields that the API shows. */
export const listHeld = (...lists: HeldFile[][]): HeldFile[] => [
  ...new Map(
    lists.flat().map(({ path, reason, detail, committed }) => [path, { path, reason, detail, committed }]),
  ).values(),
];
