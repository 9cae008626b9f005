import type { HeldFile } from '../../../shared/api/changes.ts';
import { describeHeld } from '../../../shared/domain/held-back.ts';
import { limits } from '../../../shared/limits.ts';
import { isDiskFull } from '../../base/lib/disk-full.ts';
import { type Checkout, readCheckout } from '../../git/commands/checkout.ts';
import { readDifference, readPatch } from '../../git/commands/diff.ts';
import { PrivateIndex } from '../../git/commands/private-index.ts';
import { resolveCommit } from '../../git/commands/refs.ts';
import { explain } from '../../git/run/errors.ts';
import { commitSnapshot, type SnapshotFiles, type WorktreeTree } from '../../git/snapshots/snapshot.ts';
import type { TurnWork } from '../history/record.ts';
import type { StoredTurn } from '../history/store.ts';
import { retryWhileDiskFull } from '../live/disk-full.ts';
import type { LiveSession } from '../live/live-session.ts';
import type { Services } from '../services/services.ts';
import type { SessionChanges } from '../store/sessions.ts';
import { readBranchDiff } from '../worktree/branch-diff.ts';
import { writeExactTree } from '../worktree/snapshots.ts';
import type { Worktree } from '../worktree/worktree.ts';
import type { Checkpoint } from './checkpoint.ts';

type Deps = Services<'attachments' | 'db' | 'git' | 'home' | 'projects' | 'turns'>;

export interface TurnFiles {
  work: TurnWork;
  files: SnapshotFiles;
  ownerId: string;
  /** The worktree's new totals, branch and snapshot, for its owner's row. */
  columns: SessionChanges;
}

type Parts = { session: LiveSession; worktree: Worktree };
/** A turn that `continues` another also commits what that one left. */
type Options = { before: WorktreeTree; commit: Checkpoint | null; continues?: boolean } | 'recovering';
type EndTree = SnapshotFiles & { snapshot?: string; exact?: string | null; hadConflicts?: boolean };

/** A turn that Crystal died in may have got as far as its last snapshot. What was edited after that is not its work. */
async function findEndSnapshot({ git }: Checkout, ref: string): Promise<EndTree | null> {
  const snapshot = await resolveCommit(git, ref);
  if (!snapshot) return null;
  return { snapshot, tree: await git.line(['rev-parse', `${snapshot}^{tree}`]), heldBack: [], leftOut: null };
}

function warnOfOmissions({ transcript }: LiveSession, { heldBack, leftOut }: EndTree, heldBefore: HeldFile[]): void {
  const known = new Set(heldBefore.map(({ path }) => path));
  const fresh = heldBack.filter(({ path }) => !known.has(path));
  if (fresh.length > 0) {
    transcript.warn(
      `Held back from commits, and left in the worktree: ${describeHeld(fresh)}. To commit one, include it in Changes.`,
    );
  }
  if (leftOut) {
    transcript.warn('Git could not read some paths, so they are missing from the diff. They are still there.', leftOut);
  }
}

async function collect(deps: Deps, parts: Parts, turn: StoredTurn, options: Options): Promise<TurnFiles> {
  const { session, worktree } = parts;
  const { before = null, commit = null, continues = false } = options === 'recovering' ? {} : options;
  const row = await worktree.owner.row();
  const git = deps.git.at(row.worktree_path);
  const checkout = await readCheckout(git);
  if (!checkout) throw new Error(`the worktree at ${row.worktree_path} is gone. The next prompt will make it again`);
  const ref = worktree.snapshotRef(`${turn.id}-end`);
  await using index = new PrivateIndex(checkout);
  const after: EndTree =
    (options === 'recovering' && (await findEndSnapshot(checkout, ref))) ||
    (await writeExactTree(deps, row.id, checkout, { other: turn.startSnapshot, index }));
  const { tree, heldBack } = after;
  warnOfOmissions(session, after, before?.heldBack ?? []);

  const needsCommit = commit && (continues || tree !== before?.tree) && tree !== checkout.headTree;
  const committing = (async () => {
    const commitMessage = needsCommit
      ? await commit({ checkout, tree, heldBack, index: after.hadConflicts ? null : index })
      : null;
    const { head, branch } = (commitMessage && (await readCheckout(git))) || checkout;
    return { commitMessage, head, branch };
  })();
  // The diff needs only the tree, so it runs beside the commit. It starts few gits at a time, to not slow that down.
  const diffing = (async () => {
    const range = { from: turn.startSnapshot ?? tree, to: tree };
    const [difference, { totals }] = await Promise.all([
      readDifference(git, range),
      readBranchDiff(deps, git, row, { head: checkout.head, to: tree }),
    ]);
    const snapshot = after.snapshot ?? (await commitSnapshot(checkout, tree, ref, after.exact));
    const { patch } = await readPatch(git, range, { maxBytes: limits.storedPatchBytes });
    return { difference, totals, snapshot, patch };
  })();
  await Promise.allSettled([committing, diffing]);

  const { commitMessage, head, branch } = await committing;
  const { difference, totals, snapshot, patch } = await diffing;
  const commits_ahead = totals.commits_ahead + (commitMessage ? 1 : 0);
  return {
    work: { snapshot, head, branch, difference, patch, commitMessage },
    files: after,
    ownerId: row.id,
    columns: { ...totals, commits_ahead, head_branch: branch, last_snapshot: snapshot },
  };
}

/**
 * Takes the turn's last snapshot, commits what is uncommitted and reads the diff. If git fails, it warns and returns
 * null, so that the turn still ends. It waits out a full disk, except while `recovering`: that would hang the start.
 */
export async function snapshotAndCommit(
  deps: Deps,
  parts: Parts,
  turn: StoredTurn,
  options: Options,
): Promise<TurnFiles | null> {
  const work = (): Promise<TurnFiles> => collect(deps, parts, turn, options);
  try {
    return await (options === 'recovering' ? work() : retryWhileDiskFull(deps, parts.session, work));
  } catch (error) {
    if (isDiskFull(error)) throw error;
    const { reason, detail } = explain(error);
    parts.session.transcript.warn(`This turn's changes could not be recorded: ${reason}.`, detail);
    return null;
  }
}
