import { readCheckout } from '../git/checkout.ts';
import { openProject } from '../projects/repository.ts';
import { rejoinBranch } from '../worktrees/rejoin-branch.ts';
import { Shelf } from '../worktrees/shelf.ts';
import { checkMainCheckoutFree } from './place.ts';
import type { Report } from './report.ts';
import type { SessionChanges, SessionRow } from './store.ts';

export const shelfOf = ({ deps }: Report, row: SessionRow): Shelf => new Shelf(deps.files, row.worktree_path, row.id);

/** Gives what the session's row must then say. Discard the shelf once it does. */
export async function bringBack(report: Report, row: SessionRow): Promise<SessionChanges> {
  const { git, projects, store } = report.deps;
  const repository = (await openProject(git, await projects.get(row.project_id))).git;
  if (row.is_main_repo && row.origin === 'crystal')
    checkMainCheckoutFree(await store.list({ projectId: row.project_id, all: false }));
  const shelf = shelfOf(report, row);
  const manifest = row.is_main_repo ? null : await shelf.manifest();
  if (!manifest) return {};

  await shelf.takeDown(repository, manifest);
  const { branch, head, rebuildable } = manifest;
  const checkout = await readCheckout(git.at(row.worktree_path));
  const renamed = checkout && head && (await rejoinBranch(checkout, head));
  if (renamed)
    report.warn(`${branch} has moved on or is checked out elsewhere, so this session goes on in ${renamed}.`);
  return {
    ...(renamed && { worktree_name: renamed, head_branch: renamed, owns_branch: 1 }),
    ...(rebuildable.length > 0 && { setup_step: row.setup_step ?? 'build' }),
  };
}

/** For an open session whose worktree is on its shelf, as after restoring a backup from before it was archived. */
export async function unshelve(report: Report, row: SessionRow): Promise<void> {
  await report.update(await bringBack(report, row));
  await shelfOf(report, row).discard();
}
