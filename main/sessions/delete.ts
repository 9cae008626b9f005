import type { Loss } from '../../shared/api/sessions.ts';
import { Refusal } from '../../shared/refusal.ts';
import { deleteBranch } from '../git/branches.ts';
import { readCheckout } from '../git/checkout.ts';
import { readDifference } from '../git/diff.ts';
import { explain } from '../git/errors.ts';
import { listIgnored, listUncommitted } from '../git/files.ts';
import { commitsOnlyIn } from '../git/history.ts';
import { deleteRefs, resolveCommit } from '../git/refs.ts';
import type { Git } from '../git/runner.ts';
import { headOfSnapshot, readFiles } from '../git/snapshot.ts';
import { forgetWorktree } from '../git/worktree.ts';
import { forgetSessionState } from '../ui-state/store.ts';
import { removeTree } from '../worktrees/remove.ts';
import { discardAttempt } from './make-worktree.ts';
import { mergedCommits, withoutMerged } from './merged-work.ts';
import { refsOf } from './own-work.ts';
import type { Report } from './report.ts';
import type { Runner } from './runner.ts';
import { shelfOf } from './shelved.ts';
import type { SessionRow } from './store.ts';

const LISTED = 20;

/** Null when the project's folder has gone, which must not keep its sessions from being deleted. */
async function repositoryOf({ deps }: Report, row: SessionRow): Promise<Git | null> {
  return (await readCheckout(deps.git.at((await deps.projects.get(row.project_id)).path)))?.git ?? null;
}

/** While the worktree is on its shelf, or another session has its path, whatever is there is somebody else's. */
async function ownsItsPath(report: Report, row: SessionRow): Promise<boolean> {
  if (await shelfOf(report, row).holdsFiles()) return false;
  const sql = 'SELECT 1 FROM sessions WHERE worktree_path = ? AND id <> ? AND NOT archived AND NOT is_main_repo';
  return !(await report.deps.db.read((reader) => reader.get(sql, row.worktree_path, row.id)));
}

/** What is only in the worktree, or was when it was archived or went missing. */
async function looseWork(
  report: Report,
  row: SessionRow,
  repository: Git,
): Promise<{ head: string | null; files: string[]; ignored: string[] }> {
  const checkout = (await ownsItsPath(report, row)) && (await readCheckout(repository.at(row.worktree_path)));
  if (checkout) {
    return {
      head: checkout.head,
      files: await withoutMerged(
        repository,
        row,
        await listUncommitted(checkout.git),
        async () => (await readFiles(checkout)).tree,
      ),
      ignored: await listIgnored(checkout.git),
    };
  }
  const manifest = await shelfOf(report, row).manifest();
  const { last_snapshot: snapshot } = row;
  const head = snapshot && (await headOfSnapshot(repository, snapshot));
  const ignored = manifest?.keptIgnored ?? [];
  if (!head || !snapshot) return { head, files: [], ignored };
  const changed = (await readDifference(repository, { from: head, to: snapshot })).files.map((file) => file.path);
  return { head, files: await withoutMerged(repository, row, changed, async () => snapshot), ignored };
}

export async function lossOf(report: Report): Promise<Loss> {
  const row = await report.row();
  const repository = await repositoryOf(report, row);
  if (!repository || row.is_main_repo || row.setup_step === 'worktree') {
    return { commits: [], commitCount: 0, files: [], fileCount: 0, ignored: [] };
  }
  const { head, files, ignored } = await looseWork(report, row, repository);
  const going = row.owns_branch ? row.worktree_name : null;
  const tip = going && (await resolveCommit(repository, `refs/heads/${going}`));
  const commits = await commitsOnlyIn(
    repository,
    [head, tip].flatMap((commit) => commit || []),
    going,
    await mergedCommits(repository, row, head || tip),
  );
  return {
    commits: commits.slice(0, LISTED),
    commitCount: commits.length,
    files: files.slice(0, LISTED),
    fileCount: files.length,
    ignored: ignored.slice(0, LISTED),
  };
}

async function removeFromDisk(report: Report, row: SessionRow, { keepBranch }: { keepBranch: boolean }): Promise<void> {
  const repository = await repositoryOf(report, row);
  if (repository) await deleteRefs(repository, refsOf(row.id));
  if (row.is_main_repo) return;
  if (row.setup_step === 'worktree') return repository ? discardAttempt(report, repository, row) : undefined;

  if (await ownsItsPath(report, row)) {
    await removeTree(report.deps.files, row.worktree_path);
    if (repository) await forgetWorktree(repository, row.worktree_path);
  }
  await shelfOf(report, row).discard();
  if (repository && row.owns_branch && !keepBranch) await deleteBranch(repository, row.worktree_name);
}

/** Final. Removing a project takes its sessions the same way, but leaves their branches. */
export async function deleteSession(runner: Runner, reason: 'delete' | 'project-removal'): Promise<void> {
  const { report } = runner;
  const { attachments, store, transcript } = report.deps;
  await report.update({ lifecycle_status: 'closing', closing_for: reason });
  await runner.close('interrupted');
  const row = await report.row();
  try {
    await removeFromDisk(report, row, { keepBranch: reason === 'project-removal' });
    await attachments.remove(row.id);
  } catch (error) {
    if (!row.archived) runner.reopen();
    const lifecycle_status = row.archived || row.origin === 'outside' ? 'closed' : 'active';
    await report.update({ lifecycle_status, closing_for: null });
    const { reason: why, detail } = explain(error);
    throw new Refusal(
      'delete_failed',
      `"${row.name}" could not be deleted whole: ${why}. Fix that, then delete it again.`,
      {
        detail,
      },
    );
  }
  await transcript.forget(row.id);
  report.takeActivity();
  await store.delete(row.id, (tx) => forgetSessionState(tx, row.id));
  report.emit({ type: 'deleted' });
}
